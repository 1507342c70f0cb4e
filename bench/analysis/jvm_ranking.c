#include "analysis/jvm_ranking.h"

#include "jvm/java.h"
#include "jvm/twin.h"
#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "model/summary.h"
#include "scenes/shape.h"
#include "trial/engine_parameters.h"
#include "trial/release.h"

/* If the two sides' copied bytes differ by more, they did different work. */
#define BYTES_TOLERANCE 0.02

DEFINE_METRIC(speed_over_jvm, "the pause of the JVM's best collector in the same layout, over ours",
              .unit = UNIT_RATIO);
DEFINE_METRIC(speed_over_compressed_jvm,
              "the pause of the JVM's best collector with compressed references, over ours",
              .unit = UNIT_RATIO);
DEFINE_METRIC(fastest_over_jvm, "speed_over_jvm, between the fastest samples", .unit = UNIT_RATIO);
DEFINE_METRIC(fastest_over_compressed_jvm, "the same, with the JVM in the compressed layout",
              .unit = UNIT_RATIO);
DEFINE_METRIC(time_over_real_g1, "the g1 engine's pause over the real G1's, in the same layout",
              .unit = UNIT_RATIO);
DEFINE_METRIC(real_g1_pause_ns, "beside the g1 engine: the real G1's pause");
DEFINE_METRIC(copied_over_kernel, "the JVM's copied bytes over our engines', in the same layout",
              .unit = UNIT_RATIO);

const struct parameter *const jvm_shared_parameters[] = {
    &shape_parameter, &live_parameter,        &placement_parameter,
    &pages_parameter, &region_size_parameter, &seed_parameter,
    &jdk_parameter,   &cores_parameter,       NULL};

/* Our engines are ranked against the JVM in their own layout, and in its usual one. */
static const struct ranking {
    bool is_against_compressed;
    const struct metric *of_medians;
    const struct metric *of_fastest;
} rankings[] = {
    {false, &speed_over_jvm_metric, &fastest_over_jvm_metric},
    {true, &speed_over_compressed_jvm_metric, &fastest_over_compressed_jvm_metric},
};

const char *case_layout_name(const struct bench_case *one_case)
{
    return choice_value(&layout_parameter, java_layout(&one_case->params)).text;
}

static bool is_ours(const struct bench_case *one_case)
{
    return has_param(&one_case->params, &engine_parameter);
}

static uint64_t workers_of(const struct bench_case *one_case)
{
    return param_count(&one_case->params, &workers_parameter);
}

static bool has_same_conditions(const struct bench_case *a, const struct bench_case *b)
{
    for (parameter_list shared = jvm_shared_parameters; *shared; shared++)
        if (!same_value(param_value(&a->params, *shared), param_value(&b->params, *shared)))
            return false;
    return true;
}

/*
 * The JVM's cases on the same graph, with no more workers. Of several JVMs, only those of the
 * release that --jdk names count, if there are any.
 */
static struct cases rivals_of(const struct bench_case *ours, const struct cases *cases,
                              enum layout_kind layout)
{
    struct cases of_release = {0}, others = {0};
    FOR_EACH_VALUE (theirs, *cases) {
        if (is_ours(theirs) || !has_same_conditions(ours, theirs) ||
            java_layout(&theirs->params) != layout || workers_of(theirs) > workers_of(ours))
            continue;
        if (texts_contain(&theirs->warnings, OTHER_RELEASE_WARNING))
            APPEND(others, theirs);
        else
            APPEND(of_release, theirs);
    }
    if (of_release.count == 0)
        return others;
    free(others.items);
    return of_release;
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
    enum layout_kind own = java_layout(&ours->params);
    AUTO_FREE struct cases rivals =
        rivals_of(ours, cases, ranking->is_against_compressed ? LAYOUT_COMPRESSED : own);
    const struct bench_case *best = NULL;
    double fastest = NAN;
    FOR_EACH_VALUE (theirs, rivals) {
        if (isnan(median_ns(theirs)))
            continue;
        if (!best || median_ns(theirs) < median_ns(best))
            best = theirs;
        fastest = fmin(fastest, fastest_ns(theirs));
    }
    if (!best)
        return;
    set_summary(ours, ranking->of_medians, paired_ratio(best, ours, PAUSE_METRIC(PAUSE_NS)));
    set_summary(ours, ranking->of_fastest, without_interval(fastest / fastest_ns(ours)));
    if (!ranking->is_against_compressed || own != LAYOUT_COMPRESSED) /* or it is there already */
        APPEND(ours->best_jvm, {case_layout_name(best), best->params});
}

