#include "analysis/jvm_ranking.h"

#include "jvm/twin.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "scenes/shape.h"
#include "trial/engine_parameters.h"

DEFINE_METRIC(speed_over_jvm, "over the JVM's best collector, with equal object sizes",
              .unit = UNIT_RATIO);
DEFINE_METRIC(speed_over_compressed_jvm, "the same, with its compressed references",
              .unit = UNIT_RATIO);
DEFINE_METRIC(fastest_over_jvm, "speed_over_jvm, between the fastest samples", .unit = UNIT_RATIO);
DEFINE_METRIC(fastest_over_compressed_jvm, "the same, with compressed references",
              .unit = UNIT_RATIO);
DEFINE_METRIC(time_over_real_g1, "the g1 engine's pause over the real G1's", .unit = UNIT_RATIO);
DEFINE_METRIC(real_g1_pause_ns, "beside the g1 engine: the real G1's pause");

/* Our engines are ranked once against each kind of the JVM's references. */
static const struct ranking {
    enum references references;
    const char *phrase;
    const struct metric *of_medians;
    const struct metric *of_fastest;
} rankings[] = {
    {REFERENCES_WIDE, "with equal object sizes", &speed_over_jvm_metric, &fastest_over_jvm_metric},
    {REFERENCES_COMPRESSED, "with its compressed references", &speed_over_compressed_jvm_metric,
     &fastest_over_compressed_jvm_metric},
};

static uint64_t workers_of(const struct bench_case *one_case)
{
    return param_count(&one_case->params, &workers_parameter);
}

/* Whether `theirs` is a JVM's case on the same graph, with no more workers. */
static bool is_comparable(const struct bench_case *ours, const struct bench_case *theirs,
                          enum references references)
{
    parameter_list shared = PARAMETERS(&shape_parameter, &live_parameter, &placement_parameter,
                                       &pages_parameter, &region_size_parameter, &seed_parameter);
    for (; *shared; shared++)
        if (!same_value(param_value(&ours->params, *shared), param_value(&theirs->params, *shared)))
            return false;
    return param_choice(&theirs->params, &references_parameter) == references &&
           workers_of(theirs) <= workers_of(ours);
}

static double median_ns(const struct bench_case *one_case)
{
    return case_median(one_case, PAUSE_METRIC(PAUSE_NS));
}

static double fastest_ns(const struct bench_case *one_case)
{
    double fastest = NAN;
    FOR_EACH (sample, one_case->samples)
        fastest = fmin(fastest, sample_value(sample, PAUSE_METRIC(PAUSE_NS)));
    return fastest;
}

static void rank(struct bench_case *ours, const struct cases *cases, const struct ranking *ranking)
{
    const struct bench_case *best = NULL;
    double fastest = NAN;
    FOR_EACH_VALUE (theirs, *cases) {
        if (!is_comparable(ours, theirs, ranking->references) || isnan(median_ns(theirs)))
            continue;
        if (!best || median_ns(theirs) < median_ns(best))
            best = theirs;
        fastest = fmin(fastest, fastest_ns(theirs));
    }
    if (!best)
        return;
    set_summary(ours, ranking->of_medians, paired_ratio(best, ours, PAUSE_METRIC(PAUSE_NS)));
    set_summary(ours, ranking->of_fastest, without_interval(fastest / fastest_ns(ours)));
    APPEND(ours->best_jvm, {param_text(&best->params, &references_parameter), best->params});
}

/* For a case of the g1 engine, the real G1's with the same layout and workers; or NULL. */
static const struct bench_case *real_g1_for(const struct bench_case *ours,
                                            const struct cases *cases)
{
    const char *engine = param_text(&ours->params, &engine_parameter);
    FOR_EACH_VALUE (theirs, *cases)
        if (same_text(engine, param_text(&theirs->params, &collector_parameter)) &&
            is_comparable(ours, theirs, REFERENCES_WIDE) && workers_of(theirs) == workers_of(ours))
            return theirs;
    return NULL;
}

void rank_against_jvms(const struct cases *cases)
{
    const struct metric *pause = PAUSE_METRIC(PAUSE_NS);
    FOR_EACH_VALUE (ours, *cases) {
        if (!has_param(&ours->params, &engine_parameter))
            continue;
        ours->best_jvm.count = 0;
        for (size_t i = 0; i < COUNT_OF(rankings); i++)
            rank(ours, cases, &rankings[i]);
        const struct bench_case *real_g1 = real_g1_for(ours, cases);
        if (real_g1) {
            set_summary(ours, &time_over_real_g1_metric, paired_ratio(ours, real_g1, pause));
            set_summary(ours, &real_g1_pause_ns_metric, case_estimate(real_g1, pause));
        }
    }
}

