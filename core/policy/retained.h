/*
 * Retained regions (JDK-8140326). A region where evacuation failed is often almost empty. Rather
 * than wait for a marking cycle, it becomes a candidate at once, for any later pause.
 */
#pragma once

#include "policy/forecast.h"

struct retained_region {
    struct old_region old;
    bool is_pinned;
    unsigned skips; /* pauses that found it pinned */
};

struct retained {
    struct retained_region *regions;
    size_t count;
};

/* The running pause collects the first `taken` regions, and gives up on the last `dropped`. */
struct retained_choice {
    size_t taken;
    size_t dropped;
    double cards; /* in the remembered sets of those taken */
    double ns;    /* predicted for them */
};

/* Reorders the regions to match the choice. Their `cards` and `is_pinned` must be current. */
struct retained_choice retained_choose(struct retained *retained, const struct forecast *forecast,
                                       double time_left_ns);

/* Keeps only the regions that were neither taken nor dropped. */
void retained_remove_chosen(struct retained *retained, struct retained_choice choice);
