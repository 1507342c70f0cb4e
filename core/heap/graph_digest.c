/* Hashing the reachable objects before a pause, and finding the first that differs after it. */
#include "heap/graph_digest.h"

#include "heap/changed_reference.h"
#include "heap/regions.h"
#include "heap/roots.h"
#include "heap/verify.h"
#include "platform/random.h"

#include <string.h>

static uint64_t fold(uint64_t hash, uint64_t value)
{
    return mix_bits(hash ^ value) + 1;
}

static uint32_t note_target(struct graph_digest *digest, uint32_t number)
{
    if (digest->target_count < digest->target_capacity)
        digest->targets[digest->target_count++] = number;
    return number;
}

static uint64_t follow_strong(struct graph_walk *walk, struct graph_digest *digest,
                              const struct slot *slots, size_t count)
{
    struct layout layout = walk->heap->view.layout;
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const struct object *target = slot_load(layout, slot_at(layout, slots, i));
        hash = fold(hash, note_target(digest, target ? graph_walk_visit(walk, target) : 0));
    }
    return hash;
}

static uint64_t follow_roots(struct graph_walk *walk, struct graph_digest *digest)
{
    const struct heap *heap = walk->heap;
    uint64_t hash = follow_strong(walk, digest, heap->roots.slots, heap->roots.count);
    for (size_t i = 0; i < heap->code_blobs.count; i++) {
        const struct code_blob *blob = heap->code_blobs.items[i];
        hash = fold(hash, follow_strong(walk, digest, code_slot(heap->view.layout, blob, 0),
                                        blob->slot_count));
    }
    return fold(hash,
                follow_strong(walk, digest, heap->cleared_references.slots, digest->enqueued));
}

/* A pause may clear a weak reference to an unreachable object, or keep it: both count as 0. */
static uint64_t fold_weak(const struct graph_walk *walk, struct graph_digest *digest, uint64_t hash,
                          const struct object *target)
{
    uint32_t number = target ? *graph_walk_cell(walk, target) : 0;
    note_target(digest, target && number == 0 ? UNREACHABLE_TARGET : number);
    return fold(hash, number);
}

static uint64_t hash_weak_edges(const struct graph_walk *walk, struct graph_digest *digest,
                                bool has_weak_objects)
{
    const struct heap *heap = walk->heap;
    uint64_t hash = 0;
    digest->first_weak_target = digest->target_count;
    for (size_t i = 0; i < heap->weak_roots.count; i++)
        hash = fold_weak(walk, digest, hash, root_load(&heap->weak_roots, i));
    for (size_t i = 0; has_weak_objects && i < walk->count; i++)
        if (class_of(&heap->view, walk->objects[i])->is_weak)
            hash = fold_weak(walk, digest, hash, load_reference(&heap->view, walk->objects[i], 0));
    return hash;
}

static uint64_t hash_content(const struct heap_view *view, const struct object *object)
{
    uint64_t class_index = object_class_index(view->layout, object);
    uint32_t length = object_length(view->layout, class_of(view, object), object);
    uint64_t hash = fold(class_index << 32 | length, object_mark(object) & ~MARK_AGE_MASK);
    const char *at = (const char *)slot_of_object(view, object, object_slots(view, object));
    const char *end = (const char *)object + object_bytes(view, object);
    if ((uintptr_t)at % WORD_BYTES != 0) {
        uint32_t half_word;
        memcpy(&half_word, at, sizeof half_word);
        hash = fold(hash, half_word);
        at += sizeof half_word;
    }
    for (; at < end; at += WORD_BYTES) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        hash = fold(hash, word);
    }
    return hash;
}

/* The queue is known well ahead, so the walk need not wait for each miss in turn. */
static void prefetch_ahead(const struct graph_walk *walk, size_t position)
{
    if (position + 32 < walk->count)
        __builtin_prefetch(walk->objects[position + 32]);
    if (position + 16 >= walk->count)
        return;
    const struct object *soon = walk->objects[position + 16];
    for (size_t i = 0; i < min_size(object_slots(&walk->heap->view, soon), 4); i++) {
        const struct object *target = load_reference(&walk->heap->view, soon, i);
        if (target)
            __builtin_prefetch(graph_walk_cell(walk, target));
    }
}

/* The first object of a walk whose digest differs from the earlier one. */
struct difference {
    size_t position; /* SIZE_MAX if there is none */
    bool is_in_content;
};

/* With `before`, each object's digest is compared instead of stored, which saves a second table. */
static struct difference walk_graph(struct graph_walk *walk, struct graph_digest *digest,
                                    const struct graph_digest *before)
{
    const struct heap_view *view = &walk->heap->view;
    struct difference difference = {SIZE_MAX, false};
    bool has_weak_objects = false;
    digest->root_edges = follow_roots(walk, digest);
    for (size_t i = 0; i < walk->count; i++) {
        prefetch_ahead(walk, i);
        const struct object *object = walk->objects[i];
        size_t weak = class_of(view, object)->is_weak, strong = object_slots(view, object) - weak;
        struct object_digest is = {
            .content = hash_content(view, object) % (1U << 27),
            .age = mark_age(object_mark(object)) % (MAX_AGE + 1),
            .edges =
                (uint32_t)follow_strong(walk, digest, slot_of_object(view, object, weak), strong),
        };
        digest->referents += weak && load_reference(view, object, 0);
        has_weak_objects |= weak;
        if (!before) {
            digest->objects[i] = is;
        } else if (i < before->object_count && difference.position == SIZE_MAX) {
            struct object_digest was = before->objects[i];
            if (is.content != was.content || is.edges != was.edges)
                difference = (struct difference){i, is.content != was.content};
        }
    }
    digest->object_count = walk->count;
    digest->weak_edges = hash_weak_edges(walk, digest, has_weak_objects);
    return difference;
}

