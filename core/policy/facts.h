/*
 * The policy's inputs: its configuration, and counts that describe the heap. The policy never reads
 * the heap itself.
 */
#pragma once

#include "policy/cost_model.h"

/*
 * Which release's policy to follow, where they differ. Each keeps the changes of those before it.
 * The cost model is a separate choice.
 */
enum policy_rules {
    RULES_JDK_14,
    /* A mixed pause does not stop taking regions once little is left to free (JDK-8252658). */
    RULES_JDK_17,
    /* Every card is charged once for merging and once for scanning. */
    RULES_JDK_21,
    /* The first sample replaces the seed of the cost per byte, the cost per card and the scan ratio
     * (JDK-8343189), and eden's forecast has no extra region (JDK-8318713). */
    RULES_JDK_25,
};

typedef void policy_tracer(void *context, const char *decision);

struct policy_config {
    const struct cost_model *model;
    enum policy_rules rules;
    double goal_ns;     /* MaxGCPauseMillis */
    double interval_ns; /* GCPauseIntervalMillis */
    double sigma;       /* the safety margin, in deviations */
    unsigned workers;
    unsigned max_tenuring;
    bool static_ihop;
    bool two_card_tables;
    bool all_regions_initial; /* as before JEP 344 */
    size_t mixed_pauses;      /* G1MixedGCCountTarget; 0 for its default */
    double region_bytes;
    uint32_t max_regions;
    uint32_t initial_regions;
    uint32_t fixed_eden_regions; /* 0 to size eden for the pause goal */
    uint32_t fast_regions;       /* with split memory, the regions of the young partition; else 0 */
    policy_tracer *tracer;       /* may be NULL */
    void *tracer_context;
};

/* Passes one line that explains a decision to the tracer, if there is one. */
void policy_trace(const struct policy_config *config, const char *format, ...) PRINTF_LIKE(2, 3);

struct young_region {
    struct copy_work content; /* objects and slots are counted in eden only, as it is allocated */
    double survived_bytes;    /* known after the pause */
};

struct heap_facts {
    uint32_t capacity_regions; /* committed regions */
    uint32_t free_regions;     /* committed and free */
    uint32_t old_regions;
    uint32_t humongous_regions;
    uint32_t survivor_regions;
    uint32_t eden_regions;
    struct young_region *young; /* the survivors, then eden, in order of allocation */
    double pending_cards;       /* not yet refined; with two tables, also those to young objects */
    double young_cards;         /* in the young regions' remembered sets */
};

struct old_region {
    uint32_t index;
    double live_bytes;
    double cards;      /* in its remembered set */
    double efficiency; /* reclaimable bytes per predicted nanosecond */
};
