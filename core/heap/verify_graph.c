#include "heap/verify.h"

#include "heap/regions.h"
#include "heap/roots.h"
#include "platform/random.h"

#include <string.h>

/* A breadth-first walk. An object's number is its place in the queue, counted from 1. */
struct walk {
    const struct heap *heap;
    uint32_t *numbers; /* by address; no two objects start within HEADER_BYTES of each other */
    const struct object **queue;
    size_t count;
};

static uint64_t fold(uint64_t digest, uint64_t value)
{
    return mix_bits(digest ^ value) + 1;
}

static uint32_t *number_cell(const struct walk *walk, const struct object *object)
{
    return &walk->numbers[((const char *)object - walk->heap->view.base) / HEADER_BYTES];
}

static uint64_t follow_strong(struct walk *walk, const struct slot *slots, size_t count)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct object *target = slot_load(&slots[i]);
        if (target && *number_cell(walk, target) == 0) {
            /* Past four billion objects the numbers repeat, which only weakens the digest. */
            *number_cell(walk, target) = (uint32_t)(walk->count % UINT32_MAX + 1);
            walk->queue[walk->count++] = target;
        }
        digest = fold(digest, target ? *number_cell(walk, target) : 0);
    }
    return digest;
}

/* A pause may clear a weak reference to an unnumbered object, or keep it: both count as 0. */
static uint64_t fold_weak(const struct walk *walk, uint64_t digest, const struct slot *slot)
{
    const struct object *target = slot_load(slot);
    return fold(digest, target ? *number_cell(walk, target) : 0);
}

static uint64_t digest_content(const struct heap_view *view, const struct object *object)
{
    uint64_t digest = fold((uint64_t)object->class_index << 32 | object->length,
                           object_mark(object) & ~MARK_AGE_MASK);
    const char *end = (const char *)object + object_bytes(view, object);
    for (const char *at = (const char *)&object->slots[object_slots(view, object)]; at < end;
         at += WORD_BYTES) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        digest = fold(digest, word);
    }
    return digest;
}

/* The queue is known well ahead, so the walk need not wait for each miss in turn. */
static void prefetch_ahead(const struct walk *walk, size_t position)
{
    if (position + 32 < walk->count)
        __builtin_prefetch(walk->queue[position + 32]);
    if (position + 16 >= walk->count)
        return;
    const struct object *soon = walk->queue[position + 16];
    for (size_t i = 0; i < min_size(object_slots(&walk->heap->view, soon), 4); i++)
        if (slot_load(&soon->slots[i]))
            __builtin_prefetch(number_cell(walk, slot_load(&soon->slots[i])));
}

static void walk_graph(struct walk *walk, struct heap_snapshot *snapshot)
{
    const struct heap *heap = walk->heap;
    snapshot->root_edges = follow_strong(walk, heap->roots.slots, heap->roots.count);
    for (size_t i = 0; i < heap->code_blobs.count; i++) {
        const struct code_blob *blob = heap->code_blobs.items[i];
        snapshot->root_edges =
            fold(snapshot->root_edges, follow_strong(walk, blob->slots, blob->slot_count));
    }

    snapshot->root_edges =
        fold(snapshot->root_edges,
             follow_strong(walk, heap->cleared_references.slots, snapshot->enqueued));

    bool met_weak = false;
    for (size_t i = 0; i < walk->count; i++) {
        prefetch_ahead(walk, i);
        const struct object *object = walk->queue[i];
        size_t weak = class_of(&heap->view, object)->is_weak;
        size_t strong = object_slots(&heap->view, object) - weak;
        enum region_kind kind = region_of(heap, object)->kind;
        snapshot->digests[i] = (struct object_digest){
            .content = digest_content(&heap->view, object) % (1U << 27),
            .is_young = kind == REGION_EDEN || kind == REGION_SURVIVOR,
            .age = mark_age(object_mark(object)) % (MAX_AGE + 1),
            .edges = (uint32_t)follow_strong(walk, object->slots + weak, strong),
        };
        snapshot->referents += weak && slot_load(&object->slots[0]);
        snapshot->live_bytes += object_bytes(&heap->view, object);
        met_weak |= weak;
    }
    snapshot->object_count = walk->count;

    for (size_t i = 0; i < heap->weak_roots.count; i++)
        snapshot->weak_edges = fold_weak(walk, snapshot->weak_edges, &heap->weak_roots.slots[i]);
    for (size_t i = 0; met_weak && i < walk->count; i++)
        if (class_of(&heap->view, walk->queue[i])->is_weak)
            snapshot->weak_edges = fold_weak(walk, snapshot->weak_edges, walk->queue[i]->slots);
}

/* Sized for the worst case; only the pages that get used cost anything. */
static void *map_table(size_t bytes)
{
    void *table = memory_map(bytes, HUGE_PAGE_BYTES);
    if (table && bytes >= 4 * HUGE_PAGE_BYTES)
        memory_advise_huge_pages(table, bytes, true);
    return table;
}

