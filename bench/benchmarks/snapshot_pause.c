#include "benchmarks/snapshot_pause.h"

#include "benchmarks/shape_pause.h"
#include "model/summary.h"
#include "scenes/corpus.h"
#include "scenes/locality.h"
#include "scenes/shape.h"
#include "scenes/snapshot_heap.h"
#include "trial/buffer_room.h"
#include "trial/fixture.h"
#include "trial/policy_run.h"

#include <inttypes.h>

static bool parse_corpus(const char *text, const struct machine *machine, struct values *values,
                         struct evac_error *error)
{
    (void)machine;
    if (!same_text(text, "all"))
        return true;
    for (size_t i = 0; corpus_program_at(i); i++)
        APPEND(*values, text_value(corpus_program_at(i)));
    return check_corpus(error);
}

DEFINE_PARAMETER(snapshot, "a program of the corpus, 'all' of them, or a file from 'capture'",
                 .is_path = true, .parse_special = parse_corpus, .is_input = true);
DEFINE_METRIC(copied_over_jvm, "the bytes copied for each tile, over those that the JVM copied",
              .unit = UNIT_RATIO);

static const struct snapshot *snapshot_of(const struct params *params, struct evac_error *error)
{
    return load_snapshot(param_text(params, &snapshot_parameter), error);
}

static void set_if_auto(struct params *params, const struct parameter *parameter,
                        struct value value)
{
    if (is_auto(param_value(params, parameter)))
        set_param(params, parameter, value);
}

/* A JVM that had its release's usual layout would have another release's after an upgrade. One
 * that had another, by a flag or for its heap's size, would keep it. */
bool choose_snapshot_defaults(struct params *params, struct evac_error *error)
{
    const struct snapshot *snapshot = snapshot_of(params, error);
    if (!snapshot)
        return false;
    struct value release = number_value(nearest_release(snapshot->jvm.jdk));
    struct value layout = choice_value(&layout_parameter, snapshot->jvm.layout);
    struct params as_captured = {1, {{&jdk_parameter, release}}};
    if (!same_text(layout.text, release_choice(&as_captured, &layout_parameter)))
        set_if_auto(params, &layout_parameter, layout);
    set_if_auto(params, &jdk_parameter, release);
    set_if_auto(params, &region_size_parameter,
                number_value(fmax((double)snapshot->jvm.region_bytes, region_size_parameter.min)));
    return true;
}

/* A snapshot as a case rebuilds it. */
struct rebuilding {
    const struct snapshot *snapshot;
    enum layout_kind layout;
    uint64_t region_bytes;
    uint64_t asked_live_bytes;

    uint32_t tiles;
    struct snapshot_sizes *sizes; /* by pause */
};

/* The fewest with which the largest pause reaches --live. */
static uint32_t count_tiles(const struct rebuilding *rebuilding)
{
    const struct snapshot *snapshot = rebuilding->snapshot;
    uint64_t largest = 0;
    for (size_t i = 0; rebuilding->asked_live_bytes > 0 && i < snapshot->pauses.count; i++) {
        struct snapshot_scene one = {snapshot, i, 1};
        largest = max_size(
            largest, measure_snapshot(&one, LAYOUT_WIDE, rebuilding->region_bytes).live_bytes);
    }
    if (largest == 0)
        return 1;
    return (uint32_t)min_size(divide_up(rebuilding->asked_live_bytes, largest), UINT32_MAX);
}

/* Measuring visits every object, so the cases of a sweep share what it finds. */
static struct rebuilding rebuilding_for(const struct params *params)
{
    static VECTOR_OF(struct rebuilding) known;
    struct evac_error unused; /* the snapshot has been loaded before */
    struct rebuilding wanted = {
        .snapshot = snapshot_of(params, &unused),
        .layout = layout_of(params).kind,
        .region_bytes = param_count(params, &region_size_parameter),
        .asked_live_bytes = param_count(params, &live_parameter),
    };
    FOR_EACH (other, known)
        if (other->snapshot == wanted.snapshot && other->layout == wanted.layout &&
            other->region_bytes == wanted.region_bytes &&
            other->asked_live_bytes == wanted.asked_live_bytes)
            return *other;

    wanted.tiles = count_tiles(&wanted);
    wanted.sizes = allocate_lasting(wanted.snapshot->pauses.count * sizeof *wanted.sizes);
    for (size_t i = 0; i < wanted.snapshot->pauses.count; i++)
        wanted.sizes[i] =
            measure_snapshot(&(struct snapshot_scene){wanted.snapshot, i, wanted.tiles},
                             wanted.layout, wanted.region_bytes);
    APPEND(known, wanted);
    return wanted;
}

