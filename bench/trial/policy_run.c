#include "trial/policy_run.h"

#include "base/process.h"
#include "cycle/controller.h"
#include "heap/regions.h"
#include "platform/clock.h"
#include "results/trial_messages.h"

#include <inttypes.h>

/* Mutator steps between checks for a due pause: few enough to fit in a part of one region. */
enum { STEPS_PER_SLICE = 4 };

static DEFINE_NAMES(model_name_at, cost_model_at);

static const struct name rule_names[] = {
    [RULES_JDK_14] = {"jdk-14", "seeds fade slowly, and eden is priced one region too large"},
    [RULES_JDK_17] = {"jdk-17", "also, a mixed pause goes on when little is left to free"},
    [RULES_JDK_21] = {"jdk-21", "also, pending cards are charged for their scan"},
    [RULES_JDK_25] = {"jdk-25",
                      "also, three seeds go at the first sample, and eden is priced right"},
    {0},
};

static const struct name ihop_names[] = {
    [IHOP_ADAPTIVE] = {"adaptive",
                       "from the marking time and the old allocation rate, once both are known"},
    [IHOP_STATIC] = {"static", "at 45% of the heap"},
    {0},
};

static const struct name mixed_names[] = {
    [MIXED_ABORTABLE] = {"abortable", "the last old regions are optional (JEP 344)"},
    [MIXED_WHOLE] = {"whole", "all that the forecast has time for are collected, as up to JDK 11"},
    {0},
};

static const struct name verify_names[] = {
    [VERIFY_LAST] = {"last", "one more pause at the end"},
    [VERIFY_EVERY] = {"every", "each pause, which cools the caches before it"},
    {0},
};

DEFINE_PARAMETER(model,
                 "the cost model that the policy uses, or the only one to score (auto: score all)",
                 .choices = {.name_at = model_name_at}, .has_auto = true);
DEFINE_PARAMETER(confidence,
                 "the safety margin, in hundredths of a deviation: G1ConfidencePercent up to JDK "
                 "21. JDK 25's flag runs the other way, and is 100 less this",
                 .max = 1000);
DEFINE_PARAMETER(
    pause_goal,
    "MaxGCPauseMillis; in `pause`, no optional increment starts after it (auto: all run)",
    .unit = UNIT_NS, .min = 1e3, .max = 3600e9, .has_auto = true);
DEFINE_PARAMETER(
    pause_interval,
    "GCPauseIntervalMillis: no window this long may hold more than a goal of pause (auto: the "
    "goal + 1ms)",
    .unit = UNIT_NS, .min = 1e3, .max = 3600e9, .has_auto = true);
DEFINE_PARAMETER(pauses,
                 "pauses in a series; the first five are not scored (auto: see --allocation)",
                 .min = 6, .max = 1e6, .has_auto = true);
DEFINE_PARAMETER(allocation, "eden bytes that the workload allocates in all, as laid out wide",
                 .unit = UNIT_BYTES, .min = MIB, .max = 1024 * TIB);
DEFINE_PARAMETER(young_size,
                 "eden bytes allocated between pauses (auto: 4 x live, or the policy's choice)",
                 .unit = UNIT_BYTES, .min = MIB, .max = TIB, .has_auto = true);
DEFINE_PARAMETER(rules, "whose arithmetic the policy follows, where releases differ",
                 .choices = {.names = rule_names});
DEFINE_PARAMETER(ihop, "when marking starts", .choices = {.names = ihop_names});
DEFINE_PARAMETER(mixed, "how the policy runs a mixed pause (auto: abortable)",
                 .choices = {.names = mixed_names}, .has_auto = true);
DEFINE_PARAMETER(mixed_pauses,
                 "G1MixedGCCountTarget: the most mixed pauses after one marking (auto: 8)",
                 .min = 1, .max = 1e6, .has_auto = true);
DEFINE_PARAMETER(verify, "which pauses of the policy are verified",
                 .choices = {.names = verify_names});

DEFINE_METRIC(forecast_pause_ns, "what the policy expected the pause to take", .is_real = true);
DEFINE_METRIC(tenuring_threshold, "the age at which the pause promoted objects");
DEFINE_METRIC(initial_old_regions, "old regions in the initial collection set");
DEFINE_METRIC(optional_old_regions, "old regions that the policy chose as optional");
DEFINE_METRIC(end_ns, "the policy's clock at the end of the pause");
DEFINE_METRIC(concurrent_ns, "time spent so far on what G1 does concurrently");
DEFINE_METRIC(allocated_bytes,
              "eden bytes that the workload has allocated so far, as laid out wide");
