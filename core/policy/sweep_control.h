/*
 * With two card tables (JEP 522): when to start a round of refinement. The barrier counts nothing,
 * so the number of dirty cards is predicted from the rate at which they were dirtied before.
 */
#pragma once

#include "policy/analytics.h"

/* A zeroed struct starts no round until it has learnt from a pause. */
struct sweep_control {
    double target;                 /* the dirty cards that a pause may be left with */
    struct sequence dirtying_rate; /* cards per nanosecond of mutator time */
    /* Since the last evacuation, and counting the cards that it marked. */
    double mutator_ns;
    double next_check_ns;
    double dirty_cards;    /* less those swept, so it may be negative; without the mutator's */
    double to_young_cards; /* which every pause scans, as refinement cannot get rid of them */
};

/* The dirty cards that there will be after `ns` more of mutator time, if none is swept. */
double sweep_control_dirty_cards(const struct sweep_control *control,
                                 const struct analytics *analytics, double ns);

/* True if a round should start now, with this many eden regions to go until the next pause. */
bool sweep_control_wants_round(struct sweep_control *control, const struct analytics *analytics,
                               double eden_regions_left);

void sweep_control_note_swept(struct sweep_control *control, size_t dirty_cards,
                              size_t to_young_cards);

/* After an evacuation: learns the rate, and sets the target. */
void sweep_control_learn(struct sweep_control *control, const struct policy_config *config,
                         const struct pause_record *record);

/* After any pause that leaves these many cards marked. */
void sweep_control_restart(struct sweep_control *control, double dirty_cards,
                           double to_young_cards);
