/*
 * An evacuation pause, phase by phase.
 *
 * The regions of the collection set are emptied by copying their live objects elsewhere. What is
 * live is found from the roots and from the cards, which stand in for the rest of the heap. So a
 * pause costs what survives, not what died and not what is old.
 */
#include "pause/collector.h"

#include "pause/redirty.h"
#include "pause/steps.h"

typedef void step(struct collector *collector);

/* Runs a step as a phase of its own, and counts it towards the phase that it is part of. */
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

static void pre_evacuate(struct collector *collector)
{
    const enum metric_id parent = METRIC_PRE_EVACUATE_NS;
    timed(collector, parent, METRIC_CHOOSE_COLLECTION_SET_NS, choose_collection_set);
    timed(collector, parent, METRIC_REGION_REGISTER_NS, register_regions);
    timed(collector, parent, METRIC_PREPARE_HEAP_ROOTS_NS, open_destinations);
}

static void evacuate_initial_regions(struct collector *collector)
{
    timed(collector, METRIC_PAUSE_NS, METRIC_MERGE_HEAP_ROOTS_NS, merge_heap_roots);
    timed(collector, METRIC_PAUSE_NS, METRIC_EVACUATE_NS, evacuate_increment);
}

/* JEP 344: an increment cannot be stopped halfway, so old regions are taken a few at a time, for as
 * long as the plan finds time for them. */
static void evacuate_optional_regions(struct collector *collector)
{
    const struct plan *plan = collector->plan;
    while (collector->optional_done < plan->optional_count && !evacuation_has_failed(collector)) {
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

static void redirty_logged_cards(struct collector *collector)
{
    struct card_log *logged = &collector->merge.logged_cards;
    enum redirty_mode mode = collector->plan->redirty;
    card_log_cursor_start(&collector->card_cursor, logged);
    if (mode == REDIRTY_BY_SIZE)
        run_sized(collector, redirty_share, logged->card_count);
    else if (mode == REDIRTY_PARALLEL)
        pool_run(collector->pool, redirty_share, collector);
    else
        redirty_share(collector, 0);
    card_log_splice(&collector->heap->dirty_cards, logged);
}

static void first_cleanup(struct collector *collector)
{
    abandon_optional_regions(collector);
    recover_failed_regions(collector); /* logs cards, so it precedes the merge */
    merge_thread_states(collector);
    clear_card_table(collector);
    recalculate_used(collector);
}

static void second_cleanup(struct collector *collector)
{
    restore_preserved_marks(collector);
    purge_code_roots(collector);
    reclaim_humongous(collector);
    redirty_logged_cards(collector); /* after the table is cleared, and while roles are known */
    free_collection_set(collector);
}

static void post_evacuate(struct collector *collector)
{
    const enum metric_id parent = METRIC_POST_EVACUATE_NS;
    timed(collector, parent, METRIC_CODE_ROOTS_FIXUP_NS, fix_up_code_roots);
    /* Only now is it known what died. These two read forwarding, which recovery erases. */
    timed(collector, parent, METRIC_REFERENCE_PROCESSING_NS, process_references);
    timed(collector, parent, METRIC_WEAK_PROCESSING_NS, process_weak_roots);
    timed(collector, parent, METRIC_CLEANUP_1_NS, first_cleanup);
    timed(collector, parent, METRIC_CLEANUP_2_NS, second_cleanup);
}

bool collector_pause(struct collector *collector, const struct plan *plan, struct evac_error *error)
{
    uint64_t start = now_ns();
    if (!check_plan(collector->heap, plan, error) ||
        !begin_statistics(collector, plan, start, error))
        return false;

    pre_evacuate(collector);
    if (!lists_are_intact(collector, error))
        return false;
    evacuate_initial_regions(collector);
    evacuate_optional_regions(collector);
    post_evacuate(collector);

    finish_statistics(collector);
    return lists_are_intact(collector, error);
}
