/*
 * How much of a young region survives, by its place in the order of allocation. Age 0 is the region
 * that was allocated last before the pause, and whose objects had the least time to die.
 */
#pragma once

#include "policy/facts.h"
#include "policy/sequence.h"

struct survival {
    size_t ages; /* that have had a sample; older ones repeat the last */
    struct survival_age {
        struct sequence samples;
        double rate;
        double accumulated; /* the rates of ages 0 to this */
    } * by_age;
};

bool survival_init(struct survival *survival, size_t max_regions);
void survival_release(struct survival *survival);

/* `fills_older`: ages that this pause did not have take the sample of its oldest region. */
void survival_learn(struct survival *survival, const struct young_region *regions, size_t count,
                    bool fills_older, const struct policy_config *config);

double survival_rate(const struct survival *survival, size_t age);

/* The rates of the youngest `count` ages, added up: survivors, in regions. */
double survival_of_youngest(const struct survival *survival, size_t count);
