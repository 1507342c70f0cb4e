/* What the machine and the shapes allow, and how near to that the engines come. */
#include "benchmarks/benchmarks.h"

#include "benchmarks/shape_pause.h"
#include "model/summary.h"
#include "render/figures/dump_figures.h"
#include "scenes/probes.h"
#include "trial/fixture.h"

enum { SUBJECT_MACHINE, SUBJECT_PAUSE };

static const struct name subject_names[] = {
    [SUBJECT_MACHINE] = {"machine",
                         "bare loops: bandwidth, latency, atomics, and the node-to-node matrix"},
    [SUBJECT_PAUSE] = {"pause", "a shape's pause, each sample beside a bare copy of as many bytes"},
    {0},
};

DEFINE_PARAMETER(subject, "what roofline measures", .choices = {.names = subject_names});

static bool is_about_machine(const struct params *params)
{
    return param_choice(params, &subject_parameter) == SUBJECT_MACHINE;
}

static const struct metric *choose_headline(const struct params *params)
{
    return is_about_machine(params) ? &bare_copy_ns_metric : PAUSE_METRIC(PAUSE_NS);
}

static bool resolve(struct params *params, const struct machine *machine, struct evac_error *error)
{
    if (is_about_machine(params)) {
        drop_engine(params);
        DROP_PARAMS(params, &shape_parameter, &layout_parameter, &seed_parameter);
    }
    return resolve_heap(params, shape_pause_demand(params, 0), machine, error);
}

static uint64_t memory_bytes(const struct params *params, const struct topology *topology)
{
    return process_bytes_for(params, shape_pause_demand(params, 0), topology);
}

static bool fail_wrong_loop(struct evac_error *error)
{
    return FAIL(error, "verification failed: a bare loop computed the wrong answer");
}

static bool probe_heap(struct trial *trial, struct evac_error *error)
{
    uint64_t live = param_count(trial->params, &live_parameter);
    warn_if_cached(trial);
    AUTO_FIXTURE struct fixture fixture = {0};
    if (!fixture_open(&fixture, trial, shape_pause_demand(trial->params, 0), error))
        return false;
    for (unsigned round = 0; round <= trial->samples; round++) {
        AUTO_FREE struct measurements limits = {0};
        counters_start(trial->counters);
        if (!probe_bandwidth(fixture.heap, trial->pool, live, &limits) ||
            !probe_latencies(fixture.heap, trial->pool, live, &limits))
            return fail_wrong_loop(error);
        counters_stop(trial->counters);
        if (round == 0)
            continue;
        struct sample *sample = trial_add_sample(trial);
        FOR_EACH (limit, limits)
            sample_set(sample, limit->metric, limit->value);
    }
    return true;
}

static bool measure(struct trial *trial, struct evac_error *error)
{
    if (!is_about_machine(trial->params))
        return measure_shape_pause(
            trial, (struct shape_pause){.probes_bandwidth = true, .profiles_graph = true}, error);
    if (!probe_heap(trial, error))
        return false;
    /* The node matrix takes one thread nodes x nodes runs, so only a fork's first sample has it. */
    return trial->pool->size > 1 ||
           probe_nodes(trial->topology, param_count(trial->params, &live_parameter),
                       wants_huge_pages(trial->params), &trial->measured->samples.items[0]) ||
           fail_wrong_loop(error);
}

DEFINE_METRIC(bare_gb_per_second, "10^9 bytes per second of that",
              .quotient = {&bare_copied_bytes_metric, &bare_copy_ns_metric});

static double bandwidth_fraction(const struct sample *sample)
{
    return sample_value(sample, &gb_per_second_metric) /
           sample_value(sample, &bare_gb_per_second_metric);
}

static DEFINE_METRIC(bandwidth_fraction, "the pause's bytes per second over the bare copy's",
                     .derive = bandwidth_fraction);

static bool is_machine_case(const struct bench_case *one_case)
{
    return is_about_machine(&one_case->params);
}

static void plot_access_costs(struct chart *chart, const struct plotted_case *plotted)
{
    static const struct column costs[] = {
        {&load_latency_ns_metric, "a dependent load"},
        {&overlapped_miss_ns_metric, "an overlapped miss"},
        {&own_atomic_ns_metric, "a CAS on an own line"},
        {&shared_atomic_ns_metric, "an add to one shared line"},
    };
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        struct position position = plotted->position;
        position.series = costs[i].heading;
        chart_add(chart, position, case_estimate(plotted->one_case, costs[i].metric));
    }
}

