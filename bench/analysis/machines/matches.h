/* Finding what several results have in common, to set their machines against each other. */
#pragma once

#include "model/result.h"

/* The cases, from all the results, that have one benchmark and the same parameters. */
struct match {
    struct bench_case subject; /* has only those two */
    struct cases cases;
    struct cases firsts; /* one from each result that has any, in the results' order */
};

struct matches {
    VECTOR_MEMBERS(struct match);
};

/* The cases come from gather_cases(). */
struct matches match_cases(const struct cases *cases, parameter_list ignored);
void matches_release(struct matches *matches);
#define AUTO_MATCHES AUTO_RELEASE(matches_release)

/*
 * Those that share a benchmark with another, or ran on another host. A score is left out if the
 * first score has another version. Free the items.
 */
struct results comparable_results(const struct results *results);

/* False if there are scores of several versions among them. */
bool check_score_versions(const struct results *results, struct evac_error *error);

enum answer copied_same_heap(const struct bench_case *a, const struct bench_case *b);

/* None if either is NULL, or if they copied different heaps. */
struct estimate ratio_across_results(const struct bench_case *over, const struct bench_case *under,
                                     const struct metric *metric);

/* Hosts are compared on the benchmarks that report a copy rate. */
bool compares_hosts(const struct benchmark *benchmark);

enum machine_part { PART_CORE, PART_SOCKET, PART_WHOLE, PART_COUNT };

/* The CPUs that a run on the host could use, within its mask and its quota. */
double usable_cpus_of(const struct host *host);

/* In a match that ignores the workers: that result's case which just fills the part, or NULL. */
const struct bench_case *case_filling(const struct match *match, const char *source,
                                      enum machine_part part);
