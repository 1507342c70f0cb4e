#include "analysis/duel.h"

#include "base/console.h"
#include "base/process.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "platform/random.h"
#include "results/result_file.h"

#include <stdlib.h>

const char *const side_names[SIDES] = {"base", "new"};

static const unsigned early_looks[] = {5, 7, 10, 15, 22, 33, 50, 75, 110, 170, 250, 380};

enum {
    FIRST_PAIRS = 2,      /* every case gets these before any gets more */
    SUSPICION_WEIGHT = 6, /* how much more time goes to a case that looks like a regression */
};

struct contest {
    json_t *sides[SIDES];
    unsigned pairs;
    uint64_t spent_ns;
    bool is_suspect;
    bool is_over;
    struct judgement judgement;
};

struct match {
    struct duel *duel;
    json_t *result;
    struct contest *contests;
    size_t count;
    struct random random;
};

static double case_level(const struct match *match)
{
    return GATE_LEVEL / (double)match->count;
}

static struct judgement judge_contest(const struct match *match, const struct contest *contest,
                                      double level)
{
    return judge(&match->duel->gate, contest->sides[SIDE_BASE], contest->sides[SIDE_NEW], true,
                 level);
}

static void look(const struct match *match, struct contest *contest)
{
    size_t looks = COUNT_OF(early_looks);
    struct judgement *judgement = &contest->judgement;
    *judgement = judge_contest(match, contest, case_level(match) / 2 / (double)looks);
    contest->is_suspect =
        fabs(log(judgement->ratio.value)) > log1p(threshold_for(&match->duel->gate, judgement));
    contest->is_over = contest->pairs >= FIRST_PAIRS && judgement->verdict == VERDICT_MISSING;
    for (size_t i = 0; i < looks; i++)
        contest->is_over |=
            contest->pairs == early_looks[i] && judgement->verdict != VERDICT_INCONCLUSIVE;
}

static void drop_last_fork(json_t *measured, unsigned pairs)
{
    while (forks_done(measured) > pairs)
        json_array_remove(samples_of(measured), json_array_size(samples_of(measured)) - 1);
}

static enum exit_status run_pair(struct match *match, struct contest *contest,
                                 struct evac_error *error)
{
    uint64_t start = now_ns(), first = random_below(&match->random, SIDES);
    for (uint64_t turn = 0; turn < SIDES; turn++) {
        enum side side = (first + turn) % SIDES;
        enum exit_status status =
            contender_run_fork(&match->duel->contenders[side], contest->sides[side],
                               match->duel->given, match->result, error);
        if (status == EXIT_DONE)
            continue;
        drop_last_fork(contest->sides[first], contest->pairs);
        /* An old build may lack a new case. A new build that lacks one is broken. */
        if (status != EXIT_USAGE || side == SIDE_NEW)
            return was_interrupted() ? EXIT_INTERRUPTED : EXIT_FAILED;
        warn(match->result, NULL, "base-refused", "%s", error->message);
        contest->judgement = judge_contest(match, contest, 1);
        contest->judgement.verdict = VERDICT_MISSING;
        contest->judgement.reason = "the base build refused it";
        contest->is_over = true;
        return EXIT_DONE;
    }
    contest->pairs++;
    contest->spent_ns += now_ns() - start;
    look(match, contest);
    return EXIT_DONE;
}

static double claim_on_time(const struct contest *contest)
{
    if (contest->pairs < FIRST_PAIRS)
        return (double)contest->pairs - FIRST_PAIRS;
    return (double)contest->spent_ns / (contest->is_suspect ? SUSPICION_WEIGHT : 1);
}

/* The open case that has had the least of its share, among those whose next pair fits. */
static struct contest *next_contest(const struct match *match, uint64_t left_ns)
{
    struct contest *next = NULL;
    for (struct contest *contest = match->contests; contest < match->contests + match->count;
         contest++) {
        bool fits = contest->pairs == 0 || contest->spent_ns / contest->pairs < left_ns;
        if (!contest->is_over && fits && (!next || claim_on_time(contest) < claim_on_time(next)))
            next = contest;
    }
    return next;
}

static enum exit_status play(struct match *match, struct evac_error *error)
{
    uint64_t start = now_ns(), budget = match->duel->budget_ns;
    size_t shown = SIZE_MAX;
    for (uint64_t spent = 0; spent < budget; spent = now_ns() - start) {
        struct contest *contest = next_contest(match, budget - spent);
        if (!contest)
            break;
        for (size_t percent = 100 * spent / budget; shown + 1 <= percent;)
            progress_show(++shown, 100, "of the budget");
        enum exit_status status =
            was_interrupted() ? EXIT_INTERRUPTED : run_pair(match, contest, error);
        if (status != EXIT_DONE)
            return status;
    }
    return EXIT_DONE;
}

static void conclude(const struct match *match, struct comparison *comparison)
{
    json_t *measured = json_array();
    for (enum side side = 0; side < SIDES; side++) {
        json_t *own = json_array();
        for (size_t i = 0; i < match->count; i++)
            if (match->contests[i].pairs > 0)
                json_array_append(own, match->contests[i].sides[side]);
        summarise_cases(own);
        json_array_extend(measured, own);
        json_decref(own);
    }
    json_object_set_new(match->result, "cases", measured);

    for (struct contest *contest = match->contests; contest < match->contests + match->count;
         contest++) {
        if (!contest->is_over)
            contest->judgement = judge_contest(match, contest, case_level(match) / 2);
        if (!contest->is_over && contest->pairs == 0)
            contest->judgement.reason = "the time ran out before its turn";
        /* Under --metric, cases that have no such thing are none of the gate's business. */
        const char *metric = match->duel->gate.metric;
        if (metric && contest->pairs > 0 &&
            isnan(case_estimate(contest->sides[SIDE_BASE], metric).median) &&
            isnan(case_estimate(contest->sides[SIDE_NEW], metric).median))
            continue;
        comparison->judgements[comparison->count++] = contest->judgement;
    }
}

enum exit_status run_duel(struct duel *duel, json_t *result, struct comparison *comparison,
                          struct evac_error *error)
{
    const json_t *planned = cases_in(result);
    struct match match = {duel, result, .count = json_array_size(planned), .random = {now_ns()}};
    match.contests = allocate(match.count, sizeof *match.contests);
    *comparison = (struct comparison){
        .gate = duel->gate,
        .judgements = allocate(match.count, sizeof(struct judgement)),
        .notes = json_array(),
        .cases = json_array(),
    };
    for (size_t i = 0; i < match.count; i++) {
        for (enum side side = 0; side < SIDES; side++) {
            json_t *copy = match.contests[i].sides[side] =
                json_deep_copy(json_array_get(planned, i));
            set_text(copy, "side", side_names[side]);
            json_object_del(json_object_get(copy, "effort"), "forks");
            json_array_append_new(comparison->cases, copy);
        }
    }
    enum exit_status status = play(&match, error);
    progress_end();
    conclude(&match, comparison);
    json_object_set(result, "complete", json_boolean(status == EXIT_DONE));
    free(match.contests);
    return status;
}