/* The JVM's survivor space keeps its bytes in any region size, and each tile brings its own. */
static uint64_t survivor_space_bytes(const struct rebuilding *rebuilding, size_t pause)
{
    const struct snapshot *snapshot = rebuilding->snapshot;
    return (uint64_t)fmin((double)snapshot->pauses.items[pause].jvm.max_survivor_regions *
                              (double)snapshot->jvm.region_bytes * rebuilding->tiles,
                          (double)MAX_HEAP_BYTES);
}

/* Enough for every pause. */
static struct heap_demand demand_of(const struct params *params)
{
    struct rebuilding rebuilding = rebuilding_for(params);
    struct heap_demand demand = {.older_ages = MAX_AGE - 1};
    for (size_t i = 0; i < rebuilding.snapshot->pauses.count; i++) {
        const struct snapshot_sizes *sizes = &rebuilding.sizes[i];
        demand.mutator_bytes =
            max_size(demand.mutator_bytes, sizes->young_regions * rebuilding.region_bytes);
        uint64_t humongous = sizes->humongous_regions * rebuilding.region_bytes;
        demand.humongous_bytes = max_size(demand.humongous_bytes, humongous);
        demand.old_bytes =
            max_size(demand.old_bytes, sizes->old_regions * rebuilding.region_bytes - humongous);
        demand.survivor_bytes = max_size(demand.survivor_bytes, sizes->live_bytes);
        demand.survivor_space_bytes =
            max_size(demand.survivor_space_bytes, survivor_space_bytes(&rebuilding, i));
        demand.outside_bytes = max_size(demand.outside_bytes, sizes->table_bytes);
    }
    return demand;
}

bool resolve_snapshot_pause(struct params *params, const struct machine *machine,
                            struct evac_error *error)
{
    const struct snapshot *snapshot = snapshot_of(params, error);
    if (!snapshot)
        return false;
    if (snapshot->pauses.count == 1)
        DROP_PARAMS(params, &model_parameter, &confidence_parameter);
    return resolve_heap(params, demand_of(params), machine, error);
}

uint64_t snapshot_pause_memory_bytes(const struct params *params, const struct topology *topology)
{
    return process_bytes_for(params, demand_of(params), topology);
}

struct scene {
    struct rebuilding rebuilding;
    size_t pause;      /* the one that the heap holds */
    size_t *old_bytes; /* by region, before that pause */
};

static const struct jvm_pause *jvm_pause_of(const struct scene *scene)
{
    return &scene->rebuilding.snapshot->pauses.items[scene->pause].jvm;
}

/* Our workers' buffers, on all our nodes, must not crowd out survivors that the JVM had room for.
 */
static uint32_t survivor_regions(const struct scene *scene, const struct trial *trial)
{
    const struct rebuilding *rebuilding = &scene->rebuilding;
    uint64_t bytes = survivor_space_bytes(rebuilding, scene->pause);
    uint64_t copies = min_size(bytes, rebuilding->sizes[scene->pause].live_bytes);
    uint64_t crowding =
        bytes > 0 ? crowding_bytes(buffer_users_of(trial->params, trial->topology), copies) : 0;
    return (uint32_t)min_size(divide_up(bytes, rebuilding->region_bytes) +
                                  crowding / rebuilding->region_bytes,
                              UINT32_MAX);
}

/* A series warms up on its first pause, and runs its last once more under the verifier. */
static bool build(struct fixture *fixture, struct plan *plan, void *context)
{
    struct scene *scene = context;
    const struct snapshot *snapshot = scene->rebuilding.snapshot;
    scene->pause = min_size(fixture->trial->measured->samples.count, snapshot->pauses.count - 1);
    plan->max_survivor_regions = survivor_regions(scene, fixture->trial);
    if (!has_param(fixture->trial->params, &tenuring_parameter))
        plan->tenuring_threshold =
            (unsigned)min_size(jvm_pause_of(scene)->tenuring_threshold, MAX_AGE);

    struct builder builder = fixture_builder(fixture);
    build_snapshot(&builder,
                   &(struct snapshot_scene){snapshot, scene->pause, scene->rebuilding.tiles});
    free(scene->old_bytes);
    scene->old_bytes = old_bytes_by_region(fixture->heap);
    /* Before the warm-up, so that no sample finds the caches as the walk leaves them. */
    if (!builder.is_full && measures_young_work(fixture->trial) &&
        !fixture->trial->measured->young_work)
        note_young_work(fixture->trial, fixture->heap);
    return !builder.is_full;
}

