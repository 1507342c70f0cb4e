/*
 * The controller's steps: concurrent work between pauses, choosing the next pause, and running it.
 */
#include "cycle/controller.h"

#include "cycle/compaction.h"
#include "heap/cards.h"
#include "heap/regions.h"
#include "platform/clock.h"
#include "platform/error.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Bytes marked per byte allocated. Pacing by bytes, not time, makes runs repeatable. */
    CONCURRENT_BYTES_PER_BYTE = 2,
    REVISIONS_PER_EDEN = 32,
    /* Give up after this many full collections in a row, each after less than FUTILE_PERCENT of the
     * heap was allocated. */
    MOST_FUTILE_FULLS = 3,
    FUTILE_PERCENT = 5,
};

static const struct heap_facts *take_facts(struct controller *controller)
{
    const struct heap *heap = controller->heap;
    struct heap_facts *facts = &controller->facts;
    *facts = (struct heap_facts){
        .capacity_regions = heap_capacity_regions(heap),
        .old_regions = heap_count_regions(heap, REGION_OLD),
        .humongous_regions = heap_count_regions(heap, REGION_HUMONGOUS),
        .survivor_regions = heap_count_regions(heap, REGION_SURVIVOR),
        .eden_regions = heap->eden_count,
        .young = facts->young,
        .pending_cards = (double)heap->dirty_cards.card_count,
        .young_cards = heap->young_card_set.count,
    };
    const struct policy *policy = &controller->policy;
    if (has_two_card_tables(heap))
        facts->pending_cards = policy->sweeps.to_young_cards +
                               sweep_control_dirty_cards(&policy->sweeps, &policy->analytics, 0);
    facts->free_regions =
        facts->capacity_regions - (heap->region_count - heap_count_regions(heap, REGION_FREE));
    for (size_t i = 0; i < heap->young_regions.count; i++) {
        const struct region *region = heap->young_regions.items[i];
        facts->young[i].content = (struct copy_work){.bytes = (double)region_used_bytes(region),
                                                     .objects = region->allocated_objects,
                                                     .slots = region->allocated_slots};
        facts->young_cards += region->remembered.count;
    }
    return facts;
}

static void size_young(struct controller *controller)
{
    policy_size_young(&controller->policy, take_facts(controller), (double)controller->clock_ns);
    controller->humongous_regions = controller->facts.humongous_regions;
    controller->revise_at_eden_regions = 2; /* once the first eden region is full */
}

struct controller *controller_create(struct collector *collector, struct policy_config config,
                                     const struct plan *plan)
{
    struct controller *controller = malloc(sizeof *controller);
    if (!controller)
        return NULL;
    struct heap *heap = collector->heap;
    *controller = (struct controller){
        .heap = heap,
        .collector = collector,
        .plan = *plan,
        .marking.heap = heap,

        .facts.young = calloc(heap->region_count, sizeof(struct young_region)),
        .old_regions = calloc(heap->region_count, sizeof(struct region *)),
    };
    config.workers = collector->pool->size;
    config.region_bytes = (double)heap->region_bytes;
    config.two_card_tables = has_two_card_tables(heap);
    config.max_regions = heap->region_count;
    config.initial_regions = heap_capacity_regions(heap);
    config.fast_regions =
        heap_is_split(heap) ? heap->partitions[heap->young_partition_count - 1].end_region : 0;
    if (!policy_init(&controller->policy, &config) || !controller->facts.young ||
        !controller->old_regions) {
        controller_destroy(controller);
        return NULL;
    }
    size_young(controller);
    return controller;
}

void controller_destroy(struct controller *controller)
{
    if (!controller)
        return;
    marking_end(&controller->marking);
    policy_release(&controller->policy);
    free(controller->facts.young);
    free(controller->old_regions);
    free(controller);
}

/* With two card tables: starts a round if the policy asks for one, and sweeps at marking's pace. */
static void sweep_concurrently(struct controller *controller, size_t allocated_bytes)
{
    struct heap *heap = controller->heap;
    struct policy *policy = &controller->policy;
    double eden_left = fdim(policy->young.regions, (double)heap->young_regions.count);
    if (!heap->is_sweeping &&
        sweep_control_wants_round(&policy->sweeps, &policy->analytics, eden_left))
        heap_start_sweep(heap);
    struct swept swept =
        heap_sweep(heap, divide_up(CONCURRENT_BYTES_PER_BYTE * allocated_bytes, CARD_BYTES));
    sweep_control_note_swept(&policy->sweeps, swept.dirty_cards, swept.to_young_cards);
}

/*
 * Refines cards, and runs a marking step each time that the mutator's allocation has earned a
 * region's worth of marking.
 */
