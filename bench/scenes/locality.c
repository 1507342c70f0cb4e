#include "scenes/locality.h"

#include "platform/clock.h"
#include "platform/streaming.h"

DEFINE_METRIC(walk_ns, "a depth-first walk of the shape after the pause");
DEFINE_METRIC(same_line_fraction, "edges of the shape that stay on one cache line");
DEFINE_METRIC(same_page_fraction, "and on one 4 KiB page");

struct walk {
    const struct heap_view *view;
    uint8_t *seen; /* a bit for each min_object_bytes() of the heap */
    struct pointer_list stack;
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

static ALWAYS_INLINE void walk_from(struct layout layout, struct walk *walk,
                                    const struct object *root)
{
    is_new(layout, walk, root);
    visit(layout, walk, root);
    while (walk->stack.count > 0)
        visit(layout, walk, pointer_list_pop(&walk->stack));
}

void measure_locality(const struct heap *heap, const struct object *root, struct sample *sample)
{
    size_t seen_bytes = heap->view.bytes / min_object_bytes(heap->view.layout) / 8;
    struct walk walk = {.view = &heap->view, .seen = allocate(seen_bytes, 1)};
    memory_touch(walk.seen, seen_bytes);
    uint64_t start = now_ns();
    SPECIALISE(heap->view.layout, walk_from, &walk, root);
    sample_set_count(sample, &walk_ns_metric, now_ns() - start);
    require_memory(!walk.stack.lost_items);
    sample_set(sample, &same_line_fraction_metric, (double)walk.on_one_line / (double)walk.edges);
    sample_set(sample, &same_page_fraction_metric, (double)walk.on_one_page / (double)walk.edges);
    pointer_list_release(&walk.stack);
    free(walk.seen);
}
