#include "cli/gate_options.h"

#include "analysis/duel.h"
#include "base/process.h"
#include "cli/planning.h"
#include "render/comparison_output.h"
#include "results/result_file.h"
#include "results/run_files.h"

/* 50 s for one case, 10 s for each further one, and no more than ten minutes. */
static double default_budget_ns(size_t cases)
{
    return 1e9 * fmin(40 + 10 * (double)cases, 600);
}

static bool prepare(const struct arguments *arguments, const json_t *result, struct duel *duel,
                    struct evac_error *error)
{
    double budget = default_budget_ns(json_array_size(cases_in(result)));
    if (json_object_get(arguments->parameters, "forks"))
        return FAIL(error, "--forks: ab forks until it can decide; --budget limits that");
    if (same_text(get_text(arguments->options, "output"), "-"))
        return FAIL(error,
                    "-o -: the verdicts go to standard output; --format json is for scripts");
    if (!read_gate(arguments, &duel->gate, error) ||
        !read_quantity_option(arguments, "budget", UNIT_NS, &budget, error))
        return false;
    duel->budget_ns = (uint64_t)fmin(budget, 1e16);
    return contender_open(&duel->contenders[SIDE_BASE], operand(arguments, SIDE_BASE), error) &&
           contender_open(&duel->contenders[SIDE_NEW], operand(arguments, SIDE_NEW), error);
}

static enum exit_status fight(const struct arguments *arguments, struct duel *duel, json_t *result,
                              struct run_files *files, struct evac_error *error)
{
    struct comparison comparison;
    catch_interrupts();
    enum exit_status status = run_duel(duel, result, &comparison, error);
    if (status == EXIT_INTERRUPTED)
        error_format(error, "interrupted");
    for (enum side side = 0; side < SIDES; side++)
        json_object_set_new(object_member(result, "sides"), side_names[side],
                            json_pack("{so sO?}", "program", json_text(operand(arguments, side)),
                                      "build", duel->contenders[side].build));
    json_object_set_new(result, "comparison", comparison_to_json(&comparison));

    if (files->output && json_array_size(cases_in(result)) > 0 &&
        !run_files_save(files, result, error))
        status = EXIT_FAILED;
    if (status == EXIT_DONE || json_array_size(cases_in(result)) > 0)
        print_comparison(stdout, &comparison, get_text(arguments->options, "format"));
    if (status == EXIT_DONE)
        status = gate_status(&comparison, error);
    comparison_release(&comparison);
    return status;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    struct machine machine;
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    struct duel duel = {.given = arguments->parameters};
    struct run_files files = {0};
    const char *output = get_text(arguments->options, "output");
    json_t *result = plan_result(arguments, SIDES, &machine, error);
    enum exit_status status = EXIT_USAGE;
    if (result && prepare(arguments, result, &duel, error) &&
        (!output || run_files_open(&files, output, false, result, error)))
        status = EXIT_DONE;

    if (status == EXIT_DONE && get_flag(arguments->options, "dry-run"))
        print_plan(result);
    else if (status == EXIT_DONE)
        status = fight(arguments, &duel, result, &files, error);
    for (enum side side = 0; side < SIDES; side++)
        contender_release(&duel.contenders[side]);
    run_files_release(&files);
    json_decref(result);
    machine_release(&machine);
    return status;
}

const struct command ab_command = {
    .name = "ab",
    .summary = "judge one build against another, interleaving them",
    .operands = "BASE_BIN NEW_BIN [BENCHMARK]...",
    .min_operands = 2,
    .details =
        "Runs two builds of evacbench in pairs on the same cases, as 'run' would choose them,\n"
        "until each case is decided or --budget ends. -o saves both sides' samples.\n" GATE_DETAILS,
    .examples =
        "  evacbench ab old/evacbench new/evacbench copy --engine tuned --shape graph --workers 1\n"
        "  evacbench ab old/evacbench new/evacbench --budget 10min --format markdown -o ab.json\n",
    .options = (const char *const[]){GATE_OPTIONS, "budget", "output", "preset", "shard", "label",
                                     "dry-run", "oversubscribe", NULL},
    .takes_all_parameters = true,
    .run = run,
};