static void work_concurrently(struct controller *controller, size_t allocated_bytes)
{
    struct heap *heap = controller->heap;
    if (has_two_card_tables(heap))
        sweep_concurrently(controller, allocated_bytes);
    else
        heap_refine(heap, (size_t)controller->policy.refinement_target);
    if (controller->stage != STAGE_TRACING && controller->stage != STAGE_SCRUBBING)
        return;
    controller->concurrent_credit += CONCURRENT_BYTES_PER_BYTE * allocated_bytes;
    if (controller->concurrent_credit < heap->region_bytes)
        return;
    if (controller->stage == STAGE_TRACING &&
        marking_trace(&controller->marking, controller->concurrent_credit))
        controller->stage = STAGE_REMARK_DUE;
    else if (controller->stage == STAGE_SCRUBBING &&
             marking_scrub(&controller->marking, controller->concurrent_credit))
        controller->stage = STAGE_CLEANUP_DUE;
    controller->concurrent_credit = 0;
    enum pause_kind next = controller->stage == STAGE_REMARK_DUE ? PAUSE_REMARK : PAUSE_CLEANUP;
    controller->stage_due_ns =
        controller->clock_ns +
        (uint64_t)policy_delay_ns(&controller->policy, next, (double)controller->clock_ns);
}

void controller_mutator_ran(struct controller *controller, uint64_t ns, size_t allocated_bytes)
{
    struct heap *heap = controller->heap;
    struct policy *policy = &controller->policy;
    uint64_t start = now_ns();
    controller->clock_ns += ns;
    controller->bytes_since_full += allocated_bytes;
    policy_mutator_ran(policy, (double)ns);
    work_concurrently(controller, allocated_bytes);

    if (heap->eden_count >= controller->revise_at_eden_regions) {
        policy_revise_young(policy, take_facts(controller));
        controller->revise_at_eden_regions =
            heap->eden_count + (uint32_t)divide_up(policy->young.regions, REVISIONS_PER_EDEN);
    }
    if (heap_count_regions(heap, REGION_HUMONGOUS) > controller->humongous_regions)
        controller->start_is_urgent |=
            policy_consider_marking(policy, take_facts(controller), "at a humongous allocation");
    controller->humongous_regions = heap_count_regions(heap, REGION_HUMONGOUS);
    controller->concurrent_ns += now_ns() - start;
}

/* True if there is room for one more eden region and one humongous region. */
static bool mutator_has_room(const struct heap *heap)
{
    if (!heap_is_split(heap))
        return heap_count_regions(heap, REGION_FREE) >= 2;
    uint32_t slow = heap->partitions[heap->young_partition_count].free_regions;
    return slow > 0 && heap_count_regions(heap, REGION_FREE) > slow;
}

static enum pause_kind next_pause(const struct controller *controller, size_t next_bytes)
{
    const struct heap *heap = controller->heap;
    const struct policy *policy = &controller->policy;
    bool is_eden_full = heap->eden && heap->young_regions.count >= policy->young.regions &&
                        region_used_bytes(heap->eden) + next_bytes > heap->region_bytes;
    if (is_eden_full || controller->start_is_urgent || (heap->eden && !mutator_has_room(heap)))
        return PAUSE_YOUNG; /* or whichever evacuation the policy's phase calls for */
    if (!mutator_has_room(heap))
        return PAUSE_FULL;
    enum pause_kind kind = controller->stage == STAGE_REMARK_DUE ? PAUSE_REMARK : PAUSE_CLEANUP;
    bool is_due = controller->stage == STAGE_REMARK_DUE || controller->stage == STAGE_CLEANUP_DUE;
    return is_due && controller->clock_ns >= controller->stage_due_ns ? kind : PAUSE_KIND_COUNT;
}

bool controller_wants_pause(struct controller *controller, size_t next_bytes)
{
    controller->due = next_pause(controller, next_bytes);
    return controller->due != PAUSE_KIND_COUNT;
}

static size_t grant(void *context, size_t optional_done, uint64_t elapsed_ns)
{
    const struct controller *controller = context;
    return policy_grant(&controller->policy, &controller->facts, optional_done, (double)elapsed_ns);
}

/* Gives the policy the present state of the old regions that it may choose. */
static void describe_candidates(struct controller *controller)
{
    const struct region *regions = controller->heap->regions;
    struct candidates *candidates = &controller->policy.candidates;
    struct retained *retained = &controller->policy.retained;
    for (size_t i = candidates->next;
         controller->policy.phase == PHASE_MIXED && i < candidates->count; i++)
        candidates->regions[i].cards = regions[candidates->regions[i].index].remembered.count;
    for (size_t i = 0; i < retained->count; i++) {
        const struct region *region = &regions[retained->regions[i].old.index];
        retained->regions[i].old.cards = region->remembered.count;
        retained->regions[i].is_pinned = region->pin_count > 0;
    }
}

