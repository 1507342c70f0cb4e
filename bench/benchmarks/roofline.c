/* What the machine and the shapes allow, and how near to that the engines come. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/shape_pause.h"
#include "model/summary.h"
#include "render/figures/figure.h"
#include "scenes/probes.h"
#include "stats/statistics.h"
#include "trial/testbed.h"

#include <stdlib.h>

struct name subject_names(size_t index)
{
    static const struct name names[] = {
        {"machine", "bare loops: bandwidth, latency, atomics, and the node-to-node matrix"},
        {"pause", "a shape's pause, each sample beside a bare copy of as many bytes"},
        {0},
    };
    return names[index];
}

static bool is_about_machine(const json_t *params)
{
    return same_text(get_text(params, "subject"), "machine");
}

static bool resolve(json_t *params, const struct machine *machine, struct evac_error *error)
{
    if (is_about_machine(params)) {
        drop_engine(params);
        drop_parameters(params, (const char *[]){"shape", "seed", NULL});
    }
    return resolve_heap(params, shape_pause_demand(params, 0), machine, error);
}

static uint64_t memory_bytes(const json_t *params)
{
    return process_bytes_for(params, shape_pause_demand(params, 0));
}

static bool probe_heap(struct trial *trial, struct evac_error *error)
{
    uint64_t live = get_count(trial->params, "live");
    warn_if_cached(trial);
    struct testbed testbed;
    bool done = testbed_open(&testbed, trial, shape_pause_demand(trial->params, 0), error);
    for (unsigned round = 0; done && round <= trial->samples; round++) {
        json_t *limits = json_object();
        counters_start(trial->counters);
        done = (probe_bandwidth(testbed.heap, trial->pool, live, limits) &&
                probe_latencies(testbed.heap, trial->pool, live, limits)) ||
               FAIL(error, "verification failed: a bare loop computed the wrong answer");
        counters_stop(trial->counters);
        if (round > 0)
            json_object_update(trial_add_sample(trial), limits);
        json_decref(limits);
    }
    testbed_close(&testbed);
    return done;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    if (!is_about_machine(trial->params))
        return measure_shape_pause(
            trial, (struct shape_pause){.probes_bandwidth = true, .profiles_graph = true}, error);
    if (!probe_heap(trial, error))
        return false;
    /* The matrix is one thread's, and takes nodes x nodes runs: once in a fork is enough. */
    return trial->pool->size > 1 ||
           probe_nodes(trial->topology, get_count(trial->params, "live"),
                       wants_huge_pages(trial->params),
                       object_member(json_array_get(samples_of(trial->reply), 0), "node_matrix")) ||
           FAIL(error, "verification failed: a bare loop computed the wrong answer");
}

static double bare_gb_per_second(const json_t *sample)
{
    return get_number(sample, "bare_copied_bytes") / get_number(sample, "bare_copy_ns");
}

static double bandwidth_fraction(const json_t *sample)
{
    return sample_gb_per_second(sample) / bare_gb_per_second(sample);
}

static double load_latency_ns(const json_t *sample)
{
    return get_number(sample, "load_latency_ns");
}

static bool is_machine_case(const json_t *one_case)
{
    return is_about_machine(params_of(one_case));
}

static void plot_access_costs(struct chart *chart, const struct plotted_case *plotted)
{
    static const struct name costs[] = {
        {"load_latency_ns", "a dependent load"},
        {"overlapped_miss_ns", "an overlapped miss"},
        {"own_atomic_ns", "a CAS on an own line"},
        {"shared_atomic_ns", "an add to one shared line"},
    };
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        struct position position = plotted->position;
        position.series = costs[i].summary;
        chart_add(chart, position, point_of(case_estimate(plotted->one_case, costs[i].name)));
    }
}

static struct point matrix_cell(const json_t *samples, const char *from, const char *to,
                                double (*value_of)(const json_t *cell))
{
    double *values = allocate(json_array_size(samples), sizeof *values);
    size_t count = 0, i;
    json_t *sample;
    json_array_foreach (samples, i, sample) {
        values[count] = value_of(
            json_object_get(json_object_get(json_object_get(sample, "node_matrix"), from), to));
        if (!isnan(values[count]))
            count++;
    }
    struct point point = point_of(estimate_median(values, count));
    free(values);
    return point;
}

static void plot_matrix(struct chart *chart, const struct plotted_case *plotted,
                        double (*value_of)(const json_t *cell))
{
    const json_t *samples = samples_of(plotted->one_case);
    const char *from, *to;
    json_t *row, *cell;
    json_object_foreach (json_object_get(json_array_get(samples, 0), "node_matrix"), from, row) {
        char *series = format_text("a thread on node %s", from);
        json_object_foreach (row, to, cell)
            chart_add(chart,
                      (struct position){plotted->position.panel, series, plotted->position.variant,
                                        to, NAN},
                      matrix_cell(samples, from, to, value_of));
        free(series);
    }
}

