/* The walk's tables, its extension to floating garbage, and the naming of objects in messages. */
#include "heap/graph_walk.h"

#include "heap/regions.h"
#include "heap/roots.h"
#include "heap/verify.h"

#include <stdio.h>

/* One write makes a whole page resident, so larger huge pages would waste too much memory. */
#define LARGEST_SPARSE_PAGE_BYTES (2 * MIB)

void *map_sparse_table(size_t bytes)
{
    size_t huge = memory_huge_page_bytes();
    bool wants_huge = huge <= LARGEST_SPARSE_PAGE_BYTES && bytes >= 4 * huge;
    void *table = memory_map(bytes, wants_huge ? huge : 0);
    if (table)
        memory_advise_huge_pages(table, bytes, wants_huge);
    return table;
}

static size_t number_table_bytes(const struct heap *heap)
{
    return heap->view.bytes / min_object_bytes(heap->view.layout) * sizeof(uint32_t);
}

bool graph_walk_open(struct graph_walk *walk, const struct heap *heap, struct evac_error *error)
{
    size_t capacity = heap_used_bytes(heap) / min_object_bytes(heap->view.layout);
    *walk = (struct graph_walk){
        .heap = heap,
        .numbers = map_sparse_table(number_table_bytes(heap)),
        .objects = map_sparse_table(capacity * sizeof(struct object *)),
        .capacity = capacity,
    };
    return (walk->numbers && walk->objects) || FAIL(error, "out of memory for the verifier");
}

void graph_walk_finish(struct graph_walk *walk)
{
    if (walk->numbers)
        memory_unmap(walk->numbers, number_table_bytes(walk->heap));
    walk->numbers = NULL;
}

void graph_walk_close(struct graph_walk *walk)
{
    graph_walk_finish(walk);
    memory_unmap(walk->objects, walk->capacity * sizeof(struct object *));
    *walk = (struct graph_walk){0};
}

static void visit_collected_targets(struct graph_walk *walk, char *const *boundaries,
                                    const struct object *holder, size_t first_slot)
{
    const struct heap *heap = walk->heap;
    for (size_t i = first_slot, count = object_slots(&heap->view, holder); i < count; i++) {
        const struct object *target = load_reference(&heap->view, holder, i);
        /* An object that marking found dead may hold stale references: see is_known_dead(). */
        if (view_contains(&heap->view, target) &&
            (const char *)target >= boundaries[view_region_index(&heap->view, target)] &&
            (const char *)target < region_top(region_of(heap, target)))
            graph_walk_visit(walk, target);
    }
}

void graph_walk_add_floating(struct graph_walk *walk, char *const *boundaries)
{
    const struct heap *heap = walk->heap;
    size_t next = walk->count;
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        if (region->humongous && (char *)region->humongous != region->bottom)
            continue;
        for (const char *at = region->bottom; at < boundaries[i] && at < region_top(region);
             at += object_bytes(&heap->view, (const void *)at))
            visit_collected_targets(walk, boundaries, (const void *)at, 0);
    }
    for (; next < walk->count; next++)
        visit_collected_targets(walk, boundaries, walk->objects[next],
                                class_of(&heap->view, walk->objects[next])->is_weak);
}

/* If one of the slots refers to the object, names it as held there. */
static bool name_if_held(const struct heap *heap, const struct object *object, const char *holder,
                         const struct slot *slots, size_t count, struct object_name *name)
{
    for (size_t i = 0; i < count; i++) {
        if (slot_load(heap->view.layout, slot_at(heap->view.layout, slots, i)) != object)
            continue;
        snprintf(name->text, sizeof name->text, "the object at %#zx (in slot %zu of %s)",
                 heap_offset(heap, object), i, holder);
        return true;
    }
    return false;
}

static struct object_name name_by_root(const struct heap *heap, const struct object *object)
{
    struct object_name name;
    snprintf(name.text, sizeof name.text, "the object at %#zx", heap_offset(heap, object));
    bool is_named =
        name_if_held(heap, object, "the roots", heap->roots.slots, heap->roots.count, &name) ||
        name_if_held(heap, object, "the cleared references", heap->cleared_references.slots,
                     heap->cleared_references.count, &name);
    for (size_t i = 0; !is_named && i < heap->code_blobs.count; i++) {
        const struct code_blob *blob = heap->code_blobs.items[i];
        char holder[32];
        snprintf(holder, sizeof holder, "code blob %zu", i);
        is_named = name_if_held(heap, object, holder, code_slot(heap->view.layout, blob, 0),
                                blob->slot_count, &name);
    }
    return name;
}

struct object_name graph_walk_name(const struct graph_walk *walk, size_t position)
{
    const struct heap *heap = walk->heap;
    const struct object *object = walk->objects[position];
    struct object_name name;
    for (size_t i = 0; i < position; i++) {
        const struct object *holder = walk->objects[i];
        for (size_t slot = 0; slot < object_slots(&heap->view, holder); slot++) {
            if (load_reference(&heap->view, holder, slot) != object)
                continue;
            snprintf(name.text, sizeof name.text,
                     "the object at %#zx (in slot %zu of the object at %#zx)",
                     heap_offset(heap, object), slot, heap_offset(heap, holder));
            return name;
        }
    }
    return name_by_root(heap, object);
}
