#include "analysis/ab_run.h"

#include "base/console.h"
#include "base/process.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "platform/random.h"

/* The numbers of pairs at which a case can be decided early. */
static const unsigned early_tests[] = {5, 7, 10, 15, 22, 33, 50, 75, 110, 170, 250, 380};

enum {
    FIRST_PAIRS = 2,      /* every case gets these before any gets more */
    SUSPICION_WEIGHT = 6, /* how much more time goes to a case that seems to have changed */
};

/* One planned case, as both builds measure it. */
struct ab_case {
    struct bench_case *sides[SIDES];
    unsigned pairs;
    uint64_t spent_ns;
    bool is_suspect; /* its ratio so far is beyond the threshold */
    bool is_decided;
    struct judgement judgement;
};

struct ab_state {
    const struct ab_run *run;
    struct result *result;
    VECTOR_OF(struct ab_case) cases;
    struct random random;
};

/* The significance level is split among the cases. This test spends `share` of one case's. */
static struct judgement judge_case(const struct ab_state *state, const struct ab_case *ab_case,
                                   double share)
{
    double level = GATE_LEVEL / (double)state->cases.count * share;
    return judge(&state->run->gate, ab_case->sides, PAIRED_FORKS, level);
}

static void test_early(const struct ab_state *state, struct ab_case *ab_case)
{
    size_t tests = COUNT_OF(early_tests);
    ab_case->judgement = judge_case(state, ab_case, 0.5 / (double)tests);
    enum verdict verdict = ab_case->judgement.verdict;
    double threshold = threshold_for(&state->run->gate, ab_case->sides[SIDE_BASE]);
    ab_case->is_suspect = fabs(log(ab_case->judgement.ratio.value)) > log1p(threshold);
    ab_case->is_decided = ab_case->pairs >= FIRST_PAIRS && verdict == VERDICT_MISSING;
    for (size_t i = 0; i < tests; i++)
        ab_case->is_decided |= ab_case->pairs == early_tests[i] && verdict != VERDICT_INCONCLUSIVE;
}

static void give_up(const struct ab_state *state, struct ab_case *ab_case, const char *reason)
{
    ab_case->judgement = judge_case(state, ab_case, 1);
    ab_case->judgement.verdict = VERDICT_MISSING;
    ab_case->judgement.reason = reason;
    ab_case->judgement.phase = NULL;
    ab_case->is_decided = true;
}

/* The case gets a fork from both builds, or from neither. */
static enum exit_status run_pair(struct ab_state *state, struct ab_case *ab_case,
                                 struct evac_error *error)
{
    uint64_t start = now_ns(), first = random_below(&state->random, SIDES);
    struct ab_fork forks[SIDES];
    for (uint64_t turn = 0; turn < SIDES; turn++) {
        enum side side = (first + turn) % SIDES;
        enum exit_status status = run_ab_fork(state->run->programs[side], ab_case->sides[side],
                                              state->run->given, &forks[side], error);
        /* An old build may lack a new case. A new build that lacks one is broken. */
        if (status == EXIT_USAGE && side == SIDE_BASE) {
            warn(state->result, NULL, "base-refused", "%s", error->message);
            give_up(state, ab_case, "the base build refused it");
            return EXIT_DONE;
        }
        if (status != EXIT_DONE)
            return was_interrupted() ? EXIT_INTERRUPTED : EXIT_FAILED;
        state->result->sides[side].build = forks[side].reply->build;
    }
    for (enum side side = 0; side < SIDES; side++)
        result_add_fork(state->result, ab_case->sides[side], forks[side].reply,
                        forks[side].measured);
    ab_case->pairs++;
    ab_case->spent_ns += now_ns() - start;
    test_early(state, ab_case);
    return EXIT_DONE;
}

/* The case for which this is lowest goes next. It is negative until the first pairs are done. */
static double weighted_time(const struct ab_case *ab_case)
{
    if (ab_case->pairs < FIRST_PAIRS)
        return (double)ab_case->pairs - FIRST_PAIRS;
    return (double)ab_case->spent_ns / (ab_case->is_suspect ? SUSPICION_WEIGHT : 1);
}

/* Among the undecided cases whose next pair fits in the time that is left; NULL if there is none.
 */
static struct ab_case *next_case(const struct ab_state *state, uint64_t left_ns)
{
    struct ab_case *next = NULL;
    FOR_EACH (ab_case, state->cases) {
        bool fits = ab_case->pairs == 0 || ab_case->spent_ns / ab_case->pairs < left_ns;
        if (!ab_case->is_decided && fits && (!next || weighted_time(ab_case) < weighted_time(next)))
            next = ab_case;
    }
    return next;
}

static enum exit_status run_pairs(struct ab_state *state, struct evac_error *error)
{
    uint64_t start = now_ns(), budget = state->run->budget_ns;
    size_t percent = 0;
    for (uint64_t spent = 0; spent < budget; spent = now_ns() - start) {
        struct ab_case *next = next_case(state, budget - spent);
        if (!next)
            break;
        for (; percent <= 100 * spent / budget; percent++)
            progress_show(percent, 100, "of the budget");
        enum exit_status status =
            was_interrupted() ? EXIT_INTERRUPTED : run_pair(state, next, error);
        if (status != EXIT_DONE)
            return status;
    }
    return EXIT_DONE;
}

/* Each side is summarised alone, since a summary may relate one case to another. */
static void store_cases(const struct ab_state *state)
{
    state->result->cases.count = 0;
    for (enum side side = 0; side < SIDES; side++) {
        AUTO_FREE struct cases measured = {0};
        FOR_EACH (ab_case, state->cases)
            if (ab_case->pairs > 0)
                APPEND(measured, ab_case->sides[side]);
        summarise_cases(&measured);
        FOR_EACH_VALUE (one_case, measured)
            APPEND(state->result->cases, one_case);
    }
}

static struct comparison *conclude(const struct ab_state *state)
{
    const struct gate *gate = &state->run->gate;
    struct comparison *comparison = comparison_create(gate);
    FOR_EACH (ab_case, state->cases) {
        if (!ab_case->is_decided && ab_case->pairs == 0)
            give_up(state, ab_case, "the time ran out before its turn");
        if (!ab_case->is_decided)
            ab_case->judgement = judge_case(state, ab_case, 0.5);
        if (ab_case->pairs == 0 || is_gated(gate, ab_case->sides[SIDE_BASE]) ||
            is_gated(gate, ab_case->sides[SIDE_NEW]))
            APPEND(comparison->judgements, ab_case->judgement);
    }
    return comparison;
}

static struct bench_case *copy_for_side(const struct bench_case *planned, enum side side)
{
    struct bench_case *copy = case_create(planned->benchmark, &planned->params);
    copy->effort.samples = planned->effort.samples;
    copy->study = planned->study;
    copy->side = side_names[side];
    return copy;
}

enum exit_status run_ab(const struct ab_run *run, struct result *result, struct evac_error *error)
{
    struct ab_state state = {run, result, .random = {now_ns()}};
    FOR_EACH_VALUE (planned, result->cases)
        APPEND(state.cases,
               {.sides = {copy_for_side(planned, SIDE_BASE), copy_for_side(planned, SIDE_NEW)}});
    for (enum side side = 0; side < SIDES; side++)
        result->sides[side].program = run->programs[side];

    enum exit_status status = run_pairs(&state, error);
    progress_end();
    store_cases(&state);
    result->comparison = conclude(&state);
    result->complete = status == EXIT_DONE;
    free(state.cases.items);
    return status;
}
