/* A benchmark declares what to sweep, how to measure one case, and what to show. */
#pragma once

#include "model/metric.h"
#include "model/params.h"

struct bench_case;
struct cases;
struct figure;
struct result;
struct table;
struct trial;

/* A parameter and its comma list. Lists of settings end in a NULL parameter. */
struct setting {
    const struct parameter *parameter;
    const char *values;
};

struct settings {
    VECTOR_MEMBERS(struct setting);
};

#define SETTINGS(...) ((const struct setting[]){__VA_ARGS__, {0}})

/* NULL if the list, which may be NULL, does not set it. */
const char *setting_values(const struct setting *settings, const struct parameter *parameter);

/* A further default sweep: the defaults, overridden by these settings. It is left out if the user
 * sets any parameter that a study sets, other than the workers. */
struct study {
    const char *name;
    const struct setting *settings;
};

/* A metric that the benchmark summarises for each case. Lists end in a NULL metric. */
struct column {
    const struct metric *metric;
    const char *heading; /* NULL keeps it out of tables */
};

/* How many times shorter a case's headline time is than that of its baseline: the case that differs
 * only in one parameter. */
struct speed_up {
    const struct metric *metric;
    const struct parameter *varied[2]; /* that parameter, as a list of one */
    struct value baseline;
    const char *baseline_name; /* "with one worker" */
    bool needs_sweep;          /* no case has it unless the parameter varies */
    /* False for a case that does other work than its baseline. May be NULL. */
    bool (*is_comparable)(const struct params *params);
};

#define SPEED_UPS(...) ((const struct speed_up *const[]){__VA_ARGS__, NULL})

struct benchmark {
    const char *name;
    const char *summary;
    const struct setting *defaults; /* the parameters that it takes: see benchmark_settings() */
    const struct study *studies;    /* ending in a NULL name; may be NULL */
    const struct setting *quick;    /* what each preset changes; NULL if it is in no suite */
    const struct setting *full;
    /* What counting changes, in place of those; NULL if it cannot be counted. */
    const struct setting *counted;
    const struct setting *counted_quick; /* and further for the quick suite; NULL if not in it */
    const char *why_not_counted;         /* NULL for "it follows the clock" */
    const struct column *columns;        /* the first is its headline */
    const struct figure *figures;        /* ending in a NULL name */
    const struct speed_up *const *speed_ups; /* may be NULL */
    bool is_series;    /* its samples are consecutive pauses, not repeats of one */
    bool needs_folder; /* a scratch folder, for files that its trials share */

    /* For findings. Either may be NULL. */
    const char *topic;                /* what they call its measurements, if not by its name */
    const struct column *key_metrics; /* they open with these, and a heading is the subject */

    /* Drops the parameters that mean nothing in this case, and refuses what cannot work. */
    bool (*resolve)(struct params *params, const struct machine *machine, struct evac_error *error);
    uint64_t (*memory_bytes)(const struct params *params, const struct topology *topology);
    /* Takes one fork's samples, in a process of its own. NULL if `run` cannot run it. */
    bool (*measure)(struct trial *trial, struct evac_error *error);

    /* The rest may be NULL. False leaves a study's case out, where `resolve` would refuse it. */
    bool (*can_study)(const struct params *params);
    /* False if files that it needs are not installed. A suite then warns, and goes on without. */
    bool (*has_input)(const struct params *given, struct evac_error *error);
    /* Replaces `auto` where the default depends on the case. It wins over what --jdk implies. */
    bool (*choose_defaults)(struct params *params, struct evac_error *error);
    /* For a benchmark whose cases do not all time the same thing. */
    const struct metric *(*choose_headline)(const struct params *params);
    /* Adds to the summaries what takes more than one case or one metric. */
    void (*conclude)(const struct cases *cases);
    /* After a run: warns of what a case's summary shows. */
    void (*warn_of_summary)(struct result *result, struct bench_case *one_case);
    /* Adds cells to the table's last row, which is the case's. */
    void (*add_cells)(const struct bench_case *one_case, struct table *table);
    /* Adds sentences for the foot of the table. */
    void (*add_findings)(const struct cases *cases, struct texts *findings);
};

static inline const struct metric *headline_metric(const struct benchmark *benchmark)
{
    return benchmark->columns[0].metric;
}

/* NULL past the last one. */
static inline const struct speed_up *speed_up_at(const struct benchmark *benchmark, size_t index)
{
    return benchmark->speed_ups ? benchmark->speed_ups[index] : NULL;
}

/*
 * Every parameter that the benchmark takes, in the order in which a case lists them: its defaults,
 * and their other companions, such as the engines' options, at `auto`. These come straight after
 * their parameter, or after the last of its companions that the defaults list.
 */
struct settings benchmark_settings(const struct benchmark *benchmark);

/* At start-up: the program's benchmarks, ending in NULL. */
void register_benchmarks(const struct benchmark *const *benchmarks);

/* NULL past the last one, or for an unknown name. */
const struct benchmark *benchmark_at(size_t index);
const struct benchmark *benchmark_named(const char *name);
extern const struct choices benchmark_choices;

/* For a name in a result file. One that this build lacks gets a stand-in, so its cases are kept. */
const struct benchmark *stored_benchmark(const char *name);

static inline bool is_known_benchmark(const struct benchmark *benchmark)
{
    return benchmark_named(benchmark->name) != NULL;
}