/* The median of one cell of the node matrix, over the samples that have it. */
static struct estimate cell_estimate(const struct samples *samples, const struct node_probe *cell,
                                     const struct metric *metric)
{
    AUTO_FREE struct numbers values = {0};
    FOR_EACH (sample, *samples) {
        FOR_EACH (probe, sample->node_matrix) {
            if (probe->cpu_node != cell->cpu_node || probe->memory_node != cell->memory_node)
                continue;
            double value =
                sample_value(&(struct sample){.measurements = probe->measurements}, metric);
            if (!isnan(value))
                APPEND(values, value);
        }
    }
    return estimate_median(&values);
}

static void plot_node_matrix(struct chart *chart, const struct plotted_case *plotted)
{
    const struct samples *samples = &plotted->one_case->samples;
    FOR_EACH (cell, samples->items[0].node_matrix) {
        struct position position = plotted->position;
        position.series = format_text("a thread on node %d", cell->cpu_node);
        position.tick = format_text("%d", cell->memory_node);
        position.x = NAN;
        chart_add(chart, position, cell_estimate(samples, cell, plotted->figure->metric));
    }
}

static bool has_several_nodes(const struct bench_case *one_case)
{
    if (one_case->samples.count == 0)
        return false;
    const struct sample *first = &one_case->samples.items[0];
    FOR_EACH (cell, first->node_matrix)
        if (cell->memory_node != first->node_matrix.items[0].memory_node)
            return true;
    return false;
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
        .across = &shape_parameter,
        .series = &engine_parameter,
        .metric = &bandwidth_fraction_metric,
        .leads_high = true,
        .y = {"% of the bare copy", SCALE_LINEAR, 0.01},
    },
    {
        .name = "roofline-bandwidth",
        .title = "Copy bandwidth",
        .caption = "The faster of libc's memcpy and a loop of streamed stores, over all workers. "
                   "A byte that is read and written counts once.",
        .kind = CHART_BARS,
        .across = &workers_parameter,
        .accepts = is_machine_case,
        .metric = &bare_gb_per_second_metric,
        .x = {"workers"},
        .y = {"GB/s"},
    },
    {
        .name = "roofline-access",
        .title = "What one access costs a worker",
        .caption = "All workers run the same loop at once. G1's loop pays about a dependent load "
                   "for each scattered object, and a prefetch FIFO an overlapped miss.",
        .kind = CHART_BARS,
        .across = &workers_parameter,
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
        .metric = &load_latency_ns_metric,
        .plot = plot_node_matrix,
        .x = {"the memory's node"},
        .y = {"ns"},
    },
    {
        .name = "roofline-node-bandwidth",
        .title = "Bandwidth from node to node",
        .caption = "One thread's bare copy, within one node's memory.",
        .kind = CHART_BARS,
        .accepts = has_several_nodes,
        .metric = &bare_gb_per_second_metric,
        .plot = plot_node_matrix,
        .x = {"the memory's node"},
        .y = {"GB/s"},
        .leads_high = true,
    },
    IDEAL_PARALLELISM_FIGURE("roofline-parallelism", &subject_parameter),
    {0},
};

const struct benchmark roofline_benchmark = {
    .name = "roofline",
    .summary = "the machine's limits, and each engine's share of them",
    .defaults =
        (const struct setting[]){
            {&subject_parameter, "all"},
            {&shape_parameter, "all"},
            {&live_parameter, "128M"},
            {&workers_parameter, "sweep"},
            {&placement_parameter, "compact"},
            {&engine_parameter, "all"},
            {&memory_parameter, "local"},
            {&pages_parameter, "huge"},
            {&region_size_parameter, "4M"},
            {&seed_parameter, "1"},
            {&samples_parameter, "3"},
            {&forks_parameter, "3"},
            {0},
        },
    .why_not_counted = "it measures the machine",
    .columns =
        (const struct column[]){
            {&bare_copy_ns_metric, "bare copy"},
            {&bare_gb_per_second_metric, "GB/s"},
            {&load_latency_ns_metric, "load"},
            {&overlapped_miss_ns_metric, "overlapped"},
            {&own_atomic_ns_metric, "CAS"},
            {&shared_atomic_ns_metric, "shared add"},
            {PAUSE_METRIC(PAUSE_NS), "pause"},
            {&bandwidth_fraction_metric, "of limit"},
            {0},
        },
    .key_metrics =
        (const struct column[]){
            {&bare_gb_per_second_metric, "A bare copy, in GB/s"},
            {&load_latency_ns_metric, "A dependent load"},
            {&bandwidth_fraction_metric, "A pause's share of the bare copy's bandwidth"},
            {0},
        },
    .figures = figures,
    .resolve = resolve,
    .memory_bytes = memory_bytes,
    .measure = measure,
    .choose_headline = choose_headline,
};