static void plot_node_latency(struct chart *chart, const struct plotted_case *plotted)
{
    plot_matrix(chart, plotted, load_latency_ns);
}

static void plot_node_bandwidth(struct chart *chart, const struct plotted_case *plotted)
{
    plot_matrix(chart, plotted, bare_gb_per_second);
}

static bool has_several_nodes(const json_t *one_case)
{
    const json_t *matrix = json_object_get(json_array_get(samples_of(one_case), 0), "node_matrix");
    return json_object_size(json_object_iter_value(json_object_iter((json_t *)matrix))) > 1;
}

static const struct figure figures[] = {
    {
        .name = "roofline-share",
        .title = "Each engine against this machine's copy bandwidth",
        .caption = "Bytes copied per second of the whole pause, over those of a bare copy by the "
                   "same workers on the same memory just before. Only byte-arrays can come near: "
                   "small objects also cost instructions, misses and a write to each original.",
        .kind = CHART_BARS,
        .columns = 1,
        .across = "shape",
        .series = "engine",
        .metric = "bandwidth_fraction",
        .y = {"% of the bare copy", SCALE_LINEAR, 0.01},
    },
    {
        .name = "roofline-bandwidth",
        .title = "Copy bandwidth",
        .caption = "The faster of libc's memcpy and a loop of streamed stores, over all workers. "
                   "A byte that is read and written counts once.",
        .kind = CHART_BARS,
        .across = "workers",
        .accepts = is_machine_case,
        .metric = "bare_gb_per_second",
        .x = {"workers"},
        .y = {"GB/s"},
    },
    {
        .name = "roofline-access",
        .title = "What one access costs a worker",
        .caption = "All workers run the same loop at once. G1's loop pays about a dependent load "
                   "for each scattered object, and a prefetch FIFO an overlapped miss.",
        .kind = CHART_BARS,
        .across = "workers",
        .accepts = is_machine_case,
        .plot = plot_access_costs,
        .x = {"workers"},
        .y = {"ns"},
    },
    {
        .name = "roofline-node-latency",
        .title = "Latency from node to node",
        .caption = "One thread's dependent loads.",
        .kind = CHART_BARS,
        .accepts = has_several_nodes,
        .plot = plot_node_latency,
        .x = {"the memory's node"},
        .y = {"ns"},
    },
    {
        .name = "roofline-node-bandwidth",
        .title = "Bandwidth from node to node",
        .caption = "One thread's bare copy, within one node's memory.",
        .kind = CHART_BARS,
        .accepts = has_several_nodes,
        .plot = plot_node_bandwidth,
        .x = {"the memory's node"},
        .y = {"GB/s"},
    },
    IDEAL_PARALLELISM_FIGURE("roofline-parallelism"),
    {0},
};

const struct benchmark roofline_benchmark = {
    .name = "roofline",
    .summary = "the machine's limits, and each engine's share of them",
    .defaults =
        (const struct setting[]){
            {"subject", "all"},
            {"shape", "all"},
            {"live", "128M"},
            {"workers", "sweep"},
            {"placement", "compact"},
            {"engine", "all"},
            {"without", "auto"},
            ENGINE_SETTINGS,
            {"memory", "local"},
            {"pages", "huge"},
            {"region_size", "4M"},
            {"seed", "1"},
            {"samples", "3"},
            {"forks", "3"},
            {0},
        },
    .metrics =
        (const struct bench_metric[]){
            {"bare_copy_ns", UNIT_NS, "bare copy",
             "the faster of libc_copy_ns and streamed_copy_ns", NULL},
            {"bare_gb_per_second", UNIT_RATIO, "GB/s", "10^9 bytes per second of that",
             bare_gb_per_second},
            {"load_latency_ns", UNIT_NS, "load", "a load whose address comes from the last", NULL},
            {"overlapped_miss_ns", UNIT_NS, "overlapped",
             "a prefetched miss, and a write to its line", NULL},
            {"own_atomic_ns", UNIT_NS, "CAS", "a CAS on a line of the worker's own", NULL},
            {"shared_atomic_ns", UNIT_NS, "shared add", "an add to a line that all workers add to",
             NULL},
            {"pause_ns", UNIT_NS, "pause", NULL, NULL},
            {"bandwidth_fraction", UNIT_FRACTION, "of limit",
             "the pause's bytes per second over the bare copy's", bandwidth_fraction},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
};