static bool take_snapshot(const struct heap *heap, size_t enqueued, struct heap_snapshot *snapshot,
                          struct evac_error *error)
{
    size_t capacity = heap_used_bytes(heap) / HEADER_BYTES;
    size_t number_bytes = heap->view.bytes / HEADER_BYTES * sizeof(uint32_t);
    struct walk walk = {heap, map_table(number_bytes), map_table(capacity * sizeof(void *)), 0};
    *snapshot = (struct heap_snapshot){
        .digests = map_table(capacity * sizeof *snapshot->digests),
        .capacity = capacity,
        .enqueued = min_size(enqueued, heap->cleared_references.count),
    };
    bool mapped = walk.numbers && walk.queue && snapshot->digests;
    if (mapped)
        walk_graph(&walk, snapshot);
    else
        heap_snapshot_release(snapshot);
    memory_unmap(walk.numbers, number_bytes);
    memory_unmap(walk.queue, capacity * sizeof(void *));
    return mapped || FAIL(error, "out of memory for the verifier");
}

bool heap_snapshot_take(const struct heap *heap, struct heap_snapshot *snapshot,
                        struct evac_error *error)
{
    return take_snapshot(heap, SIZE_MAX, snapshot, error);
}

void heap_snapshot_release(struct heap_snapshot *snapshot)
{
    memory_unmap(snapshot->digests, snapshot->capacity * sizeof *snapshot->digests);
    *snapshot = (struct heap_snapshot){0};
}

uint64_t heap_snapshot_checksum(const struct heap_snapshot *snapshot)
{
    uint64_t checksum = fold(snapshot->root_edges, snapshot->weak_edges);
    for (size_t i = 0; i < snapshot->object_count; i++)
        checksum = fold(checksum,
                        (uint64_t)snapshot->digests[i].content << 32 | snapshot->digests[i].edges);
    return checksum;
}

static bool compare(const struct heap_snapshot *before, const struct heap_snapshot *after,
                    struct evac_error *error)
{
    if (after->object_count != before->object_count)
        return FAIL(error, "%s object: %zu were reachable before the pause, and %zu after",
                    after->object_count < before->object_count ? "lost" : "duplicated",
                    before->object_count, after->object_count);
    if (after->root_edges != before->root_edges)
        return FAIL(error, "changed structure: a root names another object");
    for (size_t i = 0; i < before->object_count; i++) {
        if (after->digests[i].content != before->digests[i].content)
            return FAIL(error, "changed payload or header in reachable object %zu", i);
        if (after->digests[i].edges != before->digests[i].edges)
            return FAIL(error, "changed structure: reachable object %zu names other objects", i);
    }
    if (after->weak_edges != before->weak_edges)
        return FAIL(error, "a weak reference to a live object was cleared or changed");
    return true;
}

static bool check_ages(const struct heap *heap, const struct heap_snapshot *before,
                       const struct heap_snapshot *after, struct evac_error *error)
{
    if (heap_count_regions(heap, REGION_EDEN) > 0)
        return FAIL(error, "an eden region was not collected");
    for (size_t i = 0; i < before->object_count; i++) {
        struct object_digest was = before->digests[i], is = after->digests[i];
        if (is.is_young && (!was.is_young || is.age != was.age + 1))
            return FAIL(error, "reachable object %zu is a survivor of the wrong age", i);
    }
    return true;
}

static bool check_enqueued(const struct heap *heap, const struct heap_snapshot *before,
                           const struct heap_snapshot *after, struct evac_error *error)
{
    /* More may be enqueued than this: references that only dead old objects hold. */
    const struct root_set *queue = &heap->cleared_references;
    if (after->referents + queue->count < before->referents + before->enqueued)
        return FAIL(error, "a weak reference was cleared, but not enqueued");
    for (size_t i = before->enqueued; i < queue->count; i++) {
        const struct object *reference = slot_load(&queue->slots[i]);
        if (!reference || !class_of(&heap->view, reference)->is_weak || slot_load(reference->slots))
            return FAIL(error, "what was enqueued is not a cleared weak reference");
    }
    return true;
}

static bool verify(const struct heap *heap, const struct heap_snapshot *before, bool has_moved,
                   struct evac_error *error)
{
    struct heap_snapshot after;
    if (!heap_verify_structure(heap, error) ||
        !take_snapshot(heap, before->enqueued, &after, error))
        return false;
    bool sound = compare(before, &after, error) &&
                 (!has_moved || check_ages(heap, before, &after, error)) &&
                 check_enqueued(heap, before, &after, error);
    heap_snapshot_release(&after);
    return sound;
}

bool heap_verify(const struct heap *heap, const struct heap_snapshot *before,
                 struct evac_error *error)
{
    return verify(heap, before, true, error);
}

bool heap_verify_unmoved(const struct heap *heap, const struct heap_snapshot *before,
                         struct evac_error *error)
{
    return verify(heap, before, false, error);
}
