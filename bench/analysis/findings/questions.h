/*
 * The comparisons that a run's sweeps call for. All are chosen before any is judged, so that their
 * intervals can allow for how many there are.
 */
#pragma once

#include "model/contrast.h"

enum question_kind {
    QUESTION_CONTEST, /* engines, terminators and the like, at one number of workers */
    QUESTION_SCALING, /* the fewest workers against more, for one contender */
    QUESTION_SETTING, /* any other parameter that is not the input */
};

struct question {
    enum question_kind kind;
    struct contrast *contrast;
    uint64_t workers;      /* of a contest */
    const char *contender; /* that scales; NULL if there is no contest */
};

struct questions {
    VECTOR_MEMBERS(struct question);
    bool is_sharded;    /* so partners may have run at other times, or on other hosts */
    size_t passed_over; /* means from which the fastest was picked, which count as comparisons */
};

/* Those of a benchmark that findings speak of: not its studies, nor cases that do other work. */
struct cases main_cases(const struct cases *all, const struct benchmark *benchmark);

/* The time by which such cases are compared. */
const struct metric *main_metric(const struct cases *cases);

/* These take main_cases(), and append nothing where nothing was swept. */
void ask_contest(const struct cases *cases, struct questions *questions);
void ask_scaling(const struct cases *cases, struct questions *questions);
void ask_settings(const struct cases *cases, struct questions *questions);

/* Gives each mean an equal share of `level` (Bonferroni). */
void judge_questions(const struct questions *questions, double level);
