#include "trial/closed_loop.h"

#include "base/process.h"
#include "cycle/controller.h"
#include "heap/regions.h"
#include "host/machine.h"
#include "platform/clock.h"

#include <inttypes.h>
#include <stdlib.h>

/* The mutator reports after so many steps: often enough for eden to end within a region. */
enum { STEPS_PER_SLICE = 4 };

struct name rule_names(size_t index)
{
    static const struct name names[] = {
        [RULES_JDK_14] = {"jdk-14", "seeds fade slowly, and eden is priced one region too large"},
        [RULES_JDK_25] = {"jdk-25", "with those mended, and pending cards charged for their scan"},
        {0},
    };
    return names[index];
}

struct name ihop_names(size_t index)
{
    static const struct name names[] = {
        {"adaptive", "from the marking time and the old allocation rate, once both are known"},
        {"static", "at 45% of the heap"},
        {0},
    };
    return names[index];
}

struct name mixed_names(size_t index)
{
    static const struct name names[] = {
        {"abortable", "the last old regions are optional (JEP 344)"},
        {"whole", "all that the forecast has time for are collected, as up to JDK 11"},
        {0},
    };
    return names[index];
}

struct name verify_names(size_t index)
{
    static const struct name names[] = {
        {"last", "one more pause at the end"},
        {"every", "each pause, which cools the caches before it"},
        {0},
    };
    return names[index];
}

struct mutator mutator_for(const struct testbed *testbed)
{
    const json_t *params = testbed->trial->params;
    return (struct mutator){
        .builder = testbed_builder(testbed),
        .workload = workload_named(get_text(params, "workload")),
        .live_bytes = get_count(params, "live"),
        .reclaim_ratio = get_number(params, "reclaim_ratio"),
        .cache_share = get_number(params, "cache_share"),
        .buffered_bytes = get_count(params, "buffered"),
    };
}

void drop_unused_workload_parameters(json_t *params)
{
    const struct workload *workload = workload_named(get_text(params, "workload"));
    if (!workload->allocates_humongous)
        json_object_del(params, "reclaim_ratio");
    if (!workload->has_old_table)
        drop_parameters(params, (const char *[]){"cache_share", "buffered", NULL});
}

struct loop {
    struct testbed *testbed;
    struct controller *controller;
    struct mutator mutator;
    uint64_t pauses;
    uint64_t allocated_bytes;
    FILE *spool; /* the samples wait there, so that resident_bytes is the collector's own */
};

static void write_decision(void *context, const char *decision)
{
    const struct loop *loop = context;
    double seconds = loop->controller ? (double)loop->controller->clock_ns / NS_PER_SECOND : 0;
    fprintf(loop->testbed->trial->decisions, "[%.3fs] %s\n", seconds, decision);
}

static struct policy_config config_for(struct loop *loop, uint64_t fixed_eden_bytes)
{
    const struct trial *trial = loop->testbed->trial;
    const json_t *params = trial->params;
    /* A benchmark without a goal only scores the models, and all must meet the same pauses. */
    bool has_goal = json_object_get(params, "pause_goal") != NULL;
    double goal_ns = has_goal ? get_number(params, "pause_goal") : 200.0 * NS_PER_MS;
    return (struct policy_config){
        .model = has_goal ? cost_model_named(get_text(params, "model")) : &copied_model,
        .rules = same_text(get_text(params, "rules"), "jdk-25") ? RULES_JDK_25 : RULES_JDK_14,
        .goal_ns = goal_ns,
        .interval_ns = json_object_get(params, "pause_interval")
                           ? get_number(params, "pause_interval")
                           : goal_ns + NS_PER_MS,
        .sigma = get_number(params, "confidence") / 100,
        .max_tenuring = (unsigned)get_count(params, "tenuring"),
        .static_ihop = same_text(get_text(params, "ihop"), "static"),
        .all_regions_initial = same_text(get_text(params, "mixed"), "whole"),
        .mixed_pauses = get_count(params, "mixed_pauses"),
        .fixed_eden_regions =
            (uint32_t)divide_up(fixed_eden_bytes, loop->testbed->heap->region_bytes),
        .tracer = trial->decisions ? write_decision : NULL,
        .tracer_context = loop,
    };
}

static uint64_t resident_bytes(void)
{
    char *text = read_field("/proc/self/status", "VmRSS");
    uint64_t bytes = text ? strtoull(text, NULL, 10) * KIB : NOT_MEASURED;
    free(text);
    return bytes;
}

