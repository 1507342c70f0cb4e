#include "analysis/drift.h"

#include "model/summary.h"
#include "stats/ratio.h"
#include "trial/counter_metrics.h"

/* Regressing the metric on the reference loop's time needs this many forks, and this much spread
 * in that time. */
enum { FORKS_FOR_A_SLOPE = 20 };
#define LEAST_SPREAD 0.05

/* One side's medians, fork by fork: of the gated metric, and of the reference loop's time. */
struct forks {
    struct numbers values;
    struct numbers references;
};

static struct forks forks_of(const struct bench_case *one_case, const struct metric *metric)
{
    return (struct forks){fork_medians(one_case, metric),
                          fork_medians(one_case, &reference_ns_metric)};
}

static void forks_release(struct forks *forks)
{
    free(forks->values.items);
    free(forks->references.items);
}

static bool all_have_a_reference(const struct forks *forks)
{
    return forks->values.count > 0 && forks->values.count == forks->references.count;
}

/* From 0, for a case that the host's speed does not affect, to 1, for one that follows it fully. */
static double sensitivity(const struct forks *base, const struct forks *changed, double direction)
{
    struct slope slope = {0};
    slope_add_group(&slope, &base->references, &base->values);
    slope_add_group(&slope, &changed->references, &changed->values);
    size_t count = base->values.count + changed->values.count;
    if (count < FORKS_FOR_A_SLOPE || slope.squares < LEAST_SPREAD * LEAST_SPREAD * (double)count)
        return 0;
    return fmin(fmax(direction * slope.products / slope.squares, 0), 1);
}

static void divide_by_reference(struct forks *forks, double exponent)
{
    for (size_t i = 0; i < forks->values.count; i++)
        forks->values.items[i] /= pow(forks->references.items[i], exponent);
}

void allow_for_drift(struct judgement *judgement, struct bench_case *const sides[SIDES],
                     double direction, double level)
{
    const struct metric *metric = judgement->metric;
    AUTO_RELEASE(forks_release) struct forks base = forks_of(sides[SIDE_BASE], metric);
    AUTO_RELEASE(forks_release) struct forks changed = forks_of(sides[SIDE_NEW], metric);
    if (!all_have_a_reference(&base) || !all_have_a_reference(&changed))
        return;
    double shown = sensitivity(&base, &changed, direction);
    divide_by_reference(&base, direction * shown);
    divide_by_reference(&changed, direction * shown);
    judgement->ratio = ratio_of_groups(&changed.values, &base.values, level);
    judgement->drift = ratio_of_groups(&changed.references, &base.references, level).value;

    double unexplained = pow(judgement->drift, direction * (1 - shown));
    judgement->ratio.low /= fmax(unexplained, 1);
    judgement->ratio.high /= fmin(unexplained, 1);
}
