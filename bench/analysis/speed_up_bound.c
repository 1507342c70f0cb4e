#include "analysis/speed_up_bound.h"

#include "model/common_parameters.h"
#include "model/summary.h"

DEFINE_METRIC(speed_up_bound, "the most that speed_up could be; a bound, not a measurement",
              .unit = UNIT_RATIO);
DEFINE_METRIC(speed_up_bound_at_256,
              "the most that 256 workers could speed up a case with one worker",
              .unit = UNIT_RATIO);

static double bound_at(const struct speed_up_bound *bound, double workers)
{
    double shared_ns = (bound->pause_ns - bound->serial_ns) / workers;
    return bound->pause_ns / (bound->serial_ns + fmax(shared_ns, bound->chain_ns));
}

static void add_point(struct speed_up_bound *bound, unsigned workers)
{
    APPEND(bound->by_workers, {workers, bound_at(bound, workers)});
}

/* Powers of two, and halfway between them, so that a line through the points keeps to the bend. */
static void tabulate(struct speed_up_bound *bound)
{
    for (unsigned workers = 1; workers <= MOST_BOUNDED_WORKERS; workers *= 2) {
        if (workers >= 4)
            add_point(bound, workers / 4 * 3);
        add_point(bound, workers);
    }
}

/* NULL unless the case has one worker and every input. */
static struct speed_up_bound *start_bound(const struct bench_case *one_case)
{
    if (!one_case->young_work || param_count(&one_case->params, &workers_parameter) != 1)
        return NULL;
    struct speed_up_bound bound = {
        .pause_ns = case_median(one_case, PAUSE_METRIC(PAUSE_NS)),
        .serial_ns = case_median(one_case, PAUSE_METRIC(SERIAL_NS)),
        .chain_ns =
            chain_share(one_case->young_work) * case_median(one_case, PAUSE_METRIC(OBJECT_COPY_NS)),
    };
    if (isnan(bound.pause_ns + bound.serial_ns + bound.chain_ns))
        return NULL;
    /* The medians of the parts can add up to more than the median of the whole. */
    bound.chain_ns = fmin(bound.chain_ns, bound.pause_ns - bound.serial_ns);
    return memcpy(allocate_lasting(sizeof bound), &bound, sizeof bound);
}

static struct speed_up_bound *bound_of_curve(const struct case_index *bounded,
                                             const struct bench_case *one_case)
{
    const struct bench_case *first = find_case(bounded, one_case);
    return first ? first->speed_up_bound : NULL;
}

void bound_speed_ups(const struct cases *cases)
{
    AUTO_FREE struct cases bounded = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        one_case->speed_up_bound = start_bound(one_case);
        if (one_case->speed_up_bound)
            APPEND(bounded, one_case);
    }
    AUTO_INDEX struct case_index index = index_cases(&bounded, PARAMETERS(&workers_parameter));

    /* A step that one worker leaves to the coordinator may be shared among more, so take the least.
     */
    FOR_EACH_VALUE (one_case, *cases) {
        struct speed_up_bound *bound = bound_of_curve(&index, one_case);
        if (bound)
            bound->serial_ns =
                fmin(bound->serial_ns, case_median(one_case, PAUSE_METRIC(SERIAL_NS)));
    }
    FOR_EACH_VALUE (one_case, *cases) {
        const struct speed_up_bound *bound = bound_of_curve(&index, one_case);
        double workers = (double)param_count(&one_case->params, &workers_parameter);
        if (bound)
            set_summary(one_case, &speed_up_bound_metric,
                        without_interval(bound_at(bound, workers)));
    }
    FOR_EACH_VALUE (one_case, bounded) {
        tabulate(one_case->speed_up_bound);
        set_summary(one_case, &speed_up_bound_at_256_metric,
                    without_interval(bound_at(one_case->speed_up_bound, MOST_BOUNDED_WORKERS)));
    }
}

void add_bound_findings(const struct cases *cases, struct texts *findings)
{
    FOR_EACH_VALUE (one_case, *cases) {
        if (one_case->speed_up_bound) {
            APPEND(*findings, "The bound is not measured: it is the most that 256 workers could "
                              "speed that pause up, given its serial time and its longest chain.");
            return;
        }
    }
}
