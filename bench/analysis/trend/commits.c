#include "analysis/trend/commits.h"

#include "analysis/findings/wording.h"
#include "analysis/trend/git.h"

struct commit {
    const char *name;
    const char *date; /* of its first run */
    size_t place;     /* NO_COMMIT until it has one */
    size_t git_predecessor;
};

struct commits {
    VECTOR_MEMBERS(struct commit);
};

static struct commit_runs pair_sides(const struct results *results)
{
    struct commit_runs runs = {0};
    FOR_EACH_VALUE (result, *results) {
        if (same_text(result->side, side_names[SIDE_BASE]))
            continue;
        struct commit_run run = {.sides = {NULL, result}, .commits = {NO_COMMIT, NO_COMMIT}};
        FOR_EACH_VALUE (other, *results)
            if (result->comparison && other != result && other->comparison == result->comparison)
                run.sides[SIDE_BASE] = other;
        APPEND(runs, run);
    }
    return runs;
}

static const char *commit_of(const struct result *result)
{
    return result->build && *or_empty(result->build->commit) ? result->build->commit : NULL;
}

static bool is_dirty(const struct result *result)
{
    return result && ends_with(or_empty(commit_of(result)), "-dirty");
}

static bool has_dirty_side(const struct commit_run *run)
{
    return is_dirty(run->sides[SIDE_BASE]) || is_dirty(run->sides[SIDE_NEW]);
}

/* Two dirty builds of one commit may differ. */
static const char *name_of(const struct result *result)
{
    const char *commit = without_controls(commit_of(result)), *checksum = result->build->checksum;
    return is_dirty(result) && checksum ? format_text("%s-%s", commit, without_controls(checksum))
                                        : commit;
}

static const char *why_left_out(const struct commit_run *run, bool keeps_dirty)
{
    const struct result *base = run->sides[SIDE_BASE], *result = run->sides[SIDE_NEW];
    if (!result->host)
        return "not measured by evacbench";
    if (!commit_of(result) || (base && !commit_of(base)))
        return "the build names no commit";
    if (has_dirty_side(run) && !keeps_dirty)
        return "built from a dirty tree, which is not the commit's code";
    if (warning_text(result, PROFILED_WARNING))
        return "profiled";
    return base && same_text(name_of(base), name_of(result)) ? "both sides are one commit" : NULL;
}

static void leave_out_unfit(struct commit_runs *runs, struct texts *notes)
{
    size_t dirty = 0, kept = 0;
    FOR_EACH (run, *runs)
        dirty += has_dirty_side(run);
    bool keeps_dirty = 2 * dirty > runs->count;
    if (keeps_dirty)
        APPEND(*notes, "Most builds are from dirty trees, so a step may be an uncommitted change.");

    AUTO_FREE struct texts reasons = {0};
    FOR_EACH (run, *runs)
        texts_include(&reasons, or_empty(why_left_out(run, keeps_dirty)));
    FOR_EACH_VALUE (reason, reasons) {
        AUTO_FREE struct texts files = {0};
        FOR_EACH (run, *runs)
            if (same_text(why_left_out(run, keeps_dirty), reason))
                APPEND(files, run->sides[SIDE_NEW]->file);
        if (files.count > 0)
            APPEND(*notes, format_text("Left out (%s): %s.", reason, say_list(&files)));
    }
    FOR_EACH (run, *runs)
        if (!why_left_out(run, keeps_dirty))
            runs->items[kept++] = *run;
    runs->count = kept;
}

/* In order of first appearance, by which the runs then know them. */
static struct commits list_commits(struct commit_runs *runs)
{
    struct commits commits = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering names = {0};
    FOR_EACH (run, *runs) {
        for (enum side side = run->sides[SIDE_BASE] ? SIDE_BASE : SIDE_NEW; side < SIDES; side++) {
            const char *name = name_of(run->sides[side]), *date = run->sides[side]->date;
            size_t number = run->commits[side] = text_number(&names, name);
            if (number >= commits.count)
                APPEND(commits, {name, date, NO_COMMIT, NO_COMMIT});
            else if (strcmp(date, commits.items[number].date) < 0)
                commits.items[number].date = date;
        }
    }
    return commits;
}

