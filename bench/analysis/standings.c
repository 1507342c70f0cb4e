#include "analysis/standings.h"

#include "model/benchmark.h"
#include "model/summary.h"
#include "render/figures/figure.h"

#include <stdlib.h>

static const struct layout {
    const char *references;
    const char *phrase;
    const char *median_key;
    const char *fastest_key;
} layouts[] = {
    {"wide", "with equal object sizes", "speed_over_jvm", "fastest_over_jvm"},
    {"compressed", "with its compressed references", "speed_over_compressed_jvm",
     "fastest_over_compressed_jvm"},
};

static bool is_rival(const json_t *ours, const json_t *theirs, const char *references)
{
    static const char *const shared[] = {"shape", "live",        "placement",
                                         "pages", "region_size", "seed"};
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (!json_equal(json_object_get(params_of(ours), shared[i]),
                        json_object_get(params_of(theirs), shared[i])))
            return false;
    return same_text(get_text(params_of(theirs), "references"), references) &&
           get_count(params_of(theirs), "workers") <= get_count(params_of(ours), "workers");
}

static double median_ns(const json_t *one_case)
{
    return case_estimate(one_case, "pause_ns").median;
}

static double fastest_ns(const json_t *one_case)
{
    double fastest = NAN;
    for (size_t i = 0; i < json_array_size(samples_of(one_case)); i++)
        fastest = fmin(fastest, get_number(json_array_get(samples_of(one_case), i), "pause_ns"));
    return fastest;
}

static void rank(json_t *ours, const json_t *cases, const struct layout *layout)
{
    const json_t *best = NULL, *theirs;
    double fastest = NAN;
    size_t i;
    json_array_foreach (cases, i, theirs) {
        if (!is_rival(ours, theirs, layout->references) || isnan(median_ns(theirs)))
            continue;
        best = best && median_ns(best) <= median_ns(theirs) ? best : theirs;
        fastest = fmin(fastest, fastest_ns(theirs));
    }
    if (!best)
        return;
    set_summary(ours, layout->median_key, paired_ratio(best, ours, "pause_ns"));
    set_summary(ours, layout->fastest_key,
                (struct estimate){fastest / fastest_ns(ours), NAN, NAN, NAN});
    json_object_set(object_member(ours, "best_jvm"), layout->references, params_of(best));
}

/* The real G1 with the same layout and workers, for a case of the g1 engine; or NULL. */
static const json_t *original_of(const json_t *ours, const json_t *cases)
{
    const json_t *theirs;
    size_t i;
    json_array_foreach (cases, i, theirs)
        if (same_text(get_text(params_of(ours), "engine"),
                      get_text(params_of(theirs), "collector")) &&
            is_rival(ours, theirs, "wide") &&
            get_count(params_of(theirs), "workers") == get_count(params_of(ours), "workers"))
            return theirs;
    return NULL;
}

void rank_against_jvms(json_t *cases)
{
    json_t *ours;
    size_t i;
    json_array_foreach (cases, i, ours) {
        if (!get_text(params_of(ours), "engine"))
            continue;
        for (size_t layout = 0; layout < COUNT_OF(layouts); layout++)
            rank(ours, cases, &layouts[layout]);
        const json_t *original = original_of(ours, cases);
        if (original) {
            set_summary(ours, "time_over_real_g1", paired_ratio(ours, original, "pause_ns"));
            set_summary(ours, "real_g1_pause_ns", case_estimate(original, "pause_ns"));
        }
    }
}

struct spread {
    double geometric_mean; /* NaN unless every case has the value */
    double least;
    double most;
};

static struct spread spread_of(const json_t *group, const char *key)
{
    struct spread spread = {0, INFINITY, 0};
    double count = (double)json_array_size(group), logarithms = 0;
    for (size_t i = 0; i < json_array_size(group); i++) {
        double value = case_estimate(json_array_get(group, i), key).median;
        logarithms += log(value);
        spread = (struct spread){exp(logarithms / count), fmin(spread.least, value),
                                 fmax(spread.most, value)};
    }
    return spread;
}

/* Pearson's, between the logarithms of two metrics. */
static double log_correlation(const json_t *group, const char *x_key, const char *y_key)
{
    double x_mean = spread_of(group, x_key).geometric_mean,
           y_mean = spread_of(group, y_key).geometric_mean;
    double xy = 0, xx = 0, yy = 0;
    for (size_t i = 0; i < json_array_size(group); i++) {
        double x = log(case_estimate(json_array_get(group, i), x_key).median / x_mean);
        double y = log(case_estimate(json_array_get(group, i), y_key).median / y_mean);
        xy += x * y;
        xx += x * x;
        yy += y * y;
    }
    return xy / sqrt(xx * yy);
}

static void describe_group(const json_t *group, const char *name, json_t *findings)
{
    size_t shapes = json_array_size(group);
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        struct spread medians = spread_of(group, layout->median_key),
                      fastest = spread_of(group, layout->fastest_key);
        if (!isnan(medians.geometric_mean))
            json_array_append_new(
                findings, json_sprintf("%s: %.2f times as fast as HotSpot's best %s (least %.2f); "
                                       "fastest against fastest %.2f (least %.2f).",
                                       name, medians.geometric_mean, layout->phrase, medians.least,
                                       fastest.geometric_mean, fastest.least));
    }
    struct spread times = spread_of(group, "time_over_real_g1");
    if (shapes >= 3 && !isnan(times.geometric_mean))
        json_array_append_new(
            findings, json_sprintf("%s: takes %.2f to %.2f times as long as the real G1 with equal "
                                   "object sizes; the logarithms of the times correlate at %.3f.",
                                   name, times.least, times.most,
                                   log_correlation(group, "pause_ns", "real_g1_pause_ns")));
}

void add_standings(const json_t *cases, json_t *findings)
{
    json_t *groups = json_object(), *keys = json_pack("{sb sb}", "engine", true, "workers", true),
           *one_case, *group;
    json_t *varying = varying_parameters(cases), *versions = json_object();
    json_object_update(keys, varying);
    size_t i;
    json_array_foreach (cases, i, one_case) {
        char *name = describe_case(one_case, keys, "shape", "runtime");
        const char *source = get_text(one_case, "source"),
                   *version = get_text(json_object_get(one_case, "jvm"), "version");
        if (source)
            append_text(&name, ", ", "%s", source);
        if (get_text(params_of(one_case), "collector"))
            json_object_set(object_member(versions, version ? version : "of an unknown version"),
                            get_text(params_of(one_case), "collector"), json_true());
        else
            json_array_append(array_member(groups, name), one_case);
        free(name);
    }

    const char *name;
    json_object_foreach (versions, name, group) {
        char *collectors = NULL;
        const char *collector;
        json_object_foreach (group, collector, one_case)
            append_text(&collectors, ", ", "%s", collector);
        json_array_append_new(
            findings, json_sprintf("HotSpot is %s, with these collectors: %s.", name, collectors));
        free(collectors);
    }
    if (json_object_size(versions) > 0 && json_object_size(groups) > 0)
        json_array_append_new(
            findings, json_string("Its best is each shape's fastest collector with at most as many "
                                  "workers. Below are geometric means over the shapes."));
    json_object_foreach (groups, name, group)
        describe_group(group, name, findings);
    json_decref(groups);
    json_decref(keys);
    json_decref(varying);
    json_decref(versions);
}
