/* The whole pause: cards, remembered sets, other roots, optional increments and failure. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/whole_pause.h"
#include "render/figures/dump_figures.h"
#include "render/figures/phase_figures.h"
#include "trial/heap_setup.h"

static bool measure(struct trial *trial, struct evac_error *error)
{
    return measure_whole_pause(trial, false, error);
}

static double other_fraction(const json_t *sample)
{
    return get_number(sample, "other_ns") / get_number(sample, "pause_ns");
}

static const struct figure figures[] = {
    {
        .name = "pause-phases",
        .title = "Where the pause goes",
        .caption =
            "Means over the samples; a parallel phase is the mean over its workers. The rest "
            "is waking the workers, waiting for the last of them, and the log's Other.",
        .kind = CHART_SEGMENTS,
        .x = {"ms", SCALE_LINEAR, 1e6},
        .plot = plot_phases,
    },
    {
        .name = "pause-timeline",
        .title = "The median pause, worker by worker",
        .caption =
            "A worker that runs out of work early shows a long termination. Where scanning and "
            "copying alternate, each is drawn in one piece.",
        .kind = CHART_SEGMENTS,
        .columns = 2,
        .x = {"ms since the pause began", SCALE_LINEAR, 1e6},
        .plot = plot_timeline,
    },
    DUMP_FIGURES("pause"),
    {0},
};

static const struct study studies[] = {
    {"cards", (const struct setting[]){{"card_density", "0.1,0.5"}, {0}}},
    {"mixed", (const struct setting[]){{"old_regions", "4,16"}, {0}}},
    {"optional", (const struct setting[]){{"old_regions", "4"}, {"optional_regions", "12"}, {0}}},
    {"failure", (const struct setting[]){{"fail_rate", "0.0001"}, {0}}},
    {"imbalance", (const struct setting[]){{"shape", "list"}, {0}}},
    {0},
};

const struct benchmark pause_benchmark = {
    .name = "pause",
    .summary = "a whole young or mixed pause, phase by phase",
    .defaults =
        (const struct setting[]){
            {"shape", "tree"},
            {"heap_dump", "auto"},
            {"live", "32M"},
            {"old_size", "64M"},
            WHOLE_PAUSE_SETTINGS,
            {"workers", "all"},
            {"placement", "compact"},
            {"engine", "all"},
            HEAP_SETTINGS("1M"),
            {"samples", "5"},
            {"forks", "5"},
            {0},
        },
    .studies = studies,
    .quick = (const struct setting[]){{"live", "8M"},
                                      {"old_size", "16M"},
                                      {"workers", "2?,16?"},
                                      {"engine", "g1,tuned"},
                                      {"samples", "3"},
                                      {"forks", "3"},
                                      {0}},
    .full = (const struct setting[]){{"workers", "2?,16?,all"}, {"forks", "7"}, {0}},
    .metrics =
        (const struct bench_metric[]){
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"scan_heap_roots_ns", UNIT_NS, "card scan", NULL, NULL},
            {"object_copy_ns", UNIT_NS, "copy", NULL, NULL},
            {"evacuate_optional_ns", UNIT_NS, "optional", NULL, NULL},
            {"post_evacuate_ns", UNIT_NS, "post", NULL, NULL},
            {"other_fraction", UNIT_FRACTION, "other", "other_ns over pause_ns", other_fraction},
            {"scanned_cards", UNIT_COUNT, NULL, NULL, NULL},
            {"termination_ns", UNIT_NS, NULL, NULL, NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve_whole_pause,
    .memory_bytes = whole_pause_memory_bytes,
    .measure = measure,
    .add_findings = add_dump_findings,
};
