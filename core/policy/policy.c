/* The policy's state machine, which calls on the rest of this folder for each decision. */
#include "policy/policy.h"

#include "platform/clock.h"
#include "policy/refinement.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* When remembered sets outgrow their forecast, the new one is their size times this factor. */
#define CARD_GROWTH 1.1

#define MS(ns) ((ns) / (double)NS_PER_MS)
#define IN_MIB(bytes) ((bytes) / (double)MIB)

void policy_trace(const struct policy_config *config, const char *format, ...)
{
    if (!config->tracer)
        return;
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    config->tracer(config->tracer_context, line);
}

bool policy_init(struct policy *policy, const struct policy_config *config)
{
    *policy = (struct policy){
        .config = *config,
        .refinement_target = first_refinement_target(config),
        .candidates.regions = calloc(config->max_regions, sizeof(struct old_region)),
        .retained.regions = calloc(config->max_regions, sizeof(struct retained_region)),
    };
    return analytics_init(&policy->analytics, &policy->config) && policy->candidates.regions &&
           policy->retained.regions;
}

void policy_release(struct policy *policy)
{
    analytics_release(&policy->analytics);
    free(policy->candidates.regions);
    free(policy->retained.regions);
}

/* A forecast that uses the heap's present card counts. */
static struct forecast forecast_for(const struct policy *policy, const struct heap_facts *heap)
{
    return (struct forecast){&policy->analytics,           heap,
                             policy->phase == PHASE_MIXED, policy->phase == PHASE_MARKING,
                             heap->pending_cards,          heap->young_cards};
}

static void choose_young(struct policy *policy, const struct heap_facts *heap, const char *revision)
{
    struct forecast forecast = forecast_for(policy, heap);
    forecast.pending_cards =
        analytics_predict(&policy->analytics, &policy->analytics.pending_cards);
    forecast.young_cards = policy->young_cards;
    uint32_t before = policy->young.regions;
    policy->young = choose_young_target(&forecast, policy->free_after_pause, policy->mmu_delay_ns);
    if (!policy->config.tracer || (revision && policy->young.regions == before))
        return;
    uint32_t eden = policy->young.regions - heap->survivor_regions;
    policy_trace(
        &policy->config,
        "young%s: %u eden + %u survivor regions, as %s (least %u, most %u, free %u, reserve %u); "
        "base %.2f + eden %.2f ms, goal %.2f ms",
        revision ? revision : "", eden, heap->survivor_regions, policy->young.reason,
        policy->young.least, policy->young.most, policy->free_after_pause,
        reserve_regions(heap->capacity_regions), MS(forecast_base_ns(&forecast)),
        MS(forecast_eden_ns(&forecast, eden)), MS(policy->config.goal_ns));
}

void policy_size_young(struct policy *policy, const struct heap_facts *heap, double now_ns)
{
    policy->free_after_pause = heap->free_regions;
    policy->humongous_after_pause = heap->humongous_regions;
    policy->young_cards = analytics_young_cards(&policy->analytics);
    policy->mmu_delay_ns =
        mmu_delay_ns(&policy->mmu, &policy->config, now_ns, policy->config.goal_ns);
    choose_young(policy, heap, NULL);
}

void policy_mutator_ran(struct policy *policy, double ns)
{
    policy->mutator_ns_since_pause += ns;
    policy->mutator_ns_since_start += ns;
    policy->sweeps.mutator_ns += ns;
}

void policy_revise_young(struct policy *policy, const struct heap_facts *heap)
{
    if (heap->young_cards > policy->young_cards) {
        policy->young_cards = CARD_GROWTH * heap->young_cards;
        choose_young(policy, heap, ", revised for its remembered sets");
    } else if (policy->config.model->counts_objects) {
        choose_young(policy, heap, ", revised for the objects allocated");
    }
}

bool policy_consider_marking(struct policy *policy, const struct heap_facts *heap,
                             const char *occasion)
{
    const struct policy_config *config = &policy->config;
    double threshold = ihop_threshold_bytes(&policy->ihop, config, heap->capacity_regions);
    double bytes = (heap->old_regions + heap->humongous_regions) * config->region_bytes;
    if (policy->phase != PHASE_YOUNG || bytes <= threshold)
        return false;
    policy->phase = PHASE_MARKING_WANTED;
    policy_trace(config, "marking: wanted %s, as %.0f MiB are old and the %s threshold is %.0f MiB",
                 occasion, IN_MIB(bytes),
                 ihop_is_adaptive(&policy->ihop, config) ? "adaptive" : "static",
                 IN_MIB(threshold));
    return true;
}

