/* The old regions that marking found worth collecting, and how many each mixed pause takes. */
#pragma once

#include "policy/forecast.h"

struct candidates {
    struct old_region *regions; /* the best first; those before `next` are collected */
    size_t next;
    size_t count;
    size_t least_per_pause;
};

bool is_worth_collecting(const struct policy_config *config, double live_bytes);

/* Once `regions` and `count` are filled in. */
void candidates_rank(struct candidates *candidates, const struct forecast *forecast);

double candidates_reclaimable_bytes(const struct candidates *candidates,
                                    const struct policy_config *config);

/* False once what is left is no more than the heap may waste. */
bool candidates_repay_a_pause(const struct candidates *candidates,
                              const struct policy_config *config, uint32_t capacity_regions);

struct old_choice {
    size_t initial;
    size_t optional; /* after those */
    double initial_ns;
    const char *reason; /* for taking no more */
};

struct old_choice candidates_choose(const struct candidates *candidates,
                                    const struct forecast *forecast, double time_left_ns);

/* How many of these optional regions fit in the next increment. */
size_t candidates_grant(const struct old_region *optional, size_t count,
                        const struct forecast *forecast, double elapsed_ns);
