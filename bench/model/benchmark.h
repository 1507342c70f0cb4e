/* A benchmark says what to sweep, measure and show. The harness does the rest. */
#pragma once

#include "model/parameters.h"

struct trial;
struct figure;

/* A parameter and its comma list. Lists of settings end in a NULL key. */
struct setting {
    const char *key;
    const char *values;
};

/* A further default sweep: the defaults with these settings over them. A user who sets one of
 * a study's parameters, other than the workers, has a sweep in mind and gets no study. */
struct study {
    const char *name;
    const struct setting *settings;
};

/* A number in a benchmark's samples, or one derived from them. Lists end in a NULL key. */
struct bench_metric {
    const char *key;
    enum unit unit;
    const char *heading; /* NULL keeps it out of tables */
    const char *help;    /* NULL for a metric of the pause, which has its own */
    double (*derive)(const json_t *sample);
};

struct benchmark {
    const char *name;
    const char *summary;
    const struct setting *defaults; /* every parameter that it takes */
    const struct study *studies;    /* ending in a NULL name; may be NULL */
    const struct setting *quick;    /* what each preset changes; NULL if it is in no suite */
    const struct setting *full;
    const struct bench_metric *metrics; /* the first is its headline */
    const struct figure *figures;       /* ending in a NULL name */
    bool is_series;                     /* its samples are consecutive pauses, not repeats of one */
    bool needs_folder; /* for files that its trials share; it goes when they are done */

    /* Drops the parameters that mean nothing in this case, and refuses what cannot work. */
    bool (*resolve)(json_t *params, const struct machine *machine, struct evac_error *error);
    uint64_t (*memory_bytes)(const json_t *params);
    /* In a process of its own. NULL if `run` cannot run it. */
    bool (*measure)(struct trial *trial, struct evac_error *error);

    /* These may be NULL. With all of its cases at hand, once they are summarised: */
    void (*conclude)(json_t *cases);
    /* Adds cells to a case's row of the table, by heading. */
    void (*add_cells)(const json_t *one_case, json_t *row);
    /* Adds sentences to the array, for the foot of the table. */
    void (*add_findings)(const json_t *cases, json_t *findings);
};

const struct benchmark *benchmark_at(size_t index);
const struct benchmark *benchmark_named(const char *name);
const struct benchmark *benchmark_of(const json_t *one_case);

/* NULL if the list does not set it. */
const char *setting_values(const struct setting *settings, const char *key);

/* The list ends in NULL. */
void drop_parameters(json_t *params, const char *const *keys);

/* A new array of the cases that belong to the benchmark. */
json_t *cases_of(const json_t *cases, const struct benchmark *benchmark);

/* The parameters that are not the same in all the cases, as a new object's keys. */
json_t *varying_parameters(const json_t *cases);

/* The case's benchmark and parameters, without `ignored` if that is not NULL, as text. Free it. */
char *case_identity(const json_t *one_case, const char *ignored);

/* A new object of the cases by that identity, and the one in it that shares a case's; or NULL. */
json_t *index_cases(const json_t *cases, const char *ignored);
json_t *find_case(const json_t *index, const json_t *like, const char *ignored);

static inline json_t *params_of(const json_t *one_case)
{
    return json_object_get(one_case, "params");
}

static inline json_t *samples_of(const json_t *one_case)
{
    return json_object_get(one_case, "samples");
}
