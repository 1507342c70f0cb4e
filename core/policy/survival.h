/*
 * Survival rates of young regions by age, like G1's G1SurvRateGroup. A region's age is its place in
 * allocation order: age 0 was allocated last before the pause, so its objects had the least time to
 * die.
 */
#pragma once

#include "policy/facts.h"
#include "policy/sequence.h"

struct survival {
    size_t ages; /* ages with a sample; older ages use the last one's rate */
    struct survival_age {
        struct sequence samples;
        double rate;
        double accumulated; /* the sum of the rates from age 0 to this one */
    } * by_age;
};

bool survival_init(struct survival *survival, size_t max_regions);
void survival_release(struct survival *survival);

/* Adds one pause's samples. With `fills_older`, ages beyond its oldest region get that one's. */
void survival_learn(struct survival *survival, const struct young_region *regions, size_t count,
                    bool fills_older, const struct policy_config *config);

double survival_rate(const struct survival *survival, size_t age);

/* The sum of the youngest `count` ages' rates: the predicted survivors, in regions. */
double survival_of_youngest(const struct survival *survival, size_t count);
