/* Code roots in a pause: scanning them, and registering them with their targets' new regions. */
#include "pause/slot_batch.h"
#include "pause/steps.h"

#include "heap/roots.h"

static void scan_blob(struct slot_batch *batch, struct code_blob *blob)
{
    /* Relaxed, with other workers' exchanges: several regions may list a blob, and one worker must
     * win it. */
    if (atomic_exchange_explicit(&blob->claimed, true, memory_order_relaxed))
        return;
    pointer_list_push(&batch->state->scanned_code, blob);
    struct layout layout = batch->state->view.layout;
    for (uint32_t i = 0; i < blob->slot_count; i++)
        batch_add(layout, batch, code_slot(layout, blob, i));
}

void scan_code_roots(struct collector *collector, struct slot_batch *batch)
{
    if (collector->heap->code_blobs.count == 0)
        return;
    void *const *regions = collector->collection_set.items + collector->increment_start;
    size_t count = collector->collection_set.count - collector->increment_start;
    for (size_t i; claim_next(&collector->region_claim, count, &i);) {
        const struct pointer_list *blobs = &((struct region *)regions[i])->code_roots;
        for (size_t blob = 0; blob < blobs->count; blob++)
            scan_blob(batch, blobs->items[blob]);
    }
}

static bool is_new_copy(const struct heap *heap, const struct object *object)
{
    return object && (const char *)object >= region_of(heap, object)->scan_limit &&
           view_summary(&heap->view, object)->role != ROLE_EVACUATED;
}

void fix_up_code_roots(struct collector *collector)
{
    if (collector->heap->code_blobs.count == 0)
        return;
    struct layout layout = collector->heap->view.layout;
    for (unsigned worker = 0; worker < collector->pool->size; worker++) {
        struct pointer_list *scanned = &collector->states[worker]->scanned_code;
        while (scanned->count > 0) {
            struct code_blob *blob = pointer_list_pop(scanned);
            atomic_init(&blob->claimed, false);
            for (uint32_t i = 0; i < blob->slot_count; i++) {
                const struct object *target = slot_load(layout, code_slot(layout, blob, i));
                if (is_new_copy(collector->heap, target))
                    heap_register_code_root(collector->heap, blob, target);
            }
        }
    }
}

void purge_code_roots(struct collector *collector)
{
    uint64_t start = now_ns();
    for (size_t i = 0; i < collector->collection_set.count; i++) {
        struct region *region = collector->collection_set.items[i];
        if (summary_of(collector->heap, region)->role == ROLE_EVACUATED)
            pointer_list_release(&region->code_roots);
    }
    times_end_phase(worker_times(collector, 0), METRIC_PURGE_CODE_ROOTS_NS, start);
}
