/* Collection set candidates: the old regions worth collecting, and how many a mixed pause takes. */
#pragma once

#include "policy/forecast.h"

struct candidates {
    struct old_region *regions; /* most efficient first; those before `next` have been collected */
    size_t next;
    size_t count;
    size_t least_per_pause;
};

bool is_worth_collecting(const struct policy_config *config, double live_bytes);

/* Sorts the candidates by efficiency. Fill in `regions` and `count` first. */
void candidates_rank(struct candidates *candidates, const struct forecast *forecast);

double candidates_reclaimable_bytes(const struct candidates *candidates,
                                    const struct policy_config *config);

/* True while the remaining candidates would free more than G1HeapWastePercent of the heap. */
bool candidates_repay_a_pause(const struct candidates *candidates,
                              const struct policy_config *config, uint32_t capacity_regions);

struct old_choice {
    size_t initial;
    size_t optional; /* the candidates that follow the initial ones */
    double initial_ns;
    const char *reason; /* why no more were taken */
};

struct old_choice candidates_choose(const struct candidates *candidates,
                                    const struct forecast *forecast, double time_left_ns);

/* How many of these optional regions fit in the next increment. */
size_t candidates_grant(const struct old_region *optional, size_t count,
                        const struct forecast *forecast, double elapsed_ns);
