#include "analysis/ab/ab_run.h"

#include "analysis/ab/ab_tests.h"
#include "base/console.h"
#include "base/process.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "platform/clock.h"
#include "platform/random.h"

enum {
    FIRST_PAIRS = 2,      /* every case gets these before any gets more */
    SUSPICION_WEIGHT = 9, /* gives a case that seems to have changed three times the pairs */
};

struct ab_state {
    const struct ab_run *run;
    struct result *result;
    struct ab_tests tests;
    struct random random;
};

/*
 * Starting a process, touching its heap and verifying cost as much as about ten samples. So a fork
 * takes more than `run` would, until more forks are the better buy: each has its own pages.
 */
static uint64_t samples_per_fork(const struct bench_case *planned, const struct params *given)
{
    enum { ENOUGH = 5, MOST_TIMES_THE_DEFAULT = 3 };
    uint64_t usual = planned->effort.samples;
    if (has_param(given, &samples_parameter) || is_counted(planned))
        return usual;
    return max_size(usual, min_size(ENOUGH, MOST_TIMES_THE_DEFAULT * usual));
}

void set_ab_efforts(const struct gate_groups *groups)
{
    FOR_EACH (group, *groups)
        FOR_EACH_VALUE (planned, group->cases)
            if (planned->effort.forks > 0) /* or an earlier group had it too */
                planned->effort =
                    (struct effort){.samples = samples_per_fork(planned, &group->given)};
}

/* What a heap can have, whichever node it lies on. */
static uint64_t room_on_any_node(const struct machine *machine)
{
    const struct node_list *nodes = &machine->topology->memory_nodes;
    uint64_t room = machine->available_bytes;
    for (unsigned i = 0; nodes->count > 1 && i < nodes->count; i++) {
        uint64_t on_node = node_available_bytes(nodes->ids[i]);
        room = on_node > 0 ? min_size(room, on_node) : room;
    }
    return room;
}

/* Two heaps must fit with room to spare, as each build checks the memory that the other left. */
static bool can_take_turns(const struct bench_case *planned, const struct machine *machine)
{
    return !is_counted(planned) &&
           3 * case_memory_bytes(planned, machine->topology) <= room_on_any_node(machine);
}

/* The case gets a fork from both builds, or from neither. */
static enum exit_status run_pair(struct ab_state *state, struct ab_case *ab_case,
                                 struct evac_error *error)
{
    uint64_t start = now_ns();
    struct ab_pair pair = {
        .programs = state->run->programs,
        .planned = ab_case->sides[SIDE_BASE],
        .given = ab_case->given,
        .first = (enum side)random_below(&state->random, SIDES),
        .takes_turns = can_take_turns(ab_case->sides[SIDE_BASE], state->run->machine),
    };
    struct ab_fork forks[SIDES];
    run_ab_pair(&pair, forks);
    if (was_interrupted())
        return EXIT_INTERRUPTED;
    /* An old build may lack a new case. A new build that lacks one is broken. */
    if (forks[SIDE_BASE].status == EXIT_USAGE && forks[SIDE_NEW].status == EXIT_DONE) {
        warn(state->result, NULL, "base-refused", "%s", forks[SIDE_BASE].error.message);
        ab_case->why_missing = "the base build refused it";
        update_ab_tests(&state->tests, ab_case);
        return EXIT_DONE;
    }
    for (enum side side = SIDES; side-- > 0;) {
        if (forks[side].status != EXIT_DONE) {
            *error = forks[side].error;
            return EXIT_FAILED;
        }
        state->result->sides[side].build = forks[side].reply->build;
    }
    for (enum side side = 0; side < SIDES; side++)
        result_add_fork(state->result, ab_case->sides[side], forks[side].reply,
                        forks[side].measured);
    ab_case->pairs++;
    ab_case->spent_ns += now_ns() - start;
    update_ab_tests(&state->tests, ab_case);
    return EXIT_DONE;
}

/* A count repeats, so one pair decides it. */
static enum exit_status count_cases(struct ab_state *state, struct evac_error *error)
{
    AUTO_FREE VECTOR_OF(struct ab_case *) counted = {0};
    FOR_EACH (ab_case, state->tests.cases)
        if (is_counted(ab_case->sides[SIDE_BASE]))
            APPEND(counted, ab_case);
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < counted.count && status == EXIT_DONE; i++) {
        progress_show(i, counted.count, "counted");
        status = was_interrupted() ? EXIT_INTERRUPTED : run_pair(state, counted.items[i], error);
    }
    progress_end();
    return status;
}

/*
 * The case for which this is lowest goes next. It is negative until the first pairs are done. Then
 * it gives a case pairs by the inverse root of their cost, which makes a mean most precise.
 */
static double weighted_time(const struct ab_case *ab_case, enum urgency urgency)
{
    if (ab_case->pairs < FIRST_PAIRS)
        return (double)ab_case->pairs - FIRST_PAIRS;
    return (double)ab_case->spent_ns * ab_case->pairs /
           (urgency == URGENCY_SUSPECT ? SUSPICION_WEIGHT : 1);
}

/* An undecided case whose next pair fits in the time that is left, or NULL. */
static struct ab_case *next_case(const struct ab_state *state, uint64_t left_ns)
{
    struct ab_case *next = NULL;
    double least = INFINITY;
    FOR_EACH (ab_case, state->tests.cases) {
        bool fits = ab_case->pairs == 0 || ab_case->spent_ns / ab_case->pairs < left_ns;
        enum urgency urgency = urgency_of(&state->tests, ab_case);
        if (urgency != URGENCY_NONE && fits && weighted_time(ab_case, urgency) < least) {
            next = ab_case;
            least = weighted_time(ab_case, urgency);
        }
    }
    return next;
}

static enum exit_status time_cases(struct ab_state *state, struct evac_error *error)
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
        FOR_EACH (ab_case, state->tests.cases)
            if (ab_case->pairs > 0)
                APPEND(measured, ab_case->sides[side]);
        summarise_cases(&measured);
        FOR_EACH_VALUE (one_case, measured)
            APPEND(state->result->cases, one_case);
    }
}

enum exit_status run_ab(const struct ab_run *run, struct result *result, struct evac_error *error)
{
    struct ab_state state = {run, result, plan_ab_tests(&run->groups), {now_ns()}};
    for (enum side side = 0; side < SIDES; side++)
        result->sides[side].program = run->programs[side];

    enum exit_status status = count_cases(&state, error);
    if (status == EXIT_DONE)
        status = time_cases(&state, error);
    progress_end();
    store_cases(&state);
    result->comparison = conclude_ab_tests(&state.tests, &run->gate);
    result->complete = status == EXIT_DONE;
    ab_tests_release(&state.tests);
    return status;
}