/* In a sample, these make the object `captured`. */
static const struct metric *captured_metric(const char *key)
{
    return member_metric("captured", key);
}

static void add_jvm_figures(struct sample *sample, const struct scene *scene)
{
    const struct jvm_pause *jvm = jvm_pause_of(scene);
    double copied = sample_value(sample, PAUSE_METRIC(COPIED_BYTES)) / scene->rebuilding.tiles;
    sample_set(sample, &copied_over_jvm_metric,
               jvm->copied_bytes > 0 ? copied / jvm->copied_bytes : NAN);
    sample_set(sample, captured_metric("workers"), jvm->workers > 0 ? (double)jvm->workers : NAN);
    sample_set(sample, captured_metric("pause_ns"), round(jvm->pause_ns));
    sample_set(sample, captured_metric("object_copy_ns"), round(jvm->object_copy_ns));
    sample_set(sample, captured_metric("copied_bytes"), jvm->copied_bytes);
}

static bool check(const struct fixture *fixture, void *context, struct evac_error *error)
{
    const struct scene *scene = context;
    struct sample *sample = latest_sample(fixture->trial);
    if (sample) {
        measure_survivor_locality(fixture->heap, scene->old_bytes, sample);
        add_jvm_figures(sample, scene);
    }
    const uint64_t *values = fixture->collector->record.values;
    uint64_t survived = values[METRIC_COPIED_BYTES] + values[METRIC_FAILED_BYTES];
    uint64_t live = scene->rebuilding.sizes[scene->pause].live_bytes;
    return survived == live ||
           FAIL(error, "verification failed: %" PRIu64 " bytes survived, of %" PRIu64, survived,
                live);
}

/* The later pauses of a series have no warm-up, so they are built once more after the samples. */
static bool note_work_of_later_pauses(struct fixture *fixture, const struct rebuilding *rebuilding,
                                      struct evac_error *error)
{
    for (size_t i = 1; i < rebuilding->snapshot->pauses.count; i++) {
        heap_reset(fixture->heap);
        struct builder builder = fixture_builder(fixture);
        build_snapshot(&builder,
                       &(struct snapshot_scene){rebuilding->snapshot, i, rebuilding->tiles});
        if (builder.is_full)
            return fail_heap_full(fixture, error);
        note_young_work(fixture->trial, fixture->heap);
    }
    return true;
}

static double median_captured(const struct bench_case *measured, const char *key)
{
    return round(case_median(measured, captured_metric(key)));
}

static void add_facts(struct bench_case *measured, const struct rebuilding *rebuilding)
{
    const struct snapshot_jvm *jvm = &rebuilding->snapshot->jvm;
    measured->tiles = rebuilding->tiles;
    measured->laid_out_afresh =
        rebuilding->layout != jvm->layout || rebuilding->region_bytes != jvm->region_bytes;
    measured->captured = allocate_lasting(sizeof *measured->captured);
    *measured->captured = (struct captured_pause){
        .jdk = jvm->jdk,
        .layout = choice_value(&layout_parameter, jvm->layout).text,
        .region_bytes = jvm->region_bytes,
        .pauses = rebuilding->snapshot->pauses.count,
        .workers = median_captured(measured, "workers"),
        .pause_ns = median_captured(measured, "pause_ns"),
        .object_copy_ns = median_captured(measured, "object_copy_ns"),
        .copied_bytes = median_captured(measured, "copied_bytes"),
    };
}

bool measure_snapshot_pause(struct trial *trial, struct evac_error *error)
{
    const struct snapshot *snapshot = snapshot_of(trial->params, error);
    if (!snapshot)
        return false;
    if (snapshot->pauses.count > 1)
        trial->samples = (unsigned)snapshot->pauses.count;
    struct scene scene = {.rebuilding = rebuilding_for(trial->params)};
    AUTO_FIXTURE struct fixture fixture = {0};
    bool done = fixture_open(&fixture, trial, demand_of(trial->params), error) &&
                fixture_repeat(&fixture,
                               &(struct repeated_pause){build, check, &scene, DETAIL_COPY}, error);
    if (done && measures_young_work(trial))
        done = note_work_of_later_pauses(&fixture, &scene.rebuilding, error);
    free(scene.old_bytes);
    add_facts(trial->measured, &scene.rebuilding);
    return done;
}
