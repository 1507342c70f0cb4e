/*
 * The statistical tests of an A/B run: one for each case of each group, and one for each pool.
 *
 * Testing after every pair would raise the rate of false alarms. So a test can end early only at
 * twelve set numbers of pairs, which share half of its level. The test at the end has the other
 * half.
 *
 * The cases' tests share GATE_LEVEL, as any of them can raise an alarm, and so do the pools'. The
 * verdict `same` needs no such sharing: more cases make it no likelier that a slower one is called
 * the same (Berger, Technometrics 1982).
 */
#pragma once

#include "analysis/gate.h"

/* One case, as both builds measure it. */
struct ab_case {
    struct bench_case *sides[SIDES];
    const struct params *given;
    unsigned pairs;
    uint64_t spent_ns;
    const char *why_missing; /* set if it cannot be measured */
};

struct case_test {
    struct ab_case *measured;
    const char *group;
    struct gate gate;
    struct judgement judgement; /* so far */
    bool is_decided;
    bool may_be_far_worse; /* than a strict gate would excuse */
};

struct pool_test {
    struct pooled_judgement judgement; /* so far */
    VECTOR_OF(const struct case_test *) members;
    unsigned pairs;
    bool is_decided;
};

struct ab_tests {
    VECTOR_OF(struct ab_case) cases; /* each once, whatever the number of its groups */
    VECTOR_OF(struct case_test) of_cases;
    VECTOR_OF(struct pool_test) of_pools;
};

/* With no pairs yet. The groups must outlast the tests. */
struct ab_tests plan_ab_tests(const struct gate_groups *groups);
void ab_tests_release(struct ab_tests *tests);

/* After each pair, and after `why_missing` is set. */
void update_ab_tests(struct ab_tests *tests, const struct ab_case *changed);

enum urgency {
    URGENCY_NONE,    /* all of its tests are decided */
    URGENCY_OPEN,    /* one is not */
    URGENCY_SUSPECT, /* and its ratio so far is beyond the threshold, or would fail --strict */
};

enum urgency urgency_of(const struct ab_tests *tests, const struct ab_case *ab_case);

/* The verdicts, once measuring has ended. They follow from the samples and the gates alone. */
struct comparison *conclude_ab_tests(struct ab_tests *tests, const struct gate *gate);
