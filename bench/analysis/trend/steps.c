#include "analysis/trend/steps.h"

#include "analysis/trend/commits.h"
#include "analysis/trend/git.h"
#include "analysis/trend/sentences.h"
#include "analysis/trend/series.h"
#include "analysis/trend/shifts.h"
#include "stats/change_points.h"

enum { FEWEST_COMMITS = 3 };

static int by_vagueness(const void *left, const void *right)
{
    const struct located_shift *a = left, *b = right;
    if (a->likely_commits != b->likely_commits)
        return a->likely_commits < b->likely_commits ? -1 : 1;
    return (a->shift.series > b->shift.series) - (a->shift.series < b->shift.series);
}

static int by_size(const void *left, const void *right)
{
    const struct shift *a = left, *b = right;
    double of_a = fabs(log(a->ratio.value)), of_b = fabs(log(b->ratio.value));
    return of_a == of_b ? (a->series > b->series) - (a->series < b->series) : of_a < of_b ? 1 : -1;
}

static int by_commit(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return (a->commit > b->commit) - (a->commit < b->commit);
}

static const struct shift *shift_of(const struct step *step, const struct trend_series *series)
{
    FOR_EACH (shift, step->shifts)
        if (shift->series == series)
            return shift;
    return NULL;
}

/* A step while it gathers its shifts. */
struct gathering {
    struct step step;
    double *deviance; /* the sum of theirs */
};

/* The deviance that is added if the step and the shift must be at one commit. Two shifts of the
 * same series and base are never one step. */
static double cost_of_joining(const struct gathering *gathering,
                              const struct located_shift *located, size_t commits)
{
    FOR_EACH (shift, gathering->step.shifts)
        if (shift->series == located->shift.series &&
            shift->after->base == located->shift.after->base)
            return INFINITY;
    double least = INFINITY;
    for (size_t commit = 0; commit < commits; commit++)
        least = fmin(least, gathering->deviance[commit] + located->deviance[commit]);
    return least - gathering->deviance[gathering->step.commit];
}

/* Among equally likely commits, the last is the first that is known to show the step. */
static void join(struct gathering *gathering, const struct located_shift *located, size_t commits)
{
    struct step *step = &gathering->step;
    double *deviance = gathering->deviance;
    APPEND(step->shifts, located->shift);
    step->commit = 0;
    for (size_t commit = 0; commit < commits; commit++) {
        deviance[commit] += located->deviance[commit];
        if (deviance[commit] <= deviance[step->commit])
            step->commit = commit;
    }
    step->earliest = NO_COMMIT;
    for (size_t commit = 0; commit < commits; commit++) {
        if (deviance[commit] <= deviance[step->commit] + CHANGE_POINT_DEVIANCE) {
            step->earliest = min_size(step->earliest, commit);
            step->latest = commit;
        }
    }
}

/* Shifts that one commit can explain are one step. The sharpest go first. */
static void gather_steps(struct located_shifts *shifts, struct trend *trend)
{
    if (shifts->count == 0)
        return;
    qsort(shifts->items, shifts->count, sizeof *shifts->items, by_vagueness);
    AUTO_FREE struct gathering *gatherings = allocate(shifts->count, sizeof *gatherings);
    size_t count = 0;
    FOR_EACH (shift, *shifts) {
        size_t best = count;
        /* A shift that is unsure of its own place is likelier to belong to a known step. */
        double least = CHANGE_POINT_DEVIANCE * (shift->likely_commits > 1 ? 2 : 1);
        for (size_t i = 0; i < count; i++) {
            double cost = cost_of_joining(&gatherings[i], shift, trend->commits.count);
            if (cost < least) {
                least = cost;
                best = i;
            }
        }
        if (best == count)
            gatherings[count++] = (struct gathering){
                {.reverted_by = NO_COMMIT},
                allocate(trend->commits.count, sizeof *shift->deviance),
            };
        join(&gatherings[best], shift, trend->commits.count);
        free(shift->deviance);
    }
    for (size_t i = 0; i < count; i++) {
        struct step *step = &gatherings[i].step;
        qsort(step->shifts.items, step->shifts.count, sizeof *step->shifts.items, by_size);
        APPEND(trend->steps, *step);
        free(gatherings[i].deviance);
    }
    qsort(trend->steps.items, trend->steps.count, sizeof *trend->steps.items, by_commit);
}

/* Whether what remains of each shift is within their errors, or below the threshold. */
static bool undoes(const struct step *later, const struct step *step)
{
    FOR_EACH (shift, step->shifts) {
        const struct shift *back = shift_of(later, shift->series);
        if (!back || back->verdict == shift->verdict)
            return false;
        double margin = hypot(log(shift->ratio.high / shift->ratio.value),
                              log(back->ratio.high / back->ratio.value));
        if (fabs(log(shift->ratio.value * back->ratio.value)) >
            fmax(margin, shift->series->threshold / 2))
            return false;
    }
    return true;
}

static void find_reverts(struct trend *trend)
{
    AUTO_FREE bool *is_revert = allocate(trend->steps.count, sizeof *is_revert);
    for (size_t later = 1; later < trend->steps.count; later++) {
        for (size_t i = later; i-- > 0 && !is_revert[later];) {
            struct step *step = &trend->steps.items[i];
            is_revert[later] = !is_revert[i] && step->reverted_by == NO_COMMIT &&
                               undoes(&trend->steps.items[later], step);
            if (is_revert[later])
                step->reverted_by = trend->steps.items[later].commit;
        }
    }
}

static void describe_by_git(struct step *step, const struct texts *commits)
{
    const char *good = commits->items[step->earliest - 1];
    AUTO_FREE struct texts subjects = git_subjects(good, commits->items[step->latest]);
    step->candidates = subjects.count > 0 ? (double)subjects.count : NAN;
    step->subject = subjects.count == 1 ? subjects.items[0] : NULL;
}

struct trend *find_trend(const struct gate *gate, const struct results *results)
{
    struct trend *trend = allocate_lasting(sizeof *trend);
    order_by_commit(results, trend);
    if (trend->commits.count < FEWEST_COMMITS)
        return NULL;
    collect_series(gate, trend);
    if (trend->series.count == 0)
        return NULL;

    /* Every place in every series gets an equal share of the level (Bonferroni). */
    size_t places = 0;
    FOR_EACH (series, trend->series)
        FOR_EACH (point, series->points)
            places += point > series->points.items && point[-1].base == point->base;
    AUTO_FREE struct located_shifts shifts = {0};
    FOR_EACH (series, trend->series)
        find_shifts(series, trend->commits.count, GATE_LEVEL / (double)places, &shifts);
    gather_steps(&shifts, trend);
    find_reverts(trend);
    FOR_EACH (step, trend->steps)
        describe_by_git(step, &trend->commits);
    describe_trend(trend);
    return trend;
}