double policy_delay_ns(const struct policy *policy, enum pause_kind kind, double now_ns)
{
    const struct analytics *analytics = &policy->analytics;
    double ns = analytics_predict(analytics, kind == PAUSE_REMARK ? &analytics->remark_ns
                                                                  : &analytics->cleanup_ns);
    return mmu_delay_ns(&policy->mmu, &policy->config, now_ns, ns);
}

static void choose_candidates(struct policy *policy, const struct forecast *forecast)
{
    const struct policy_config *config = &policy->config;
    struct pause_choice *choice = &policy->choice;
    double time_left_ns = fdim(config->goal_ns, choice->predicted_ns);
    choice->old = candidates_choose(&policy->candidates, forecast, time_left_ns);
    choice->predicted_ns += choice->old.initial_ns;
    policy_trace(config,
                 "old regions: %zu initial for %.2f ms and %zu optional, as %s (least %zu, %.2f ms "
                 "left by the young)",
                 choice->old.initial, MS(choice->old.initial_ns), choice->old.optional,
                 choice->old.reason, policy->candidates.least_per_pause, MS(time_left_ns));
}

static void choose_retained(struct policy *policy, const struct forecast *forecast)
{
    struct pause_choice *choice = &policy->choice;
    choice->retained = retained_choose(&policy->retained, forecast,
                                       fdim(policy->config.goal_ns, choice->predicted_ns));
    choice->predicted_ns += choice->retained.ns;
    policy_trace(&policy->config,
                 "retained regions: %zu of %zu for %.2f ms, and %zu dropped as still pinned",
                 choice->retained.taken, policy->retained.count, MS(choice->retained.ns),
                 choice->retained.dropped);
}

const struct pause_choice *policy_choose_pause(struct policy *policy, const struct heap_facts *heap)
{
    const struct policy_config *config = &policy->config;
    struct forecast forecast = forecast_for(policy, heap);
    struct pause_choice *choice = &policy->choice;
    uint32_t available = heap->free_regions + config->max_regions - heap->capacity_regions;
    *choice = (struct pause_choice){
        .kind = policy->phase == PHASE_MARKING_WANTED ? PAUSE_CONCURRENT_START
                : forecast.is_mixed                   ? PAUSE_MIXED
                                                      : PAUSE_YOUNG,
        .tenuring = choose_tenuring(config, policy->young.regions, available, policy->age_bytes),
        .predicted_ns =
            forecast_base_ns(&forecast) + forecast_eden_ns(&forecast, heap->eden_regions),
    };
    policy_trace(
        config, "tenuring: at age %u, with at most %u survivor regions for a young target of %u",
        choice->tenuring.threshold, choice->tenuring.max_survivor_regions, policy->young.regions);
    if (choice->kind == PAUSE_MIXED)
        choose_candidates(policy, &forecast);
    if (policy->retained.count > 0)
        choose_retained(policy, &forecast);
    return choice;
}

size_t policy_grant(const struct policy *policy, const struct heap_facts *heap,
                    size_t optional_done, double elapsed_ns)
{
    struct forecast forecast = forecast_for(policy, heap);
    const struct old_choice *old = &policy->choice.old;
    const struct old_region *next =
        &policy->candidates.regions[policy->candidates.next + old->initial + optional_done];
    size_t granted = candidates_grant(next, old->optional - optional_done, &forecast, elapsed_ns);
    policy_trace(&policy->config, "increment: %zu of %zu optional regions, %.2f ms into the pause",
                 granted, old->optional - optional_done, MS(elapsed_ns));
    return granted;
}

/* Enters the phase `if_worth` if the candidates are worth a mixed pause, and PHASE_YOUNG if not. */
static void decide_on_mixed_pauses(struct policy *policy, uint32_t capacity_regions,
                                   enum policy_phase if_worth)
{
    const struct candidates *candidates = &policy->candidates;
    bool is_worth = candidates_repay_a_pause(candidates, &policy->config, capacity_regions);
    policy->phase = is_worth ? if_worth : PHASE_YOUNG;
    policy_trace(&policy->config,
                 "mixed pauses: %s, as %zu candidates would free %.0f MiB, %s 5%% of the heap",
                 is_worth ? "wanted" : "no more", candidates->count - candidates->next,
                 IN_MIB(candidates_reclaimable_bytes(candidates, &policy->config)),
                 is_worth ? "over" : "at most");
}

static void advance_phase(struct policy *policy, const struct heap_facts *before,
                          const struct pause_record *record)
{
    if (record->kind == PAUSE_CONCURRENT_START) {
        policy->phase = PHASE_MARKING;
        policy->mutator_ns_since_start = 0;
    } else if (policy->phase == PHASE_LAST_YOUNG) {
        policy->phase = PHASE_MIXED;
    } else if (policy->phase == PHASE_MIXED) {
        if (!isnan(policy->mutator_ns_since_start))
            ihop_add_marking_time(&policy->ihop, policy->mutator_ns_since_start);
        policy->mutator_ns_since_start = NAN;
        policy->candidates.next +=
            policy->choice.old.initial + record_or_zero(record, METRIC_OPTIONAL_REGIONS);
        decide_on_mixed_pauses(policy, before->capacity_regions, PHASE_MIXED);
    }
}

