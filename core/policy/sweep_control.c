/* Predicting the dirty cards of the next pause, and the number that it can afford. */
#include "policy/sweep_control.h"

#include "platform/clock.h"
#include "policy/refinement.h"

#define CHECK_PERIOD_NS (53.0 * NS_PER_MS)

double sweep_control_dirty_cards(const struct sweep_control *control,
                                 const struct analytics *analytics, double ns)
{
    double rate = analytics_predict(analytics, &control->dirtying_rate);
    return fmax(control->dirty_cards + rate * (control->mutator_ns + ns), 0);
}

bool sweep_control_wants_round(struct sweep_control *control, const struct analytics *analytics,
                               double eden_regions_left)
{
    if (control->target == 0 || control->mutator_ns < control->next_check_ns)
        return false;
    control->next_check_ns = control->mutator_ns + CHECK_PERIOD_NS;
    double regions_per_ns = analytics_predict(analytics, &analytics->allocation_rate);
    double ns_left = regions_per_ns > 0 ? eden_regions_left / regions_per_ns : 0;
    double expected = sweep_control_dirty_cards(control, analytics, ns_left);
    if (expected <= control->target)
        return false;
    policy_trace(analytics->config,
                 "refinement: a round, as the next pause would find %.0f dirty cards, over %.0f",
                 expected, control->target);
    return true;
}

void sweep_control_note_swept(struct sweep_control *control, size_t dirty_cards,
                              size_t to_young_cards)
{
    control->dirty_cards -= (double)dirty_cards;
    control->to_young_cards += (double)to_young_cards;
}

void sweep_control_learn(struct sweep_control *control, const struct policy_config *config,
                         const struct pause_record *record)
{
    double pending = (double)record_or_zero(record, METRIC_PENDING_CARDS);
    if (control->mutator_ns > 0)
        sequence_add(&control->dirtying_rate,
                     fdim(pending, control->dirty_cards) / control->mutator_ns);

    double scanned = (double)record_or_zero(record, METRIC_SCANNED_CARDS);
    double scan_ns = (double)record_or_zero(record, METRIC_SCAN_HEAP_ROOTS_NS);
    if (pending > 0 && scan_ns > 0) {
        double affordable = REFINEMENT_GOAL_SHARE * config->goal_ns * scanned / scan_ns;
        double target = control->target > 0 ? (control->target + affordable) / 2 : affordable;
        control->target = fmax(floor(target), first_refinement_target(config));
    }
    sweep_control_restart(control, (double)record_or_zero(record, METRIC_MARKED_PENDING_CARDS),
                          (double)record_or_zero(record, METRIC_MARKED_TO_YOUNG_CARDS));
}

void sweep_control_restart(struct sweep_control *control, double dirty_cards, double to_young_cards)
{
    control->mutator_ns = control->next_check_ns = 0;
    control->dirty_cards = dirty_cards;
    control->to_young_cards = to_young_cards;
}
