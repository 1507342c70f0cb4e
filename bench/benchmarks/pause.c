/* The whole pause: cards, remembered sets, other roots, optional increments and failure. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/whole_pause.h"
#include "render/figures/dump_figures.h"
#include "render/figures/phase_figures.h"
#include "render/figures/stacked_figures.h"

static bool measure(struct trial *trial, struct evac_error *error)
{
    return measure_whole_pause(trial, false, error);
}

static DEFINE_METRIC(other_fraction, "other_ns over pause_ns",
                     .quotient = {PAUSE_METRIC(OTHER_NS), PAUSE_METRIC(PAUSE_NS)});

static const struct figure figures[] = {
    {
        .name = "pause-releases",
        .title = "The pause, release by release",
        .caption =
            "The same graph under each release's defaults, as means over the samples. "
            "References take 4 bytes, and JDK 27 has compact headers, unless --layout was given.",
        .kind = CHART_SEGMENTS,
        .columns = 2,
        .across = &jdk_parameter,
        .x = {"ms", SCALE_LINEAR, 1e6},
        .plot = plot_phases_by_release,
    },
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
        .is_timeline = true,
    },
    DESTINATIONS_FIGURE("pause-nodes"),
    DUMP_FIGURES("pause"),
    {0},
};

static const struct study studies[] = {
    {"cards", SETTINGS({&card_density_parameter, "0.1,0.5"})},
    {"mixed", SETTINGS({&old_regions_parameter, "4,16"})},
    {"optional", SETTINGS({&old_regions_parameter, "4"}, {&optional_regions_parameter, "12"})},
    {"failure", SETTINGS({&fail_rate_parameter, "0.0001"})},
    {"imbalance", SETTINGS({&shape_parameter, "list"})},
    {0},
};

const struct benchmark pause_benchmark = {
    .name = "pause",
    .summary = "a whole young or mixed pause, phase by phase",
    .defaults =
        (const struct setting[]){
            {&shape_parameter, "tree"},
            {&heap_dump_parameter, "auto"},
            {&live_parameter, "32M"},
            {&old_size_parameter, "64M"},
            WHOLE_PAUSE_SETTINGS,
            {&workers_parameter, "all"},
            {&placement_parameter, "compact"},
            {&engine_parameter, "all"},
            HEAP_SETTINGS("1M"),
            {&samples_parameter, "5"},
            {&forks_parameter, "5"},
            {0},
        },
    .studies = studies,
    .quick = SETTINGS({&live_parameter, "8M"}, {&old_size_parameter, "16M"},
                      {&workers_parameter, "2?,16?"}, {&engine_parameter, "g1,tuned"},
                      {&samples_parameter, "3"}, {&forks_parameter, "3"}),
    .full = SETTINGS({&workers_parameter, "2?,16?,all"}, {&forks_parameter, "7"}),
    .counted = SETTINGS({&live_parameter, "2M"}, {&old_size_parameter, "16M"}),
    .counted_quick = SETTINGS({&old_regions_parameter, "2"}),
    .columns =
        (const struct column[]){
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {&speed_over_wide_metric, "vs wide"},
            {PAUSE_METRIC(SCAN_HEAP_ROOTS_NS), "card scan"},
            {PAUSE_METRIC(OBJECT_COPY_NS), "copy"},
            {PAUSE_METRIC(EVACUATE_OPTIONAL_NS), "optional"},
            {PAUSE_METRIC(POST_EVACUATE_NS), "post"},
            {&other_fraction_metric, "other"},
            {PAUSE_METRIC(SCANNED_CARDS), NULL},
            {PAUSE_METRIC(TERMINATION_NS), NULL},
            {0},
        },
    .figures = figures,
    .resolve = resolve_whole_pause,
    .memory_bytes = whole_pause_memory_bytes,
    .measure = measure,
    .speed_ups = SPEED_UPS(&speed_up_over_wide),
    .add_findings = add_dump_findings,
};