static void learn_old_allocation(struct policy *policy, const struct heap_facts *before,
                                 const struct pause_record *record)
{
    double region_bytes = policy->config.region_bytes;
    double regions = fdim(before->humongous_regions, policy->humongous_after_pause) +
                     (double)record_or_zero(record, METRIC_FAILED_REGIONS);
    ihop_add_allocation(&policy->ihop,
                        (double)record_or_zero(record, METRIC_PROMOTED_BYTES) +
                            regions * region_bytes,
                        policy->mutator_ns_since_pause, policy->young.unrestrained * region_bytes);
}

static void note_time(struct policy *policy, const struct pause_record *record, double end_ns)
{
    double length_ns = (double)record->values[METRIC_PAUSE_NS];
    if (record->kind != PAUSE_FULL)
        mmu_add_pause(&policy->mmu, end_ns - length_ns, end_ns);
    if (record->kind != PAUSE_REMARK && record->kind != PAUSE_CLEANUP) {
        analytics_add_pause_time(&policy->analytics, end_ns, length_ns);
        policy->mutator_ns_since_pause = 0;
    }
}

void policy_learn(struct policy *policy, const struct heap_facts *before,
                  const struct pause_record *record, const uint64_t age_bytes[MAX_AGE + 1],
                  double end_ns)
{
    double old_cards = 0, cards_before = policy->refinement_target;
    for (size_t i = 0;
         i < policy->choice.old.initial + record_or_zero(record, METRIC_OPTIONAL_REGIONS); i++)
        old_cards += policy->candidates.regions[policy->candidates.next + i].cards;
    old_cards += policy->choice.retained.cards;
    analytics_learn(&policy->analytics, before, old_cards, record, policy->mutator_ns_since_pause);
    if (record->kind != PAUSE_MIXED) /* most of what a mixed pause promotes was old already */
        learn_old_allocation(policy, before, record);
    memcpy(policy->age_bytes, age_bytes, sizeof policy->age_bytes);

    if (policy->config.two_card_tables)
        sweep_control_learn(&policy->sweeps, &policy->config, record);
    else
        policy->refinement_target = next_refinement_target(&policy->config, cards_before, record);
    if (policy->refinement_target != cards_before)
        policy_trace(&policy->config,
                     "refinement: leave %.0f cards, as %.0f took %s a tenth of the goal",
                     policy->refinement_target, before->pending_cards,
                     policy->refinement_target < cards_before ? "over" : "under");
    advance_phase(policy, before, record);
    note_time(policy, record, end_ns);
}

uint32_t policy_choose_expansion(struct policy *policy, uint32_t capacity_regions)
{
    double long_ratio = analytics_long_pause_ratio(&policy->analytics),
           short_ratio = analytics_short_pause_ratio(&policy->analytics);
    uint32_t regions = choose_expansion(&policy->heap_sizing, &policy->config, capacity_regions,
                                        short_ratio, long_ratio);
    if (regions > 0)
        policy_trace(&policy->config,
                     "heap: %u regions more than %u, as pauses take %.1f%% of the time (the last "
                     "%.1f%%) and may take %.1f%%",
                     regions, capacity_regions, 100 * long_ratio, 100 * short_ratio,
                     100 * pause_ratio_threshold(&policy->config, capacity_regions));
    return regions;
}

void policy_note_pause(struct policy *policy, const struct heap_facts *after,
                       const struct pause_record *record, double end_ns)
{
    double length_ns = (double)record->values[METRIC_PAUSE_NS];
    if (record->kind == PAUSE_REMARK) {
        sequence_add(&policy->analytics.remark_ns, length_ns);
    } else if (record->kind == PAUSE_CLEANUP) {
        sequence_add(&policy->analytics.cleanup_ns, length_ns);
        struct forecast forecast = {
            .analytics = &policy->analytics, .heap = after, .is_mixed = true};
        candidates_rank(&policy->candidates, &forecast);
        decide_on_mixed_pauses(policy, after->capacity_regions, PHASE_LAST_YOUNG);
    } else {
        policy->phase = PHASE_YOUNG;
        policy->candidates.next = policy->candidates.count = policy->retained.count = 0;
        memset(policy->age_bytes, 0, sizeof policy->age_bytes);
        sweep_control_restart(&policy->sweeps, 0, 0);
    }
    note_time(policy, record, end_ns);
}