/* For a case of the g1 engine, the real G1's with the same layout and workers; or NULL. */
static const struct bench_case *real_g1_for(const struct bench_case *ours,
                                            const struct cases *cases)
{
    const char *engine = param_text(&ours->params, &engine_parameter);
    AUTO_FREE struct cases rivals = rivals_of(ours, cases, java_layout(&ours->params));
    FOR_EACH_VALUE (theirs, rivals)
        if (same_text(engine, param_text(&theirs->params, &collector_parameter)) &&
            workers_of(theirs) == workers_of(ours))
            return theirs;
    return NULL;
}

static void rank_engine(struct bench_case *ours, const struct cases *cases)
{
    const struct metric *pause = PAUSE_METRIC(PAUSE_NS);
    ours->best_jvm.count = 0;
    for (size_t i = 0; i < COUNT_OF(rankings); i++)
        rank(ours, cases, &rankings[i]);
    const struct bench_case *real_g1 = real_g1_for(ours, cases);
    if (real_g1) {
        set_summary(ours, &time_over_real_g1_metric, paired_ratio(ours, real_g1, pause));
        set_summary(ours, &real_g1_pause_ns_metric, case_estimate(real_g1, pause));
    }
}

/* Any case of ours will do, as each was verified to keep exactly the shape's bytes. */
static void compare_bytes(struct bench_case *theirs, const struct cases *cases)
{
    const struct metric *copied = PAUSE_METRIC(COPIED_BYTES);
    FOR_EACH_VALUE (ours, *cases) {
        if (is_ours(ours) && has_same_conditions(ours, theirs) &&
            java_layout(&ours->params) == java_layout(&theirs->params)) {
            set_summary(theirs, &copied_over_kernel_metric,
                        without_interval(case_median(theirs, copied) / case_median(ours, copied)));
            return;
        }
    }
}

void rank_against_jvms(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases) {
        if (is_ours(one_case))
            rank_engine(one_case, cases);
        else
            compare_bytes(one_case, cases);
    }
}

