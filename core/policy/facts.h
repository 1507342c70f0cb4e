/* All that the policy knows of the heap. Its caller counts; the policy only does arithmetic. */
#pragma once

#include "policy/cost_model.h"

/* Whose arithmetic to follow, where G1's releases differ. The cost model is chosen apart. */
enum policy_rules {
    RULES_JDK_14,
    /* Seeds give way to the first sample (JDK-8343189), eden is not priced one region too large
     * (JDK-8318713), and cards are charged once for merging and once for scanning. */
    RULES_JDK_25,
};

typedef void policy_tracer(void *context, const char *decision);

struct policy_config {
    const struct cost_model *model;
    enum policy_rules rules;
    double goal_ns;     /* MaxGCPauseMillis */
    double interval_ns; /* GCPauseIntervalMillis */
    double sigma;       /* G1ConfidencePercent / 100 */
    unsigned workers;
    unsigned max_tenuring;
    bool static_ihop;
    bool all_regions_initial; /* as before JEP 344 */
    size_t mixed_pauses;      /* the most that a cycle takes; 0: G1's default */
    double region_bytes;
    uint32_t max_regions;
    uint32_t initial_regions;
    uint32_t fixed_eden_regions; /* 0: sized for the goal */
    uint32_t fast_regions;       /* with split memory, all that young regions can be; or 0 */
    policy_tracer *tracer;       /* may be NULL */
    void *tracer_context;
};

/* Explains one decision, in one line. */
void policy_trace(const struct policy_config *config, const char *format, ...) PRINTF_LIKE(2, 3);

struct young_region {
    struct copy_work content; /* objects and slots are counted in eden only, as it is allocated */
    double survived_bytes;    /* known after the pause */
};

struct heap_facts {
    uint32_t capacity_regions; /* those with pages */
    uint32_t free_regions;     /* of those */
    uint32_t old_regions;
    uint32_t humongous_regions;
    uint32_t survivor_regions;
    uint32_t eden_regions;
    struct young_region *young; /* the survivors, then eden, in order of allocation */
    double pending_cards;       /* not yet refined */
    double young_cards;         /* in the young regions' remembered sets */
};

struct old_region {
    uint32_t index;
    double live_bytes;
    double cards;      /* in its remembered set */
    double efficiency; /* reclaimable bytes per predicted nanosecond */
};
