#include "scenes/generations.h"

#include "heap/roots.h"

/* A card's cluster: a chain of four live records, each followed by a dead one. */
enum { LIVE_RECORDS = CARD_BYTES / OLD_RECORD_BYTES / 2 };
enum { SLOT_NEXT, SLOT_LEFT, SLOT_RIGHT, SLOT_YOUNG };

static size_t old_cards(const struct generations *generations)
{
    return generations->old_bytes / CARD_BYTES;
}

static size_t dirty_cards(const struct generations *generations)
{
    return (size_t)llround(generations->card_density * (double)old_cards(generations));
}

size_t generations_holders(const struct generations *generations)
{
    return dirty_cards(generations) + generations->code_roots;
}

size_t generations_shape_bytes(const struct generations *generations)
{
    size_t held = generations_holders(generations) > 0 ? generations->live_bytes / 2 : 0;
    return generations->live_bytes - held;
}

size_t generations_weak_bytes(const struct generations *generations)
{
    return WIDE_HEADER_BYTES + generations->weak_references * (WIDE_SLOT_BYTES + 2 * NODE_BYTES);
}

static struct object *new_cluster(struct builder *builder)
{
    struct object *head = NULL, *last = NULL;
    for (size_t i = 0; i < 2 * LIVE_RECORDS; i++) {
        struct object *record =
            heap_allocate_old(builder->heap, builder->classes.old_record, builder->serial++);
        builder->is_full |= !record;
        if (i % 2 == 1)
            continue;
        link_to(builder, last, SLOT_NEXT, record);
        head = head ? head : record;
        last = record;
    }
    return head;
}

/* Fills `clusters` in shuffled order. */
static bool build_old(struct builder *builder, const struct generations *generations,
                      struct object **clusters)
{
    struct heap *heap = builder->heap;
    size_t count = old_cards(generations), listed = 0;
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(&builder->random, i + 1);
        clusters[i] = clusters[other];
        clusters[other] = new_cluster(builder);
        if (listed < generations->tracked_count &&
            (listed == 0 || generations->tracked[listed - 1] != heap->old))
            generations->tracked[listed++] = heap->old;
    }
    if (builder->is_full)
        return false;
    for (size_t i = 1; i < count; i++)
        link_to(builder, clusters[(i - 1) / 2], SLOT_LEFT + (i - 1) % 2, clusters[i]);

    /* As if refinement had long caught up, and a marking cycle had chosen the regions. */
    heap_refine(heap, 0);
    if (listed > 0)
        heap_track_regions(heap, generations->tracked, listed);
    add_root(&heap->roots, clusters[0]);
    return true;
}

static bool build_held_trees(struct builder *builder, const struct generations *generations,
                             struct object *const *clusters, size_t bytes)
{
    size_t holders = generations_holders(generations), nodes = bytes / NODE_BYTES;
    for (size_t i = 0; i < holders; i++) {
        size_t share = nodes / holders + (i < nodes % holders);
        struct object *root = build_tree(builder, share * NODE_BYTES);
        if (builder->is_full)
            return false;
        /* With a hash, a failed evacuation has to preserve the mark word. */
        object_set_hash(root, (uint32_t)random_next(&builder->random));
        if (i < dirty_cards(generations))
            link_to(builder, clusters[i], SLOT_YOUNG, root);
        else
            require_memory(heap_add_code(builder->heap, &root, 1));
    }
    return true;
}

static void build_weak(struct builder *builder, size_t count)
{
    struct object *references = new_references(builder, count);
    for (size_t i = 0; i < count; i++) {
        struct object *reference = new_object(builder, CLASS_WEAK_REFERENCE, 0);
        struct object *referent = new_node(builder);
        link_to(builder, references, i, reference);
        link_to(builder, reference, 0, referent);
        link_to(builder, reference, 1, i % 2 == 0 ? referent : NULL);
        add_root(&builder->heap->weak_roots, referent);
    }
    add_root(&builder->heap->roots, references);
}

static bool build_young(struct builder *builder, const struct generations *generations,
                        struct object *const *clusters)
{
    struct heap *heap = builder->heap;
    size_t shape_live = generations_shape_bytes(generations);
    build_shape(builder, generations->shape, shape_live);
    if (!build_held_trees(builder, generations, clusters, generations->live_bytes - shape_live))
        return false;
    build_weak(builder, generations->weak_references);
    if (builder->is_full)
        return false;
    heap_refine(heap, (size_t)((1 - generations->refined) * (double)heap_pending_cards(heap)));
    return true;
}

bool build_generations(struct builder *builder, const struct generations *generations)
{
    struct object **clusters = allocate(old_cards(generations), sizeof(struct object *));
    if (generations->shape->build_humongous)
        generations->shape->build_humongous(builder);
    bool built =
        build_old(builder, generations, clusters) && build_young(builder, generations, clusters);
    free(clusters);
    return built;
}
