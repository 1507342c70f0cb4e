/*
 * One evacuation pause, from start to end. Read this file first, from collector_pause() at its end.
 *
 * A pause empties the regions of the collection set by copying their live objects to other regions.
 * An object is live if it can be reached from a root, or from a slot outside the collection set.
 * Dirty cards and remembered sets locate those slots, so the rest of the heap is never traced. The
 * cost of a pause therefore follows what survives, not the garbage or the old generation's size.
 *
 * The phases have the names that they have in G1's log:
 *
 *     Pre Evacuate       choose the collection set, and prepare to allocate copies
 *     Merge Heap Roots   mark every card that may point into the collection set
 *     Evacuate           on all workers: scan roots and cards, copy, terminate
 *     (those two again)  for each increment of optional old regions
 *     Post Evacuate      process weak references, repair failed regions, free the rest
 */
#include "pause/collector.h"

#include "heap/cards.h"
#include "pause/redirty.h"
#include "pause/steps.h"

typedef void step(struct collector *collector);

/* Runs a step, and adds its time to `phase` and to the enclosing phase, `parent`. */
static void timed(struct collector *collector, enum metric_id parent, enum metric_id phase,
                  step *run)
{
    struct thread_times *times = coordinator_times(&collector->times);
    uint64_t start = now_ns();
    run(collector);
    uint64_t end = times_end_phase(times, phase, start);
    if (parent != METRIC_PAUSE_NS)
        times_add(times, parent, end - start);
}

static void open_destinations(struct collector *collector)
{
    destinations_open(&collector->destinations, collector->plan->max_survivor_regions);
}

/* Gives every region its role in this pause. No object is touched yet. */
static void pre_evacuate(struct collector *collector)
{
    const enum metric_id parent = METRIC_PRE_EVACUATE_NS;
    timed(collector, parent, METRIC_CHOOSE_COLLECTION_SET_NS, choose_collection_set);
    timed(collector, parent, METRIC_REGION_REGISTER_NS, register_regions);
    timed(collector, parent, METRIC_PREPARE_HEAP_ROOTS_NS, open_destinations);
}

/* Evacuates all young regions, and the old ones that the plan requires. */
static void evacuate_initial_regions(struct collector *collector)
{
    timed(collector, METRIC_PAUSE_NS, METRIC_MERGE_HEAP_ROOTS_NS, merge_heap_roots);
    timed(collector, METRIC_PAUSE_NS, METRIC_EVACUATE_NS, evacuate_increment);
}

/*
 * Abortable mixed collections (JEP 344). An increment cannot be stopped halfway, so the optional
 * old regions are evacuated a few at a time, for as long as the plan grants time and no copy fails.
 * A pinned array has no slot that a later increment would have to find, so it does not stop them.
 */
static void evacuate_optional_regions(struct collector *collector)
{
    const struct plan *plan = collector->plan;
    while (collector->optional_done < plan->optional_count && !allocation_has_failed(collector)) {
        size_t granted = plan->grant(plan->grant_context, collector->optional_done,
                                     now_ns() - collector->times.start_ns);
        if (granted == 0)
            break;
        add_optional_regions(collector,
                             min_size(granted, plan->optional_count - collector->optional_done));
        timed(collector, METRIC_PAUSE_NS, METRIC_MERGE_OPTIONAL_ROOTS_NS, merge_heap_roots);
        timed(collector, METRIC_PAUSE_NS, METRIC_EVACUATE_OPTIONAL_NS, evacuate_increment);
    }
}

static void redirty_share(void *context, unsigned worker)
{
    struct collector *collector = context;
    uint64_t start = now_ns();
    uint64_t dirtied = redirty_cards(collector->heap, &collector->card_cursor);
    times_add(worker_times(collector, worker), METRIC_REDIRTIED_CARDS, dirtied);
    times_end_phase(worker_times(collector, worker), METRIC_REDIRTY_CARDS_NS, start);
}

/* Dirties the cards that the workers logged, and queues them for refinement or the next pause. */
static void redirty_logged_cards(struct collector *collector)
{
    struct card_log *logged = &collector->merge.sums.logged_cards;
    enum redirty_mode mode = collector->plan->redirty;
    card_log_cursor_start(&collector->card_cursor, logged);
    unsigned workers = mode == REDIRTY_BY_SIZE    ? workers_for(collector, logged->card_count)
                       : mode == REDIRTY_PARALLEL ? collector->pool->size
                                                  : NO_WORKERS;
    run_on(collector, METRIC_REDIRTY_WORKERS, redirty_share, workers);
    card_log_splice(&collector->heap->dirty_cards, logged);
}

/* Repairs regions where evacuation failed, adds up the workers' counts and cleans the cards. */
static void first_cleanup(struct collector *collector)
{
    abandon_optional_regions(collector);
    /* before the merge, which collects the cards that this logs */
    recover_failed_regions(collector);
    merge_thread_states(collector);
    clear_card_table(collector);
    recalculate_used(collector);
}

/* Frees what the pause emptied, and makes the heap ready for the mutator. */
static void second_cleanup(struct collector *collector)
{
    restore_preserved_marks(collector);
    clear_failed_bitmaps(collector);
    purge_code_roots(collector);
    reclaim_humongous(collector);
    /* Must follow clear_card_table(), and needs the roles that freeing the regions resets. */
    if (has_two_card_tables(collector->heap))
        adopt_refinement_table(collector);
    else
        redirty_logged_cards(collector);
    free_collection_set(collector);
}

/* All live objects have been copied, or have failed and stay in place. The rest are dead. */
static void post_evacuate(struct collector *collector)
{
    const enum metric_id parent = METRIC_POST_EVACUATE_NS;
    timed(collector, parent, METRIC_CODE_ROOTS_FIXUP_NS, fix_up_code_roots);
    /* Weak processing reads forwarding pointers, so it precedes the cleanup that erases them. */
    timed(collector, parent, METRIC_REFERENCE_PROCESSING_NS, process_references);
    timed(collector, parent, METRIC_WEAK_PROCESSING_NS, process_weak_roots);
    timed(collector, parent, METRIC_CLEANUP_1_NS, first_cleanup);
    timed(collector, parent, METRIC_CLEANUP_2_NS, second_cleanup);
}

bool collector_pause(struct collector *collector, const struct plan *plan, struct evac_error *error)
{
    const struct engine_type *engine = collector->engine->type;
    if (collector->heap->pinned_regions > 0 && !engine->honours_pins)
        return FAIL(error, "a region is pinned, and the %s engine would move its arrays",
                    engine->name);
    if (!check_plan(collector->heap, plan, error) || !begin_statistics(collector, plan, error))
        return false;

    pre_evacuate(collector);
    if (!lists_are_intact(collector, error))
        return false;
    evacuate_initial_regions(collector);
    evacuate_optional_regions(collector);
    post_evacuate(collector);

    finish_statistics(collector);
    return lists_are_intact(collector, error) && states_are_intact(collector, error) &&
           check_invariants(collector, error);
}
