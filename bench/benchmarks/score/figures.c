#include "benchmarks/score/figures.h"

#include "analysis/pairs/mean_ratio.h"
#include "analysis/speed_up_bound.h"
#include "benchmarks/benchmarks.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "scenes/probes.h"
#include "stats/distributions.h"
#include "stats/ratio.h"

#include <inttypes.h>

/* Margins are factors, either way. One run cannot see drift that is slower than itself. */
#define LEAST_MARGIN 1.05
#define NOISY_MARGIN 1.15

/* Others disturb a run if they take more than this share of its CPUs' time. */
#define NOISY_SHARE 0.05

/* The set is too small for a machine if it cannot keep this share of the workers busy. */
#define LEAST_BUSY_SHARE 0.5

static struct cases cases_with(const struct result *result, const struct benchmark *benchmark,
                               uint64_t workers)
{
    struct cases cases = {0};
    FOR_EACH_VALUE (one_case, result->cases)
        if (one_case->benchmark == benchmark &&
            param_count(&one_case->params, &workers_parameter) == workers)
            APPEND(cases, one_case);
    return cases;
}

static double geometric_mean(const struct cases *cases, const struct metric *metric)
{
    double sum = 0;
    FOR_EACH_VALUE (one_case, *cases)
        sum += log(case_median(one_case, metric));
    return exp(sum / (double)cases->count);
}

/*
 * A host's speed drifts, so a whole run can be as far off as one round is. The margin is therefore
 * that of the prediction interval for a further round, which more rounds do not shrink away.
 */
static double repeat_margin(const struct numbers *rounds)
{
    double count = (double)rounds->count, mean = 0, variance = 0;
    FOR_EACH_VALUE (value, *rounds)
        mean += log(value) / count;
    FOR_EACH_VALUE (value, *rounds)
        variance += pow(log(value) - mean, 2) / (count - 1);
    double t = student_critical_value(DESCRIPTIVE_LEVEL, count - 1);
    return fmax(exp(t * sqrt(variance * (1 + 1 / count))), LEAST_MARGIN);
}

static struct estimate figure_of(const struct result *result, const struct benchmark *benchmark,
                                 uint64_t workers, const struct metric *metric)
{
    AUTO_FREE struct cases cases = cases_with(result, benchmark, workers);
    AUTO_FREE struct numbers rounds = round_means(&cases, metric);
    double value = geometric_mean(&cases, metric);
    if (rounds.count < 2)
        return without_interval(value);
    double margin = repeat_margin(&rounds);
    return (struct estimate){value, value / margin, value * margin, 1 - DESCRIPTIVE_LEVEL};
}

static void warn_of_noise(struct result *result, double share_of_others)
{
    const struct score_figures *figures = result->score->figures;
    double margin = fmax(figures->one_core.high / figures->one_core.value,
                         figures->whole_machine.high / figures->whole_machine.value);
    const char *signs = NULL;
    if (share_of_others > NOISY_SHARE)
        append_text(&signs, ", and ", "other work took %.0f%% of the CPUs' time",
                    100 * share_of_others);
    if (margin > NOISY_MARGIN)
        append_text(&signs, ", and ", "the rounds differ so much that a repeat may be %.0f%% off",
                    100 * (margin - 1));
    if (signs)
        warn(result, NULL, "noisy", "the host is noisy: %s", signs);
}

static void warn_if_too_small(struct result *result)
{
    uint64_t workers = result->score->workers;
    AUTO_FREE struct cases cases = cases_with(result, &programs_benchmark, workers);
    double bound = geometric_mean(&cases, &speed_up_bound_metric);
    if (bound < LEAST_BUSY_SHARE * (double)workers)
        warn(result, NULL, "small-set",
             "the set is too small to keep %" PRIu64 " CPUs busy: its serial work and longest "
             "chains allow a speed-up of %.0f at most, so whole_machine understates this machine",
             workers, bound);
}

void conclude_score(struct result *result, double share_of_others)
{
    uint64_t all = result->score->workers;
    result->score->figures = allocate_lasting(sizeof *result->score->figures);
    *result->score->figures = (struct score_figures){
        .one_core = figure_of(result, &programs_benchmark, 1, &gb_per_second_metric),
        .whole_machine = figure_of(result, &programs_benchmark, all, &gb_per_second_metric),
        .load_latency_ns = figure_of(result, &roofline_benchmark, 1, &load_latency_ns_metric),
        .bandwidth_gb_per_second =
            figure_of(result, &roofline_benchmark, all, &bare_gb_per_second_metric),
        .atomic_ns = figure_of(result, &roofline_benchmark, 1, &own_atomic_ns_metric),
    };
    warn_of_noise(result, share_of_others);
    warn_if_too_small(result);
}
