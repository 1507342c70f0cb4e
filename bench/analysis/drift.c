#include "analysis/drift.h"

#include "model/summary.h"

#include <stdlib.h>

/* Fewer forks than this, or a steadier machine, show no slope worth trusting. */
enum { FORKS_FOR_A_SLOPE = 20 };
#define LEAST_SPREAD 0.05

struct forks {
    double *values;
    double *references;
    size_t count;
};

static struct forks forks_of(const json_t *one_case, const char *metric)
{
    struct forks forks;
    size_t references;
    forks.values = fork_medians(one_case, metric, &forks.count);
    forks.references = fork_medians(one_case, "reference_ns", &references);
    if (references != forks.count)
        forks.count = 0;
    return forks;
}

/* From 0, for a case that the machine's mood does not reach, to 1. */
static double sensitivity(const struct forks sides[2], double direction)
{
    struct slope slope = {0};
    for (int side = 0; side < 2; side++)
        slope_add_group(&slope, sides[side].references, sides[side].values, sides[side].count);
    size_t count = sides[0].count + sides[1].count;
    if (count < FORKS_FOR_A_SLOPE || slope.squares < LEAST_SPREAD * LEAST_SPREAD * (double)count)
        return 0;
    return fmin(fmax(direction * slope.products / slope.squares, 0), 1);
}

static void correct(struct judgement *judgement, const struct forks sides[2], double direction,
                    double level)
{
    double shown = sensitivity(sides, direction);
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            sides[side].values[i] /= pow(sides[side].references[i], direction * shown);
    judgement->ratio =
        ratio_of_groups(sides[0].values, sides[0].count, sides[1].values, sides[1].count, level);
    judgement->drift = typical_value(sides[1].references, sides[1].count) /
                       typical_value(sides[0].references, sides[0].count);

    double unexplained = pow(judgement->drift, direction * (1 - shown));
    judgement->ratio.low /= fmax(unexplained, 1);
    judgement->ratio.high /= fmin(unexplained, 1);
}

void allow_for_drift(struct judgement *judgement, double direction, double level)
{
    struct forks sides[] = {forks_of(judgement->base, judgement->metric),
                            forks_of(judgement->changed, judgement->metric)};
    if (sides[0].count > 0 && sides[1].count > 0)
        correct(judgement, sides, direction, level);
    for (int side = 0; side < 2; side++) {
        free(sides[side].values);
        free(sides[side].references);
    }
}
