/* Before a pause, records the heap and poisons its free space. After it, runs the checks. */
#include "pause/verifier.h"

#include "heap/cards.h"
#include "heap/regions.h"
#include "heap/verify.h"
#include "pause/verify_evacuation.h"

#include <stdlib.h>
#include <string.h>

/* Repeated, it is no mark word, class, heap address or block offset. */
enum { POISON_BYTE = 0xba };

/* Regions fill from the bottom, so one that starts with poison has not been used since. */
static bool is_still_poisoned(const struct region *region)
{
    return object_mark((const void *)region->bottom) == UINT64_MAX / UINT8_MAX * POISON_BYTE;
}

static void poison_block_offsets(struct heap *heap, const struct region *region, const char *from)
{
    size_t first = divide_up(heap_offset(heap, from), CARD_BYTES);
    size_t end = (heap_offset(heap, region->bottom) + heap->region_bytes) / CARD_BYTES;
    memset(&heap->block_offsets[first], POISON_BYTE, (end - first) * sizeof *heap->block_offsets);
}

/*
 * An earlier pause on the same graph has left identical copies and block offsets just where this
 * one will write its own, and they would hide a store that the engine omits. Regions without pages
 * hold no such copies, and are left without.
 */
static void poison_free_space(struct heap *heap)
{
    for (const struct partition *partition = heap->partitions;
         partition < heap->partitions + heap->partition_count; partition++) {
        for (size_t i = partition->first_region; i < partition->committed_end; i++) {
            struct region *region = &heap->regions[i];
            char *top = region_top(region);
            if (region_is_open_old(heap, region) ||
                (region->kind == REGION_FREE && !is_still_poisoned(region)))
                memset(top, POISON_BYTE, heap->region_bytes - region_used_bytes(region));
            /* A young region needs block offsets only if evacuation fails in it. */
            poison_block_offsets(heap, region,
                                 heap->view.summaries[i].young ? region->bottom : top);
        }
    }
}

/* What a young pause keeps beyond the reachable objects. No mixed pause keeps more of the young. */
static bool note_floating_garbage(struct verifier *verifier, const struct heap *heap)
{
    char **boundaries = calloc(heap->region_count, sizeof *boundaries);
    if (!boundaries)
        return false;
    for (size_t i = 0; i < heap->region_count; i++)
        boundaries[i] =
            heap->view.summaries[i].young ? heap->regions[i].bottom : verifier->regions[i].top;
    graph_walk_add_floating(&verifier->walk, boundaries);
    free(boundaries);

    for (size_t i = verifier->graph.object_count; i < verifier->walk.count; i++) {
        const struct object *object = verifier->walk.objects[i];
        size_t bytes = object_bytes(&heap->view, object);
        verifier->regions[view_region_index(&heap->view, object)].floating_bytes += bytes;
        verifier->floating_bytes_by_age[mark_age(object_mark(object))] += bytes;
    }
    return true;
}

bool verifier_before_pause(struct verifier *verifier, struct heap *heap, struct evac_error *error)
{
    verifier_release(verifier);
    if (!graph_walk_open(&verifier->walk, heap, error) ||
        !graph_digest_take(&verifier->graph, &verifier->walk, error))
        return false;
    verifier->regions = calloc(heap->region_count, sizeof *verifier->regions);
    for (size_t i = 0; verifier->regions && i < heap->region_count; i++)
        verifier->regions[i] =
            (struct region_before){heap->regions[i].kind, region_top(&heap->regions[i]), 0};
    if (!verifier->regions || !note_floating_garbage(verifier, heap))
        return FAIL(error, "out of memory for the verifier");
    graph_walk_finish(&verifier->walk);
    poison_free_space(heap);
    return true;
}

static bool check_nothing_moved(const struct verifier *before, const struct graph_walk *walk,
                                struct evac_error *error)
{
    for (size_t i = 0; i < before->graph.object_count; i++)
        if (walk->objects[i] != before->walk.objects[i])
            return FAIL(error, "%s has moved in a pause that evacuates nothing",
                        graph_walk_name(walk, i).text);
    return true;
}

/* For pauses of every kind. */
static bool check_pins_held(const struct verifier *before, const struct graph_walk *walk,
                            const struct heap *heap, struct evac_error *error)
{
    if (heap->pinned_regions == 0)
        return true;
    for (size_t i = 0; i < heap->region_count; i++)
        if (heap->regions[i].pin_count > 0 && heap->regions[i].kind == REGION_FREE)
            return FAIL(error, "region %zu is pinned, but has been freed", i);
    for (size_t i = 0; i < before->graph.object_count; i++) {
        const struct object *original = before->walk.objects[i], *object = walk->objects[i];
        if (object != original && region_of(heap, original)->pin_count > 0 &&
            class_is_primitive_array(class_of(&heap->view, object)))
            return FAIL(error, "%s is pinned, but has moved", graph_walk_name(walk, i).text);
    }
    return true;
}

static bool check_pause(const struct verifier *before, struct graph_walk *walk,
                        const struct collector *collector, enum pause_kind kind,
                        const struct plan *plan, struct evac_error *error)
{
    const struct heap *heap = collector->heap;
    if (kind == PAUSE_REMARK || kind == PAUSE_CLEANUP)
        return check_nothing_moved(before, walk, error);
    if (heap_count_regions(heap, REGION_EDEN) > 0)
        return FAIL(error, "an eden region was not collected");
    if (kind == PAUSE_FULL)
        return heap_count_regions(heap, REGION_SURVIVOR) == 0 ||
               FAIL(error, "a full collection has left a survivor region");
    return verify_evacuation(before, walk, collector, plan, error);
}

/* The asm keeps the call and its arguments from being optimised away. */
__attribute__((noinline)) void verification_failed(const struct heap *heap, const char *message)
{
    __asm__ volatile("" : : "r"(heap), "r"(message) : "memory");
}

bool verifier_after_pause(const struct verifier *verifier, const struct collector *collector,
                          enum pause_kind kind, const struct plan *plan, struct evac_error *error)
{
    struct graph_walk walk = {0};
    bool passed = heap_verify_structure(collector->heap, error) &&
                  graph_walk_open(&walk, collector->heap, error) &&
                  graph_digest_compare(&verifier->graph, &walk, error) &&
                  check_pins_held(verifier, &walk, collector->heap, error) &&
                  check_pause(verifier, &walk, collector, kind, plan, error);
    if (!passed)
        verification_failed(collector->heap, error->message);
    graph_walk_close(&walk);
    return passed;
}

void verifier_release(struct verifier *verifier)
{
    graph_digest_release(&verifier->graph);
    graph_walk_close(&verifier->walk);
    free(verifier->regions);
    *verifier = (struct verifier){0};
}
