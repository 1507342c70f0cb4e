#include "benchmarks/score/set.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/snapshot_pause.h"
#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "scenes/corpus.h"
#include "scenes/shape.h"
#include "sweep/sweep.h"
#include "trial/engine_parameters.h"

#include <inttypes.h>

/*
 * Each tile brings a whole eden and all the old regions, so a program of which little survives gets
 * a smaller `live`.
 */
static const struct scored_program {
    const char *name;
    const char *live;
    uint32_t checksum;
} programs[] = {
    {"clojure", "64M", 0x50a3192a}, {"groovy", "64M", 0x6e8413ab}, {"h2", "64M", 0xf9c78ac0},
    {"jackson", "64M", 0xe2f11526}, {"javac", "64M", 0x4a4235fe},  {"lucene", "64M", 0x2552e6cd},
    {"scala", "64M", 0x1d203315},   {"tomcat", "64M", 0x4d637ac8}, {"xerces", "32M", 0x981824d1},
};

static const struct setting common_settings[] = {
    {&workers_parameter, "1,all"},
    {&cores_parameter, "all"},
    {&samples_parameter, "1"},
    {&forks_parameter, "4"},
    {0},
};

static bool check_program(const struct scored_program *program, struct evac_error *error)
{
    uint32_t checksum;
    if (!corpus_checksum(program->name, &checksum, error))
        return false;
    return checksum == program->checksum ||
           FAIL(error,
                "the corpus's '%s' is not the one that version %d of the score is defined on: its "
                "CRC-32 is %08" PRIx32 ", not %08" PRIx32,
                program->name, SCORE_VERSION, checksum, program->checksum);
}

static void give(struct params *given, const struct setting *settings)
{
    for (; settings->parameter; settings++)
        set_param(given, settings->parameter, text_value(settings->values));
}

static bool add_cases(struct cases *cases, const struct benchmark *benchmark,
                      const struct setting *settings, const struct machine *machine,
                      struct evac_error *error)
{
    struct params given = {0}, taken = {0};
    give(&given, common_settings);
    give(&given, settings);
    const char *name = benchmark->name;
    struct sweep_request request = {
        .benchmarks = &(struct texts){.items = &name, .count = 1},
        .given = &given,
        .taken = &taken,
    };
    return plan_sweep(&request, machine, cases, error);
}

static bool add_set(struct cases *cases, const struct machine *machine, struct evac_error *error)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (!add_cases(cases, &programs_benchmark,
                       SETTINGS({&snapshot_parameter, programs[i].name},
                                {&live_parameter, programs[i].live}, {&engine_parameter, "g1"}),
                       machine, error))
            return false;
    return add_cases(cases, &roofline_benchmark,
                     SETTINGS({&subject_parameter, "machine"}, {&live_parameter, "256M"}), machine,
                     error);
}

/* The set cannot shrink, so the refusal names what all of it needs. */
static bool check_memory(const struct cases *cases, const struct machine *machine,
                         struct evac_error *error)
{
    uint64_t most = 0;
    FOR_EACH_VALUE (one_case, *cases)
        most = max_size(most, case_memory_bytes(one_case, machine->topology));
    return most <= machine->available_bytes ||
           FAIL(error,
                "the score needs about %s of memory, and %s is available; its set is the same on "
                "every machine, but 'evacbench run programs' needs less",
                show_quantity((double)most, UNIT_BYTES),
                show_quantity((double)machine->available_bytes, UNIT_BYTES));
}

static const char *describe_restrictions(const struct result *result)
{
    const char *text = NULL;
    if ((double)result->score->workers < result->host->present_cpus)
        append_text(&text, ", and ", "it could use only %" PRIu64 " of the %g CPUs",
                    result->score->workers, result->host->present_cpus);
    if (result->host->quota_cpus < 1)
        append_text(&text, ", and ", "its quota is %.2g of a CPU", result->host->quota_cpus);
    if (result->host->topology.made_up)
        append_text(&text, ", and ", "the topology is made up");
    if (!result->build->optimised)
        append_text(&text, ", and ", "the build is unoptimised or has a sanitizer");
    return text;
}

bool plan_score(struct result *result, const struct machine *machine, struct evac_error *error)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (!check_program(&programs[i], error))
            return false;
    struct machine unlimited = *machine;
    unlimited.available_bytes = UINT64_MAX;
    if (!add_set(&result->cases, &unlimited, error) ||
        !check_memory(&result->cases, machine, error))
        return false;

    struct machine_score *score = result->score = allocate_lasting(sizeof *score);
    score->version = SCORE_VERSION;
    FOR_EACH_VALUE (one_case, result->cases)
        score->workers =
            max_size(score->workers, param_count(&one_case->params, &workers_parameter));
    score->restricted = describe_restrictions(result);
    return true;
}
