#include "analysis/trend/shifts.h"

#include "analysis/counted/moved_functions.h"
#include "analysis/trend/series.h"
#include "analysis/verdict.h"
#include "stats/change_points.h"
#include "stats/distributions.h"
#include "stats/ratio.h"

/* A machine has slow spells, so neighbouring runs are not independent. The mean of many has this
 * many times the variance, as with an autocorrelation of a third. */
static double dependence(const struct trend_series *series)
{
    return series->is_paired || is_counted(series->subject) ? 1 : 2;
}

/* The segments of the points that share one base. */
struct fit {
    struct trend_series *series;
    struct trend_point *first;
    struct trend_point *end;
    size_t *kept;               /* from `first`: those that are no outliers */
    struct observations values; /* of those */
    struct indices bounds;
};

static void fit_release(struct fit *fit)
{
    free(fit->kept);
    free(fit->values.items);
    free(fit->bounds.items);
}

static size_t segment_count(const struct fit *fit)
{
    return fit->bounds.count - 1;
}

static struct observation level_of(const struct fit *fit, size_t segment)
{
    return segment_mean(&fit->values, fit->bounds.items[segment], fit->bounds.items[segment + 1]);
}

static struct trend_point *first_of(const struct fit *fit, size_t segment)
{
    return fit->first + fit->kept[fit->bounds.items[segment]];
}

static struct trend_point *last_of(const struct fit *fit, size_t segment)
{
    return fit->first + fit->kept[fit->bounds.items[segment + 1] - 1];
}

/* One timed run that leaves the level of both its neighbours. At an end of the series, only an
 * `ab` file is proof enough of a step. */
static bool is_outlier(const struct fit *fit, size_t segment)
{
    const struct trend_point *point = first_of(fit, segment);
    if (is_counted(fit->series->subject) || point != last_of(fit, segment) || point->runs != 1)
        return false;
    if (segment == 0 || segment + 1 == segment_count(fit))
        return !fit->series->is_paired;
    double before = level_of(fit, segment - 1).value, after = level_of(fit, segment + 1).value;
    return (point->value - before) * (point->value - after) > 0;
}

/* The one that is furthest from the mean goes first: its neighbour may then be none. */
static struct trend_point *worst_outlier(const struct fit *fit)
{
    double mean = segment_mean(&fit->values, 0, fit->values.count).value;
    struct trend_point *worst = NULL;
    for (size_t segment = 0; fit->values.count > 1 && segment < segment_count(fit); segment++) {
        struct trend_point *point = first_of(fit, segment);
        if (is_outlier(fit, segment) &&
            (!worst || fabs(point->value - mean) > fabs(worst->value - mean)))
            worst = point;
    }
    return worst;
}

static void fit_segments(struct fit *fit, double penalty)
{
    fit->kept = allocate((size_t)(fit->end - fit->first), sizeof *fit->kept);
    for (;;) {
        fit->values.count = 0;
        for (struct trend_point *point = fit->first; point < fit->end; point++) {
            if (!point->is_outlier) {
                fit->kept[fit->values.count] = (size_t)(point - fit->first);
                APPEND(fit->values, {point->value, point->variance});
            }
        }
        free(fit->bounds.items);
        fit->bounds = find_segments(&fit->values, penalty);
        struct trend_point *outlier = worst_outlier(fit);
        if (!outlier)
            return;
        outlier->is_outlier = true;
    }
}

/* Tries each place between the neighbouring changes. Commits that the series lacks share the
 * deviance of the next one that it has. */
static void locate(const struct fit *fit, size_t segment, size_t commits,
                   struct located_shift *located)
{
    double before = level_of(fit, segment - 1).value, after = level_of(fit, segment).value;
    double *deviance = located->deviance = allocate(commits, sizeof *deviance);
    for (size_t commit = 0; commit < commits; commit++)
        deviance[commit] = INFINITY;
    double sum = 0, least = INFINITY;
    for (const struct trend_point *point = first_of(fit, segment - 1);
         point < last_of(fit, segment); point++) {
        struct observation measured = {point->value, point->variance};
        sum += robust_deviance(measured, before) - robust_deviance(measured, after);
        least = fmin(least, sum);
        for (size_t commit = point->commit + 1; commit <= point[1].commit; commit++)
            deviance[commit] = sum;
    }
    for (size_t commit = 0; commit < commits; commit++) {
        deviance[commit] -= least;
        located->likely_commits += deviance[commit] <= CHANGE_POINT_DEVIANCE;
    }
}

static void add_shift(const struct fit *fit, size_t segment, size_t commits,
                      struct located_shifts *shifts)
{
    struct trend_series *series = fit->series;
    struct observation before = level_of(fit, segment - 1), after = level_of(fit, segment);
    double change = after.value - before.value;
    if (fabs(change) < log1p(series->threshold)) {
        series->creep += change;
        return;
    }
    double margin = sqrt((before.variance + after.variance) * dependence(series)) *
                    student_critical_value(DESCRIPTIVE_LEVEL, series->freedom);
    struct shift shift = {
        .series = series,
        .before = last_of(fit, segment - 1),
        .after = first_of(fit, segment),
        .ratio = {exp(change), exp(change - margin), exp(change + margin), 1 - DESCRIPTIVE_LEVEL},
        .verdict = (change > 0) != is_rate(series->metric) ? VERDICT_SLOWER : VERDICT_FASTER,
    };
    struct judgement counts = {.metric = series->metric,
                               .cases = {shift.before->one_case, shift.after->one_case}};
    find_moved_functions(&counts);
    shift.functions = counts.functions;
    struct located_shift located = {.shift = shift};
    locate(fit, segment, commits, &located);
    APPEND(*shifts, located);
}

/* The level that earlier bases' points reached by this commit. */
static double level_reached(const struct fit *fit, size_t commit)
{
    const struct trend_point *nearest = NULL;
    for (const struct trend_point *point = fit->series->points.items; point < fit->first; point++)
        if (point->commit <= commit && (!nearest || point->commit >= nearest->commit))
            nearest = point;
    return nearest ? nearest->level : 0;
}

/* Each base's points go on from the level that earlier ones reached, so a series has one scale. */
static void set_levels(const struct fit *fit)
{
    double offset = level_reached(fit, fit->first->commit) - level_of(fit, 0).value;
    double level = level_of(fit, 0).value;
    size_t next = 1;
    for (struct trend_point *point = fit->first; point < fit->end; point++) {
        if (next < segment_count(fit) && point == first_of(fit, next))
            level = level_of(fit, next++).value;
        point->level = level + offset;
        point->value += offset;
    }
}

void find_shifts(struct trend_series *series, size_t commits, double level,
                 struct located_shifts *shifts)
{
    /* With one change, the fall in PELT's cost is the square of Student's t. */
    double critical = student_critical_value(level, series->freedom) * sqrt(dependence(series));
    size_t longest = 0;
    for (size_t start = 0, end; start < series->points.count; start = end) {
        end = end_of_base(series, start);
        longest = max_size(longest, end - start);
        AUTO_RELEASE(fit_release)
        struct fit fit = {.series = series,
                          .first = series->points.items + start,
                          .end = series->points.items + end};
        fit_segments(&fit, critical * critical);
        for (size_t segment = 1; segment < segment_count(&fit); segment++)
            add_shift(&fit, segment, commits, shifts);
        set_levels(&fit);
    }
    /* A step in the middle, with as many points on either side. */
    double error = longest > 2 ? series->noise * 2 / sqrt((double)longest) : series->noise;
    series->detection = fmax(expm1(critical * error), series->threshold);
}