DEFINE_METRIC(capacity_bytes, "the heap's size after the pause");
DEFINE_METRIC(resident_bytes, "the process's resident memory after the pause");

struct policy_run {
    struct fixture *fixture;
    struct controller *controller;
    struct mutator mutator;
    uint64_t pauses;
    FILE *spool; /* holds the samples until the end, so that they do not count as resident_bytes */
    uint64_t spooled;
};

static void write_decision(void *context, const char *decision)
{
    const struct policy_run *run = context;
    double seconds = run->controller ? (double)run->controller->clock_ns / NS_PER_SECOND : 0;
    fprintf(run->fixture->trial->decisions, "[%.3fs] %s\n", seconds, decision);
}

/* For a benchmark that has no say in a parameter: the choice of its --jdk, or else `usual`. */
static size_t choice_by_release(const struct params *params, const struct parameter *parameter,
                                const char *usual)
{
    const char *choice = release_choice(params, parameter);
    return choice_index(parameter->choices, choice ? choice : usual);
}

static struct policy_config config_for(struct policy_run *run, uint64_t fixed_eden_bytes)
{
    const struct trial *trial = run->fixture->trial;
    const struct params *params = trial->params;
    /* Without a goal the models are only scored, so the pauses must not depend on --model. */
    bool has_goal = has_param(params, &pause_goal_parameter);
    double goal_ns = has_goal ? param_number(params, &pause_goal_parameter) : 200.0 * NS_PER_MS;
    size_t model = has_goal ? param_choice(params, &model_parameter)
                            : choice_by_release(params, &model_parameter, copied_model.name);
    size_t rules = has_param(params, &rules_parameter)
                       ? param_choice(params, &rules_parameter)
                       : choice_by_release(params, &rules_parameter, rule_names[RULES_JDK_14].name);
    return (struct policy_config){
        .model = cost_model_at(model),
        .rules = (enum policy_rules)rules,
        .goal_ns = goal_ns,
        .interval_ns = has_param(params, &pause_interval_parameter)
                           ? param_number(params, &pause_interval_parameter)
                           : goal_ns + NS_PER_MS,
        .sigma = param_number(params, &confidence_parameter) / 100,
        .max_tenuring = (unsigned)param_count(params, &tenuring_parameter),
        .static_ihop = param_choice(params, &ihop_parameter) == IHOP_STATIC,
        .all_regions_initial = param_choice(params, &mixed_parameter) == MIXED_WHOLE,
        .mixed_pauses = param_count(params, &mixed_pauses_parameter),
        .fixed_eden_regions =
            (uint32_t)divide_up(fixed_eden_bytes, run->fixture->heap->region_bytes),
        .tracer = trial->decisions ? write_decision : NULL,
        .tracer_context = run,
    };
}

static uint64_t resident_bytes(void)
{
    const char *text = read_field("/proc/self/status", "VmRSS");
    return text ? strtoull(text, NULL, 10) * KIB : NOT_MEASURED;
}

static void spool_sample(struct policy_run *run)
{
    const struct controller *controller = run->controller;
    const struct pause_record *record = &controller->record;
    const struct pause_choice *choice = &controller->policy.choice;
    AUTO_RELEASE(sample_release) struct sample sample = trial_new_sample(run->fixture->trial);
    if (is_evacuation(record->kind)) {
        sample_add_pause(&sample, controller->collector, DETAIL_COPY);
        sample_set(&sample, &forecast_pause_ns_metric, round(choice->predicted_ns));
        sample_set_count(&sample, &tenuring_threshold_metric, choice->tenuring.threshold);
        sample_set_count(&sample, &initial_old_regions_metric, choice->old.initial);
        sample_set_count(&sample, &optional_old_regions_metric, choice->old.optional);
    } else {
        sample_add_record(&sample, record);
    }
    sample_set_count(&sample, &end_ns_metric, controller->clock_ns);
    sample_set_count(&sample, &concurrent_ns_metric, controller->concurrent_ns);
    sample_set_count(&sample, &allocated_bytes_metric, mutator_wide_bytes(&run->mutator));
    sample_set_count(&sample, &capacity_bytes_metric,
                     heap_capacity_regions(controller->heap) * controller->heap->region_bytes);
    sample_set_count(&sample, &resident_bytes_metric, resident_bytes());
    sample_write(run->spool, &sample);
    run->spooled++;
}