struct spread {
    double geometric_mean; /* NaN unless every case has the metric */
    double least;
    double most;
};

static struct spread spread_of(const struct cases *group, const struct metric *metric)
{
    double logarithms = 0, least = INFINITY, most = 0;
    FOR_EACH_VALUE (one_case, *group) {
        double value = case_median(one_case, metric);
        logarithms += log(value);
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return (struct spread){exp(logarithms / (double)group->count), least, most};
}

/* Pearson's, between the logarithms of two metrics. */
static double log_correlation(const struct cases *group, const struct metric *x_metric,
                              const struct metric *y_metric)
{
    double x_mean = spread_of(group, x_metric).geometric_mean;
    double y_mean = spread_of(group, y_metric).geometric_mean;
    double xy = 0, xx = 0, yy = 0;
    FOR_EACH_VALUE (one_case, *group) {
        double x = log(case_median(one_case, x_metric) / x_mean);
        double y = log(case_median(one_case, y_metric) / y_mean);
        xy += x * y;
        xx += x * x;
        yy += y * y;
    }
    return xy / sqrt(xx * yy);
}

/* Cases that share a name. */
struct group {
    const char *name;
    struct cases cases;
};

struct groups {
    VECTOR_MEMBERS(struct group);
    struct text_numbering names;
};

static void add_to_group(struct groups *groups, const char *name, struct bench_case *one_case)
{
    size_t number = text_number(&groups->names, name);
    if (number == groups->count)
        APPEND(*groups, {.name = name});
    APPEND(groups->items[number].cases, one_case);
}

static void groups_release(struct groups *groups)
{
    FOR_EACH (group, *groups)
        free(group->cases.items);
    free(groups->items);
    text_numbering_release(&groups->names);
}

static const char *describe_jvm(const struct group *version)
{
    AUTO_FREE struct texts collectors = {0};
    FOR_EACH_VALUE (one_case, version->cases)
        texts_include(&collectors, param_text(&one_case->params, &collector_parameter));
    return format_text("HotSpot is %s, with these collectors: %s.", version->name,
                       join_texts(&collectors, ", "));
}

/* Its cases differ only in their shape. */
static void describe_engine(const struct group *engine, struct texts *findings)
{
    const struct cases *shapes = &engine->cases;
    for (size_t i = 0; i < COUNT_OF(rankings); i++) {
        struct spread medians = spread_of(shapes, rankings[i].of_medians);
        struct spread fastest = spread_of(shapes, rankings[i].of_fastest);
        if (!isnan(medians.geometric_mean))
            APPEND(*findings, format_text("%s: %.2f times as fast as HotSpot's best %s (least "
                                          "%.2f); fastest against fastest %.2f (least %.2f).",
                                          engine->name, medians.geometric_mean, rankings[i].phrase,
                                          medians.least, fastest.geometric_mean, fastest.least));
    }
    struct spread times = spread_of(shapes, &time_over_real_g1_metric);
    if (shapes->count < 3 || isnan(times.geometric_mean))
        return;
    double correlation = log_correlation(shapes, PAUSE_METRIC(PAUSE_NS), &real_g1_pause_ns_metric);
    APPEND(*findings, format_text("%s: takes %.2f to %.2f times as long as the real G1 with equal "
                                  "object sizes; the logarithms of the times correlate at %.3f.",
                                  engine->name, times.least, times.most, correlation));
}

void add_ranking_findings(const struct cases *cases, struct texts *findings)
{
    struct params naming = {0}, varying = varying_parameters(cases);
    set_param(&naming, &engine_parameter, AUTO_VALUE);
    set_param(&naming, &workers_parameter, AUTO_VALUE);
    FOR_EACH (param, varying)
        set_param(&naming, param->parameter, AUTO_VALUE);
    DROP_PARAMS(&naming, &shape_parameter, &runtime_parameter);

    AUTO_RELEASE(groups_release) struct groups versions = {0};
    AUTO_RELEASE(groups_release) struct groups engines = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        if (param_text(&one_case->params, &collector_parameter)) {
            const char *version = one_case->jvm ? one_case->jvm->version : NULL;
            add_to_group(&versions, version ? version : "of an unknown version", one_case);
        } else {
            const char *name = describe_case(one_case, &naming, NULL);
            if (one_case->source)
                append_text(&name, ", ", "%s", one_case->source);
            add_to_group(&engines, name, one_case);
        }
    }

    FOR_EACH (version, versions)
        APPEND(*findings, describe_jvm(version));
    if (versions.count > 0 && engines.count > 0)
        APPEND(*findings, "Its best is each shape's fastest collector with at most as many "
                          "workers. Below are geometric means over the shapes.");
    FOR_EACH (engine, engines)
        describe_engine(engine, findings);
}
