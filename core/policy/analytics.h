/*
 * The costs and rates learnt from past pauses, like G1's G1Analytics. It makes no decision:
 * forecast.h turns these into a predicted pause time.
 */
#pragma once

#include "policy/survival.h"

enum { RATIO_WINDOW = 10 };

/* Mixed pauses use the young pauses' sequence until they have enough samples of their own. */
struct split_sequence {
    struct sequence young;
    struct sequence mixed;
};

struct analytics {
    const struct policy_config *config;

    struct sequence allocation_rate; /* eden regions per nanosecond */
    struct sequence pending_cards;
    struct sequence young_cards;
    struct sequence young_cards_excess; /* by how much they exceeded their prediction */
    struct split_sequence
        scanned_share; /* the share of remembered cards that were not duplicates */
    struct split_sequence merge_ns_per_card;
    struct split_sequence scan_ns_per_card;
    struct sequence ns_per_young_region;
    struct sequence ns_per_old_region;
    struct sequence constant_ns;
    struct sequence remark_ns;
    struct sequence cleanup_ns;
    struct survival eden;
    struct survival survivors;

    void *copy_cost; /* the model's state */
    void *marking_copy_cost;
    uint64_t copy_samples;
    uint64_t marking_copy_samples;
    bool has_card_cost;
    struct copy_work per_copied_byte; /* estimated objects and slots per byte, in the last pause */
    struct copy_work newest_region;   /* the contents of that pause's last full eden region */

    struct pause_time {
        double end_ns;
        double length_ns;
    } recent[RATIO_WINDOW + 1]; /* newest first; the extra one gives the window's start */
    size_t recent_count;
};

/* Starts from G1's seed values for this number of workers. False when out of memory. */
bool analytics_init(struct analytics *analytics, const struct policy_config *config);
void analytics_release(struct analytics *analytics);

/* Learns from one evacuation. `before` is the heap at its start, with `survived_bytes` added. */
void analytics_learn(struct analytics *analytics, const struct heap_facts *before, double old_cards,
                     const struct pause_record *record, double mutator_ns);

void analytics_add_pause_time(struct analytics *analytics, double end_ns, double length_ns);

/* The share of time spent in pauses: over the last ten, and if all ten had been like the last. */
double analytics_long_pause_ratio(const struct analytics *analytics);
double analytics_short_pause_ratio(const struct analytics *analytics);

double analytics_predict(const struct analytics *analytics, const struct sequence *sequence);
double analytics_predict_split(const struct analytics *analytics,
                               const struct split_sequence *sequence, bool is_mixed);
double analytics_young_cards(const struct analytics *analytics);
double analytics_scanned_share(const struct analytics *analytics, bool is_mixed);
double analytics_scan_ns_per_card(const struct analytics *analytics, bool is_mixed);
double analytics_copy_ns(const struct analytics *analytics, struct copy_work work, bool is_marking);