/* Returns how many of them git knows. */
static size_t link_by_git(struct commits *commits)
{
    AUTO_FREE struct texts names = {0};
    FOR_EACH (commit, *commits)
        APPEND(names, commit->name);
    AUTO_FREE struct numbers order = git_order(&names);
    for (size_t i = 1; i < order.count; i++)
        commits->items[(size_t)order.items[i]].git_predecessor = (size_t)order.items[i - 1];
    return order.count;
}

static bool is_waiting(const struct commits *commits, size_t number)
{
    return number != NO_COMMIT && commits->items[number].place == NO_COMMIT;
}

/*
 * A topological sort. Git's order always holds. Then an `ab` file puts its base first, unless
 * files contradict each other, and the dates of the runs decide the rest.
 */
static struct commit *next_commit(const struct commits *commits, const struct commit_runs *runs)
{
    AUTO_FREE bool *lacks_base = allocate(commits->count, sizeof *lacks_base);
    FOR_EACH (run, *runs)
        lacks_base[run->commits[SIDE_NEW]] |= is_waiting(commits, run->commits[SIDE_BASE]);
    size_t best = NO_COMMIT;
    for (size_t i = 0; i < commits->count; i++) {
        if (!is_waiting(commits, i) || is_waiting(commits, commits->items[i].git_predecessor))
            continue;
        if (best == NO_COMMIT || lacks_base[i] < lacks_base[best] ||
            (lacks_base[i] == lacks_base[best] &&
             strcmp(commits->items[i].date, commits->items[best].date) < 0))
            best = i;
    }
    return best == NO_COMMIT ? NULL : &commits->items[best];
}

static int by_commit_and_date(const void *left, const void *right)
{
    const struct commit_run *a = left, *b = right;
    if (a->commits[SIDE_NEW] != b->commits[SIDE_NEW])
        return a->commits[SIDE_NEW] < b->commits[SIDE_NEW] ? -1 : 1;
    int by_date = strcmp(a->sides[SIDE_NEW]->date, b->sides[SIDE_NEW]->date);
    return by_date ? by_date : strcmp(a->sides[SIDE_NEW]->source, b->sides[SIDE_NEW]->source);
}

/* Whether each commit is the base of the next. */
static bool is_chain(const struct commit_runs *runs, size_t commits)
{
    size_t reached = 0;
    FOR_EACH (run, *runs)
        reached += run->commits[SIDE_BASE] == reached && run->commits[SIDE_NEW] == reached + 1;
    return reached + 1 == commits;
}

void order_by_commit(const struct results *results, struct trend *trend)
{
    struct commit_runs runs = pair_sides(results);
    leave_out_unfit(&runs, &trend->notes);
    trend->runs = runs;
    AUTO_FREE struct commits commits = list_commits(&runs);
    if (runs.count < 2 || commits.count < 2)
        return;
    size_t known = link_by_git(&commits);
    for (struct commit *next; (next = next_commit(&commits, &runs));) {
        next->place = trend->commits.count;
        APPEND(trend->commits, next->name);
    }
    FOR_EACH (run, runs)
        for (enum side side = 0; side < SIDES; side++)
            if (run->commits[side] != NO_COMMIT)
                run->commits[side] = commits.items[run->commits[side]].place;
    qsort(runs.items, runs.count, sizeof *runs.items, by_commit_and_date);

    trend->order = known == commits.count ? "git" : is_chain(&runs, commits.count) ? "ab" : "date";
    if (same_text(trend->order, "date"))
        APPEND(trend->notes,
               format_text("%s are in the order of their first runs. For git's order, run this in "
                           "a clone that has them.",
                           known < 2 ? "The commits"
                                     : format_text("Of the commits, %zu", commits.count - known)));
}
