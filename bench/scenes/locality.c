#include "scenes/locality.h"

#include "heap/roots.h"
#include "platform/clock.h"
#include "platform/streaming.h"

DEFINE_METRIC(walk_ns, "a depth-first walk of the survivors after the pause");
DEFINE_METRIC(same_line_fraction, "edges of that walk that stay on one cache line");
DEFINE_METRIC(same_page_fraction, "and on one 4 KiB page");
DEFINE_METRIC(walked_objects, "the objects that the walk met");

struct walk {
    const struct heap_view *view;
    uint8_t *seen; /* a bit for each min_object_bytes() of the heap */
    VECTOR_OF(const struct object *) starts;
    struct pointer_list stack;
    uint64_t trees;
    uint64_t edges;
    uint64_t on_one_line;
    uint64_t on_one_page;
};

static ALWAYS_INLINE bool is_new(struct layout layout, struct walk *walk,
                                 const struct object *object)
{
    size_t bit = ((uintptr_t)object - (uintptr_t)walk->view->base) / min_object_bytes(layout);
    bool was_seen = walk->seen[bit / 8] >> (bit % 8) & 1;
    walk->seen[bit / 8] |= (uint8_t)(1U << (bit % 8));
    return !was_seen;
}

static ALWAYS_INLINE void visit(struct layout layout, struct walk *walk,
                                const struct object *parent)
{
    const struct object_class *class = &walk->view->classes[object_class_index(layout, parent)];
    for (size_t i = class_slots(class, object_length(layout, class, parent)); i-- > 0;) {
        const struct slot *slot = object_slot(layout, class, parent, i);
        struct object *child = slot_load(layout, slot);
        if (!child || !is_new(layout, walk, child))
            continue;
        uintptr_t distance = (uintptr_t)slot ^ (uintptr_t)child;
        walk->edges++;
        walk->on_one_line += distance < LINE_BYTES;
        walk->on_one_page += distance < 4 * KIB;
        pointer_list_push(&walk->stack, child);
    }
}

static ALWAYS_INLINE void walk_all(struct layout layout, struct walk *walk)
{
    FOR_EACH_VALUE (start, walk->starts) {
        if (!start || !is_new(layout, walk, start))
            continue;
        walk->trees++;
        visit(layout, walk, start);
        while (walk->stack.count > 0)
            visit(layout, walk, pointer_list_pop(&walk->stack));
    }
}

static struct walk new_walk(const struct heap *heap)
{
    size_t seen_bytes = heap->view.bytes / min_object_bytes(heap->view.layout) / 8;
    struct walk walk = {.view = &heap->view, .seen = allocate(seen_bytes, 1)};
    memory_touch(walk.seen, seen_bytes);
    return walk;
}

static void time_and_release(struct walk *walk, struct sample *sample)
{
    uint64_t start = now_ns();
    SPECIALISE(walk->view->layout, walk_all, walk);
    sample_set_count(sample, &walk_ns_metric, now_ns() - start);
    require_memory(!walk->stack.lost_items);
    double edges = (double)walk->edges;
    sample_set(sample, &same_line_fraction_metric, (double)walk->on_one_line / edges);
    sample_set(sample, &same_page_fraction_metric, (double)walk->on_one_page / edges);
    sample_set_count(sample, &walked_objects_metric, walk->trees + walk->edges);
    pointer_list_release(&walk->stack);
    free(walk->starts.items);
    free(walk->seen);
}

void measure_locality(const struct heap *heap, size_t first_root, size_t roots,
                      struct sample *sample)
{
    struct walk walk = new_walk(heap);
    for (size_t i = first_root; i < first_root + roots; i++)
        APPEND(walk.starts, root_load(&heap->roots, i));
    time_and_release(&walk, sample);
}

size_t *old_bytes_by_region(const struct heap *heap)
{
    size_t *bytes = allocate(heap->region_count, sizeof *bytes);
    for (uint32_t i = 0; i < heap->region_count; i++)
        if (heap->regions[i].kind == REGION_OLD || heap->regions[i].kind == REGION_HUMONGOUS)
            bytes[i] = region_used_bytes(&heap->regions[i]);
    return bytes;
}

static void mark_as_seen(struct walk *walk, const struct region *region, size_t bytes)
{
    size_t grain = min_object_bytes(walk->view->layout), bits = bytes / grain;
    uint8_t *first = &walk->seen[(size_t)(region->bottom - walk->view->base) / grain / 8];
    memset(first, UINT8_MAX, bits / 8);
    if (bits % 8 != 0)
        first[bits / 8] = (uint8_t)((1U << (bits % 8)) - 1);
}

static void start_from_old_objects(struct walk *walk, const struct heap *heap,
                                   const size_t *old_bytes, uint32_t region)
{
    const char *bottom = heap->regions[region].bottom;
    for (const char *at = bottom; at < bottom + old_bytes[region];) {
        const struct object *holder = (const void *)at;
        for (size_t i = 0, slots = object_slots(walk->view, holder); i < slots; i++) {
            const struct object *target = load_reference(walk->view, holder, i);
            if (!target)
                continue;
            size_t offset = (size_t)((const char *)target - region_of(heap, target)->bottom);
            if (offset >= old_bytes[view_region_index(walk->view, target)])
                APPEND(walk->starts, target);
        }
        at += object_bytes(walk->view, holder);
    }
}

void measure_survivor_locality(const struct heap *heap, const size_t *old_bytes,
                               struct sample *sample)
{
    struct walk walk = new_walk(heap);
    for (size_t i = 0; i < heap->roots.count; i++)
        APPEND(walk.starts, root_load(&heap->roots, i));
    for (uint32_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        mark_as_seen(&walk, region, old_bytes[i]);
        if (region->kind == REGION_OLD || (const char *)region->humongous == region->bottom)
            start_from_old_objects(&walk, heap, old_bytes, i);
    }
    time_and_release(&walk, sample);
}