/* Lists the chosen regions in the plan's order, and stops tracking those that were dropped. */
static void apply_choice(struct controller *controller, const struct pause_choice *choice)
{
    struct region *regions = controller->heap->regions, **listed = controller->old_regions;
    const struct candidates *candidates = &controller->policy.candidates;
    struct retained *retained = &controller->policy.retained;
    for (size_t i = 0; i < choice->retained.taken; i++)
        *listed++ = &regions[retained->regions[i].old.index];
    for (size_t i = 0; i < choice->old.initial + choice->old.optional; i++)
        *listed++ = &regions[candidates->regions[candidates->next + i].index];
    for (size_t i = retained->count - choice->retained.dropped; i < retained->count; i++)
        region_make_old(controller->heap, &regions[retained->regions[i].old.index]);
    retained_remove_chosen(retained, choice->retained);
}

static struct plan plan_pause(struct controller *controller)
{
    describe_candidates(controller);
    const struct pause_choice *choice =
        policy_choose_pause(&controller->policy, take_facts(controller));
    apply_choice(controller, choice);
    struct plan plan = controller->plan;
    plan.old_regions = controller->old_regions;
    plan.initial_count = choice->retained.taken + choice->old.initial;
    plan.optional_count = choice->old.optional;
    plan.grant = grant;
    plan.grant_context = controller;
    plan.tenuring_threshold = choice->tenuring.threshold;
    plan.max_survivor_regions = choice->tenuring.max_survivor_regions;
    plan.marking = controller->stage != STAGE_NONE;
    plan.fail_seed = controller->plan.fail_seed++;
    return plan;
}

/* Stops tracking candidates that no mixed pause will take, to save their remembered sets' cost. */
static void drop_unwanted_candidates(struct controller *controller)
{
    struct candidates *candidates = &controller->policy.candidates;
    if (controller->policy.phase != PHASE_YOUNG)
        return;
    for (; candidates->next < candidates->count; candidates->next++)
        region_make_old(controller->heap,
                        &controller->heap->regions[candidates->regions[candidates->next].index]);
}

/* Makes candidates of the regions that the pause retained, or stops tracking them if too full. */
static void sort_out_failed_regions(struct controller *controller)
{
    const struct pointer_list *failed = &controller->collector->failed_regions;
    struct policy *policy = &controller->policy;
    for (size_t i = 0; controller->plan.on_failure.retains_regions && i < failed->count; i++) {
        struct region *region = failed->items[i];
        /* Relaxed, with recover_share(): no worker runs. */
        double live_bytes = atomic_load_explicit(&region->failed_bytes, memory_order_relaxed);
        if (!is_worth_collecting(&policy->config, live_bytes)) {
            region_make_old(controller->heap, region);
            continue;
        }
        policy->retained.regions[policy->retained.count++] = (struct retained_region){
            .old = {.index = (uint32_t)(region - controller->heap->regions),
                    .live_bytes = live_bytes}};
        controller->record.values[METRIC_RETAINED_REGIONS]++;
    }
    controller->record.values[METRIC_RETAINED_REGIONS_DROPPED] = policy->choice.retained.dropped;
}

/* Extends the pause's time, and the clock, to now. Time outside any phase counts as Other. */
static void count_time(struct controller *controller, uint64_t start_ns, uint64_t clock_at_start)
{
    uint64_t *values = controller->record.values, elapsed = now_ns() - start_ns;
    if (record_has(&controller->record, METRIC_OTHER_NS))
        values[METRIC_OTHER_NS] += elapsed - values[METRIC_PAUSE_NS];
    values[METRIC_PAUSE_NS] = elapsed;
    controller->clock_ns = clock_at_start + elapsed;
}

static bool evacuate(struct controller *controller, struct evac_error *error)
{
    struct collector *collector = controller->collector;
    struct policy *policy = &controller->policy;
    uint64_t start = now_ns(), clock = controller->clock_ns;
    marking_scan_survivors(&controller->marking);
    controller->last_plan = plan_pause(controller);
    if (!collector_pause(collector, &controller->last_plan, error))
        return false;
    controller->record = collector->record;
    controller->record.kind = policy->choice.kind;
    sort_out_failed_regions(controller);
    if (policy->choice.kind == PAUSE_CONCURRENT_START) {
        marking_start(&controller->marking, MARK_OLD);
        controller->stage = STAGE_TRACING;
        controller->start_is_urgent = false;
    }
    count_time(controller, start, clock);

    for (size_t i = 0; i < collector->young_count; i++)
        controller->facts.young[i].survived_bytes = (double)collector->survival[i].bytes;
    policy_learn(policy, &controller->facts, &controller->record, collector->merge.sums.age_bytes,
                 (double)controller->clock_ns);
    drop_unwanted_candidates(controller);
    heap_expand(controller->heap,
                policy_choose_expansion(policy, heap_capacity_regions(controller->heap)));
    size_young(controller);
    policy_consider_marking(policy, &controller->facts, "after a pause");

    count_time(controller, start, clock);
    controller->record.values[METRIC_HEAP_EXPANDED_BYTES] = controller->heap->expanded_bytes;
    controller->record.values[METRIC_HEAP_EXPANSION_NS] = controller->heap->expand_ns;
    collector->record = controller->record;
    return true;
}