static void spool_sample(struct loop *loop)
{
    const struct controller *controller = loop->controller;
    const struct pause_record *record = &controller->record;
    const struct pause_choice *choice = &controller->policy.choice;
    json_t *sample = trial_new_sample(loop->testbed->trial);
    if (is_evacuation(record->kind)) {
        pause_to_sample(controller->collector, DETAIL_COPY, sample);
        set_number(sample, "forecast_pause_ns", round(choice->predicted_ns));
        set_count(sample, "tenuring_threshold", choice->tenuring.threshold);
        set_count(sample, "initial_old_regions", choice->old.initial);
        set_count(sample, "optional_old_regions", choice->old.optional);
    } else {
        record_to_sample(record, sample);
    }
    set_count(sample, "end_ns", controller->clock_ns);
    set_count(sample, "concurrent_ns", controller->concurrent_ns);
    set_count(sample, "allocated_bytes", loop->allocated_bytes);
    set_count(sample, "capacity_bytes",
              heap_capacity_regions(controller->heap) * controller->heap->region_bytes);
    set_count(sample, "resident_bytes", resident_bytes());
    json_dumpf(sample, loop->spool, JSON_COMPACT);
    json_decref(sample);
}

static bool pause_once(struct loop *loop, bool is_sample, bool is_verified,
                       struct evac_error *error)
{
    struct testbed *testbed = loop->testbed;
    struct trial *trial = testbed->trial;
    const struct pause_record *record = &loop->controller->record;
    if (is_verified && !testbed_verify_before(testbed, error))
        return false;
    if (testbed->log.file)
        phase_log_before(&testbed->log, testbed->heap);
    counters_start(trial->counters);
    if (!controller_pause(loop->controller, error))
        return !is_out_of_memory(error) && FAIL(error, "%s; give a larger --heap", error->message);
    counters_stop(trial->counters);

    if (is_evacuation(record->kind) && !check_ledger(record, error))
        return false;
    if (is_sample)
        spool_sample(loop);
    if (is_sample && testbed->log.file && is_evacuation(record->kind))
        phase_log_after(&testbed->log, testbed->collector);
    if (trial->decisions)
        fprintf(trial->decisions, "[%.3fs] pause %" PRIu64 " was %s, %.2f ms\n",
                (double)loop->controller->clock_ns / NS_PER_SECOND, loop->pauses,
                pause_kind_name(record->kind), (double)record->values[METRIC_PAUSE_NS] / NS_PER_MS);
    loop->pauses++;
    return !is_verified ||
           testbed_verify_after(testbed, record->kind, &loop->controller->last_plan, error);
}

static bool run_slice(struct loop *loop)
{
    struct builder *builder = &loop->mutator.builder;
    uint64_t start = now_ns(), before = builder->allocated_bytes,
             humongous = builder->humongous_bytes;
    for (size_t i = 0; i < STEPS_PER_SLICE && builder->humongous_bytes == humongous; i++)
        mutator_step(&loop->mutator);
    loop->allocated_bytes +=
        builder->allocated_bytes - before - (builder->humongous_bytes - humongous);
    controller_mutator_ran(loop->controller, now_ns() - start, builder->allocated_bytes - before);
    return !builder->is_full;
}

static bool has_run_its_length(const struct loop *loop)
{
    const json_t *params = loop->testbed->trial->params;
    if (json_object_get(params, "pauses"))
        return loop->pauses >= get_count(params, "pauses");
    return loop->pauses > 0 && loop->allocated_bytes >= get_count(params, "allocation");
}

static bool run_to_the_end(struct loop *loop, struct evac_error *error)
{
    bool verifies_every = same_text(get_text(loop->testbed->trial->params, "verify"), "every");
    for (;;) {
        while (controller_wants_pause(loop->controller, STEPS_PER_SLICE * MAX_STEP_BYTES)) {
            enum pause_kind due = loop->controller->due;
            bool is_sample = !has_run_its_length(loop);
            bool is_last = !is_sample && due != PAUSE_REMARK && due != PAUSE_CLEANUP;
            if (!pause_once(loop, is_sample, is_last || verifies_every, error))
                return false;
            if (is_last)
                return true;
        }
        if (!run_slice(loop))
            return fail_heap_full(loop->testbed, error);
    }
}

bool run_closed_loop(struct testbed *testbed, uint64_t fixed_eden_bytes, struct evac_error *error)
{
    struct trial *trial = testbed->trial;
    struct loop loop = {.testbed = testbed, .mutator = mutator_for(testbed)};
    if (!mutator_start(&loop.mutator))
        return fail_heap_full(testbed, error);
    if (trial->decisions) {
        char *params = spell_parameters(trial->params);
        fprintf(trial->decisions, "# fork %u of %s\n", trial->fork, params);
        free(params);
    }
    struct plan plan = plan_for(trial->params);
    if (!(loop.controller =
              controller_create(testbed->collector, config_for(&loop, fixed_eden_bytes), &plan)))
        return FAIL(error, "out of memory for the policy");

    loop.spool = open_scratch_file();
    bool done = run_to_the_end(&loop, error) && flush_scratch_file(loop.spool, error);
    rewind(loop.spool);
    for (json_t *sample; done && (sample = json_loadf(loop.spool, JSON_DISABLE_EOF_CHECK, NULL));)
        json_array_append_new(array_member(trial->reply, "samples"), sample);
    fclose(loop.spool);
    controller_destroy(loop.controller);
    return done;
}