void warn_if_bytes_differ(struct result *result, struct bench_case *one_case)
{
    double ratio = case_median(one_case, &copied_over_kernel_metric);
    /* Without a case of ours, only the wide bytes are known: they are --live. */
    if (isnan(ratio) && !is_ours(one_case) && java_layout(&one_case->params) == LAYOUT_WIDE)
        ratio = case_median(one_case, PAUSE_METRIC(COPIED_BYTES)) /
                param_number(&one_case->params, &live_parameter);
    if (fabs(ratio - 1) > BYTES_TOLERANCE)
        warn(result, one_case, "jvm-bytes-differ",
             "the JVM copied %.1f%% of our bytes (%s, %s), so the two sides did not do the same "
             "work; before JDK 15 its wide arrays have longer headers",
             100 * ratio, param_text(&one_case->params, &shape_parameter),
             case_layout_name(one_case));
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

/* For each shape, the ratio that lies furthest from 1 among the collectors and workers. */
static const char *describe_bytes(const struct group *layout)
{
    AUTO_RELEASE(groups_release) struct groups shapes = {0};
    FOR_EACH_VALUE (one_case, layout->cases)
        add_to_group(&shapes, or_empty(param_text(&one_case->params, &shape_parameter)), one_case);
    const char *list = NULL;
    FOR_EACH (shape, shapes) {
        struct spread ratios = spread_of(&shape->cases, &copied_over_kernel_metric);
        append_text(&list, ", ", "%s %.3f", shape->name,
                    1 - ratios.least > ratios.most - 1 ? ratios.least : ratios.most);
    }
    return format_text("The JVM's copied bytes over ours in the %s layout, at worst: %s.",
                       layout->name, list);
}

/* Its cases differ only in their shape. */
static void describe_engine(const struct group *engine, struct texts *findings)
{
    const struct cases *shapes = &engine->cases;
    bool is_compressed = java_layout(&shapes->items[0]->params) == LAYOUT_COMPRESSED;
    for (const struct ranking *ranking = rankings; ranking < rankings + COUNT_OF(rankings);
         ranking++) {
        struct spread medians = spread_of(shapes, ranking->of_medians);
        struct spread fastest = spread_of(shapes, ranking->of_fastest);
        if (isnan(medians.geometric_mean) || (ranking->is_against_compressed && is_compressed))
            continue;
        APPEND(*findings,
               format_text("%s: %.2f times as fast as HotSpot's best %s (least %.2f); fastest "
                           "against fastest %.2f (least %.2f).",
                           engine->name, medians.geometric_mean,
                           ranking->is_against_compressed ? "with its compressed references"
                                                          : "with equal object sizes",
                           medians.least, fastest.geometric_mean, fastest.least));
    }
    struct spread times = spread_of(shapes, &time_over_real_g1_metric);
    if (isnan(times.geometric_mean))
        return;
    const char *text =
        format_text("%s: takes %.2f to %.2f times as long as the real G1 with equal object sizes",
                    engine->name, times.least, times.most);
    if (shapes->count >= 3)
        append_text(&text, "; ", "the logarithms of the times correlate at %.3f",
                    log_correlation(shapes, PAUSE_METRIC(PAUSE_NS), &real_g1_pause_ns_metric));
    APPEND(*findings, format_text("%s.", text));
}

void add_ranking_findings(const struct cases *cases, struct texts *findings)
{
    struct params naming = {0}, varying = varying_parameters(cases);
    set_param(&naming, &engine_parameter, AUTO_VALUE);
    set_param(&naming, &workers_parameter, AUTO_VALUE);
    FOR_EACH (param, varying)
        set_param(&naming, param->parameter, AUTO_VALUE);
    DROP_PARAMS(&naming, &shape_parameter, &runtime_parameter, &layout_parameter);

    AUTO_RELEASE(groups_release) struct groups versions = {0};
    AUTO_RELEASE(groups_release) struct groups engines = {0};
    AUTO_RELEASE(groups_release) struct groups layouts = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        if (param_text(&one_case->params, &collector_parameter)) {
            const char *version = one_case->jvm ? one_case->jvm->version : NULL;
            add_to_group(&versions, version ? version : "of an unknown version", one_case);
            if (!isnan(case_median(one_case, &copied_over_kernel_metric)))
                add_to_group(&layouts, case_layout_name(one_case), one_case);
        } else {
            const char *name = describe_case(one_case, &naming, NULL);
            append_text(&name, ", ", "%s", case_layout_name(one_case));
            if (one_case->source)
                append_text(&name, ", ", "%s", one_case->source);
            add_to_group(&engines, name, one_case);
        }
    }

    FOR_EACH (version, versions)
        APPEND(*findings, describe_jvm(version));
    FOR_EACH (layout, layouts)
        APPEND(*findings, describe_bytes(layout));
    if (versions.count > 0 && engines.count > 0)
        APPEND(*findings, "HotSpot's best is each shape's fastest collector with at most as many "
                          "workers. Below are geometric means over the shapes.");
    FOR_EACH (engine, engines)
        describe_engine(engine, findings);
}
