/*
 * The Evacuate phase on one worker: scan the increment's roots, copy all that they reach, and
 * terminate. The initial increment has the young regions; later ones have optional old regions.
 */
#include "pause/slot_batch.h"
#include "pause/steps.h"

#include "engine/self_forwarding.h"

/* Each worker clears its own state, so that the cost is parallel (JDK-8150629). */
static void begin_pause(struct collector *collector, struct thread_state *state)
{
    const struct plan *plan = collector->plan;
    thread_state_clear(state, layout_counters(&collector->merge.layout));
    state->view = collector->heap->view;
    state->labs.tenuring_threshold = plan->tenuring_threshold;
    state->labs.old_is_full = false;
    state->has_pinned_regions = collector->heap->pinned_regions > 0;
    state->on_failure = plan->on_failure;
    arm_failure_injection(state, plan->fail_rate, plan->fail_seed);
    collector->engine->type->begin(collector->engine, state);
}

/* The strong roots, and the list of cleared weak references, which keeps those alive. */
static ALWAYS_INLINE void scan_root_sets(struct layout layout, struct collector *collector,
                                         struct slot_batch *batch)
{
    struct root_set *strong = &collector->heap->roots;
    struct root_set *cleared = &collector->heap->cleared_references;
    size_t count = strong->count + cleared->count;
    for (struct range range; claim_range(&collector->root_claim, count, 64, &range);)
        for (size_t i = range.first; i < range.end; i++)
            batch_add(layout, batch,
                      i < strong->count ? slot_at(layout, strong->slots, i)
                                        : slot_at(layout, cleared->slots, i - strong->count));
}

static void scan_external_roots(struct collector *collector, struct slot_batch *batch)
{
    SPECIALISE(collector->heap->view.layout, scan_root_sets, collector, batch);
}

/*
 * An optional increment's roots are the cards not scanned yet, plus the slots that earlier
 * increments saved because they point into this increment's regions.
 */
static void scan_optional_roots(struct collector *collector, struct slot_batch *batch)
{
    struct thread_state *state = batch->state;
    struct thread_times *times = worker_times(collector, state->worker);
    scan_heap_roots(collector, batch);

    size_t regions = collector->collection_set.count - collector->increment_start;
    for (size_t region = collector->optional_done - regions; region < collector->optional_done;
         region++) {
        struct pointer_list *slots = &state->optional_slots[region];
        for (size_t i = 0; i < slots->count; i++) {
            struct slot *slot = slots->items[i];
            /* Skip a slot whose own region is now being evacuated: it is scanned in the copy. */
            if (!view_contains(&state->view, slot) ||
                view_summary(&state->view, slot)->role != ROLE_EVACUATED)
                batch_add(state->view.layout, batch, slot);
        }
        times_add(times, METRIC_OPTIONAL_SCANNED_REFS, slots->count);
        times_add(times, METRIC_OPTIONAL_USED_MEMORY_BYTES, slots->capacity * sizeof(void *));
        state->lost_tasks |= slots->lost_items;
        pointer_list_release(slots);
    }
}

typedef void root_scanner(struct collector *collector, struct slot_batch *batch);

/*
 * Runs and times a root scan. The engine may drain its queue meanwhile (G1's trimming), and that
 * time counts as Object Copy, not as the scan.
 */
static uint64_t timed_scan(struct collector *collector, struct slot_batch *batch,
                           enum metric_id phase, root_scanner *scan, uint64_t start)
{
    struct thread_times *times = worker_times(collector, batch->state->worker);
    batch->state->trim_ns = 0;
    scan(collector, batch);
    batch_flush(batch);
    uint64_t copying = batch->state->trim_ns;
    start = times_add_span(times, phase, start, now_ns() - start - copying);
    return times_add_span(times, IN_INCREMENT(collector, OBJECT_COPY_NS), start, copying);
}

/* Copies until all workers terminate, and splits the time into Object Copy and Termination. */
static uint64_t timed_drain(struct collector *collector, struct thread_state *state, uint64_t start)
{
    struct thread_times *times = worker_times(collector, state->worker);
    state->work.termination_ns = state->work.termination_attempts = 0;
    collector->engine->type->drain_and_terminate(collector->engine, state);

    uint64_t idle = state->work.termination_ns;
    start = times_add_span(times, IN_INCREMENT(collector, OBJECT_COPY_NS), start,
                           now_ns() - start - idle);
    times_add(times, IN_INCREMENT(collector, TERMINATION_ATTEMPTS),
              state->work.termination_attempts);
    return times_add_span(times, IN_INCREMENT(collector, TERMINATION_NS), start, idle);
}

/*
 * Adds this worker's new list entries to the pause's totals, from which the later phases choose
 * their number of workers. Usually there are none, and no shared line is written.
 */
static void announce_later_work(struct collector *collector, const struct thread_state *state,
                                size_t discovered_before, size_t preserved_before)
{
    /* Relaxed: see struct collector. */
    if (state->discovered.count != discovered_before)
        atomic_fetch_add_explicit(&collector->discovered_references,
                                  state->discovered.count - discovered_before,
                                  memory_order_relaxed);
    if (state->preserved_marks.count != preserved_before)
        atomic_fetch_add_explicit(&collector->preserved_marks,
                                  state->preserved_marks.count / 2 - preserved_before / 2,
                                  memory_order_relaxed);
    if (state->failed_objects > state->pinned_objects)
        atomic_store_explicit(&collector->allocation_failed, true, memory_order_relaxed);
}

static void work_on_increment(void *context, unsigned worker)
{
    struct collector *collector = context;
    struct thread_state *state = collector->states[worker];
    struct thread_times *times = worker_times(collector, worker);
    struct slot_batch batch = {.engine = collector->engine, .state = state};
    bool is_initial = collector->optional_done == 0;
    uint64_t start = now_ns(), time = start;
    size_t discovered = state->discovered.count, preserved = state->preserved_marks.count;

    if (is_initial) {
        begin_pause(collector, state);
        time = times_end_phase(times, METRIC_WORKER_OTHER_NS, time);
        time = timed_scan(collector, &batch, METRIC_EXT_ROOT_SCAN_NS, scan_external_roots, time);
        time = timed_scan(collector, &batch, METRIC_SCAN_HEAP_ROOTS_NS, scan_heap_roots, time);
    } else {
        time = timed_scan(collector, &batch, METRIC_OPTIONAL_SCAN_HEAP_ROOTS_NS,
                          scan_optional_roots, time);
    }
    time = timed_scan(collector, &batch, IN_INCREMENT(collector, CODE_ROOT_SCAN_NS),
                      scan_code_roots, time);
    time = timed_drain(collector, state, time);
    announce_later_work(collector, state, discovered, preserved);
    if (is_initial)
        times_add(times, METRIC_WORKER_TOTAL_NS, time - start);
}

void evacuate_increment(struct collector *collector)
{
    claim_reset(&collector->root_claim);
    claim_reset(&collector->chunk_claim);
    claim_reset(&collector->region_claim);
    collector->engine->type->prepare(collector->engine);
    pool_run(collector->pool, work_on_increment, collector);
}