static bool read_spool(struct policy_run *run, struct evac_error *error)
{
    if (!flush_scratch_file(run->spool, error))
        return false;
    rewind(run->spool);
    for (uint64_t i = 0; i < run->spooled; i++) {
        struct sample sample;
        if (!sample_read(run->spool, &sample))
            return FAIL(error, "cannot read the samples back from a scratch file");
        APPEND(run->fixture->trial->measured->samples, sample);
    }
    return true;
}

static bool pause_once(struct policy_run *run, bool is_sample, bool is_verified,
                       struct evac_error *error)
{
    struct fixture *fixture = run->fixture;
    struct trial *trial = fixture->trial;
    const struct pause_record *record = &run->controller->record;
    if (run->controller->due == PAUSE_YOUNG || run->controller->due == PAUSE_FULL)
        pins_renew(&fixture->pins, fixture->heap);
    if (is_verified && !fixture_verify_before(fixture, error))
        return false;
    if (fixture->log.file)
        phase_log_before(&fixture->log, fixture->heap);
    trial_begin_interval(trial, is_sample);
    if (!controller_pause(run->controller, error))
        return !is_out_of_memory(error) && FAIL(error, "%s; give a larger --heap", error->message);
    trial_end_interval(trial);

    if (is_evacuation(record->kind) && !check_ledger(record, error))
        return false;
    warn_of_spills(trial, record);
    if (is_sample)
        spool_sample(run);
    if (is_sample && fixture->log.file && is_evacuation(record->kind))
        phase_log_after(&fixture->log, fixture->collector);
    if (trial->decisions)
        fprintf(trial->decisions, "[%.3fs] pause %" PRIu64 " was %s, %.2f ms\n",
                (double)run->controller->clock_ns / NS_PER_SECOND, run->pauses,
                pause_kind_names[record->kind],
                (double)record->values[METRIC_PAUSE_NS] / NS_PER_MS);
    run->pauses++;
    return !is_verified ||
           fixture_verify_after(fixture, record->kind, &run->controller->last_plan, error);
}

static bool run_slice(struct policy_run *run)
{
    struct builder *builder = &run->mutator.builder;
    uint64_t start = now_ns(), before = builder->allocated_bytes,
             humongous = builder->humongous_bytes;
    for (size_t i = 0; i < STEPS_PER_SLICE && builder->humongous_bytes == humongous; i++)
        mutator_step(&run->mutator);
    controller_mutator_ran(run->controller, now_ns() - start, builder->allocated_bytes - before);
    return !builder->is_full;
}

static bool has_run_its_length(const struct policy_run *run)
{
    const struct params *params = run->fixture->trial->params;
    if (has_param(params, &pauses_parameter))
        return run->pauses >= param_count(params, &pauses_parameter);
    return run->pauses > 0 &&
           mutator_wide_bytes(&run->mutator) >= param_count(params, &allocation_parameter);
}

static bool run_to_the_end(struct policy_run *run, struct evac_error *error)
{
    bool verifies_every =
        param_choice(run->fixture->trial->params, &verify_parameter) == VERIFY_EVERY;
    for (;;) {
        while (controller_wants_pause(run->controller, STEPS_PER_SLICE * MAX_STEP_BYTES)) {
            enum pause_kind due = run->controller->due;
            bool is_sample = !has_run_its_length(run);
            bool is_last = !is_sample && due != PAUSE_REMARK && due != PAUSE_CLEANUP;
            if (!pause_once(run, is_sample, is_last || verifies_every, error))
                return false;
            if (is_last)
                return true;
        }
        if (!run_slice(run))
            return fail_heap_full(run->fixture, error);
    }
}

bool run_under_policy(struct fixture *fixture, uint64_t fixed_eden_bytes, struct evac_error *error)
{
    struct trial *trial = fixture->trial;
    struct policy_run run = {.fixture = fixture,
                             .mutator = mutator_for(trial->params, fixture_builder(fixture))};
    if (!mutator_start(&run.mutator))
        return fail_heap_full(fixture, error);
    if (trial->decisions)
        fprintf(trial->decisions, "# fork %u of %s\n", trial->fork, spell_params(trial->params));
    struct plan plan = plan_for(trial->params);
    if (!(run.controller =
              controller_create(fixture->collector, config_for(&run, fixed_eden_bytes), &plan)))
        return FAIL(error, "out of memory for the policy");

    run.spool = open_scratch_file();
    bool done = run_to_the_end(&run, error) && read_spool(&run, error);
    fclose(run.spool);
    controller_destroy(run.controller);
    return done;
}