/* The remark pause. It starts tracking likely candidates; scrubbing fills their remembered sets. */
static bool remark(struct controller *controller)
{
    struct heap *heap = controller->heap;
    if (!marking_finish(&controller->marking))
        return false;
    for (struct region *region = heap->regions; region < heap->regions + heap->region_count;
         region++)
        if (region->kind == REGION_OLD && !region_is_open_old(heap, region) &&
            region_live_bytes(region) > 0 &&
            is_worth_collecting(&controller->policy.config, (double)region_live_bytes(region)))
            summary_of(heap, region)->tracked = true;
    controller->stage = STAGE_SCRUBBING;
    return true;
}

/* The cleanup pause: frees dead regions, and lists the candidates for mixed pauses. */
static bool clean_up(struct controller *controller)
{
    struct heap *heap = controller->heap;
    struct candidates *candidates = &controller->policy.candidates;
    controller->record.values[METRIC_REGIONS_FREED] =
        marking_free_dead_regions(&controller->marking);
    candidates->count = 0;
    for (uint32_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        if (region->kind == REGION_OLD && heap->view.summaries[i].tracked && !region->is_retained)
            candidates->regions[candidates->count++] = (struct old_region){
                i, (double)region_live_bytes(region), region->remembered.count, 0};
    }
    controller->stage = STAGE_NONE;
    return heap_is_intact(heap);
}

static bool collect_fully(struct controller *controller)
{
    policy_trace(&controller->policy.config,
                 "full collection: %u regions are free, and the mutator needs more",
                 heap_count_regions(controller->heap, REGION_FREE));
    controller->stage = STAGE_NONE;
    return compact_heap(&controller->marking);
}

/* Runs a pause that is not an evacuation: remark, cleanup or a full collection. */
static bool pause_in_place(struct controller *controller, enum pause_kind kind,
                           struct evac_error *error)
{
    struct pause_record *record = &controller->record;
    uint64_t start = now_ns(), clock = controller->clock_ns;
    record_clear(record);
    record->kind = kind;
    record->marking = controller->stage != STAGE_NONE;
    record->values[METRIC_HEAP_USED_BEFORE_BYTES] = heap_used_bytes(controller->heap);
    if (!(kind == PAUSE_REMARK    ? remark
          : kind == PAUSE_CLEANUP ? clean_up
                                  : collect_fully)(controller))
        return FAIL(error, "out of memory for marking's stacks and tables");
    record->values[METRIC_HEAP_USED_AFTER_BYTES] = heap_used_bytes(controller->heap);
    count_time(controller, start, clock);

    policy_note_pause(&controller->policy, take_facts(controller), record,
                      (double)controller->clock_ns);
    drop_unwanted_candidates(controller);
    if (kind == PAUSE_FULL) {
        controller->live_after_full = record->values[METRIC_HEAP_USED_AFTER_BYTES];
        size_young(controller);
    }
    count_time(controller, start, clock);

    if (kind == PAUSE_CLEANUP) {
        start = now_ns();
        marking_end(&controller->marking);
        controller->concurrent_ns += now_ns() - start;
    }
    return true;
}

bool controller_pause(struct controller *controller, struct evac_error *error)
{
    const struct heap *heap = controller->heap;
    enum pause_kind kind = controller->due;
    if (kind == PAUSE_FULL) {
        bool is_futile = controller->bytes_since_full < heap->view.bytes / 100 * FUTILE_PERCENT;
        controller->futile_fulls = is_futile ? controller->futile_fulls + 1 : 0;
        controller->bytes_since_full = 0;
    }
    if (controller->futile_fulls > MOST_FUTILE_FULLS)
        return FAIL(error,
                    "the live set does not fit: after %d full collections in a row it still takes "
                    "%zu MiB of the heap's %zu",
                    MOST_FUTILE_FULLS, controller->live_after_full / MIB, heap->view.bytes / MIB);

    return kind == PAUSE_YOUNG ? evacuate(controller, error)
                               : pause_in_place(controller, kind, error);
}