static size_t most_slots(const struct heap *heap)
{
    size_t slots = heap_used_bytes(heap) / slot_bytes(heap->view.layout) + heap->roots.count +
                   heap->weak_roots.count + heap->cleared_references.count;
    for (size_t i = 0; i < heap->code_blobs.count; i++)
        slots += ((const struct code_blob *)heap->code_blobs.items[i])->slot_count;
    return slots;
}

bool graph_digest_take(struct graph_digest *digest, struct graph_walk *walk,
                       struct evac_error *error)
{
    *digest = (struct graph_digest){
        .objects = map_sparse_table(walk->capacity * sizeof *digest->objects),
        .capacity = walk->capacity,
        .enqueued = walk->heap->cleared_references.count,
        .target_capacity = most_slots(walk->heap),
        .addresses = walk->objects,
    };
    digest->targets = map_sparse_table(digest->target_capacity * sizeof *digest->targets);
    if (!digest->objects || !digest->targets)
        return FAIL(error, "out of memory for the verifier");
    walk_graph(walk, digest, NULL);
    return true;
}

void graph_digest_release(struct graph_digest *digest)
{
    memory_unmap(digest->objects, digest->capacity * sizeof *digest->objects);
    memory_unmap(digest->targets, digest->target_capacity * sizeof *digest->targets);
    *digest = (struct graph_digest){0};
}

uint64_t graph_digest_checksum(const struct graph_digest *digest)
{
    uint64_t checksum = fold(digest->root_edges, digest->weak_edges);
    for (size_t i = 0; i < digest->object_count; i++)
        checksum =
            fold(checksum, (uint64_t)digest->objects[i].content << 32 | digest->objects[i].edges);
    return checksum;
}

static bool check_enqueued(struct graph_walk *walk, const struct graph_digest *before,
                           const struct graph_digest *after, struct evac_error *error)
{
    const struct heap *heap = walk->heap;
    /* More may be enqueued than this: references that are floating garbage themselves. */
    const struct root_set *queue = &heap->cleared_references;
    if (after->referents + queue->count < before->referents + before->enqueued) {
        struct reference_name where = {"the queue has shrunk"};
        find_unqueued_reference(before, walk, &where);
        return FAIL(error, "a weak reference was cleared, but not enqueued: %s", where.text);
    }
    for (size_t i = before->enqueued; i < queue->count; i++) {
        const struct object *reference = root_load(queue, i);
        if (!reference)
            return FAIL(error, "null was enqueued, in slot %zu of the cleared references", i);
        if (!class_of(&heap->view, reference)->is_weak || load_reference(&heap->view, reference, 0))
            return FAIL(error,
                        "what was enqueued is not a cleared weak reference: slot %zu of the "
                        "cleared references refers to %#zx",
                        i, heap_offset(heap, reference));
    }
    return true;
}

/* An object whose content differs may have other slots, so the search stops before it. */
static bool fail_as_changed(const struct graph_digest *before, const struct graph_walk *walk,
                            struct difference difference, struct evac_error *error)
{
    size_t holders = difference.position == SIZE_MAX
                         ? min_size(walk->count, before->object_count)
                         : difference.position + !difference.is_in_content;
    struct reference_name reference = {"the number of roots has changed"};
    bool is_in_content = !find_changed_strong_reference(before, walk, holders, &reference) &&
                         difference.is_in_content;
    struct object_name object =
        is_in_content ? graph_walk_name(walk, difference.position) : (struct object_name){""};
    if (walk->count != before->object_count)
        return FAIL(error,
                    "%s object: %zu were reachable before the pause, and %zu after; "
                    "the first difference is %s %s",
                    walk->count < before->object_count ? "lost" : "duplicated",
                    before->object_count, walk->count, is_in_content ? "in" : "that",
                    is_in_content ? object.text : reference.text);
    return is_in_content ? FAIL(error, "changed payload or header in %s", object.text)
                         : FAIL(error, "changed structure: %s", reference.text);
}

bool graph_digest_compare(const struct graph_digest *before, struct graph_walk *walk,
                          struct evac_error *error)
{
    const struct heap *heap = walk->heap;
    struct graph_digest after = {.enqueued =
                                     min_size(before->enqueued, heap->cleared_references.count)};
    struct difference difference = walk_graph(walk, &after, before);
    if (after.object_count != before->object_count || after.root_edges != before->root_edges ||
        difference.position != SIZE_MAX)
        return fail_as_changed(before, walk, difference, error);
    if (after.weak_edges != before->weak_edges) {
        struct reference_name where = {"the number of weak roots has changed"};
        find_changed_weak_reference(before, walk, &where);
        return FAIL(error, "a weak reference to a live object was cleared or changed: %s",
                    where.text);
    }
    return check_enqueued(walk, before, &after, error);
}
