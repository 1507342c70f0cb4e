#include "cli/arguments.h"

#include "benchmarks/benchmarks.h"
#include "harness/console.h"
#include "harness/summary.h"
#include "import/gc_log.h"
#include "import/rotation.h"
#include "policy/cost_model.h"
#include "report/case_table.h"
#include "report/output.h"
#include "report/result_file.h"

#include <stdlib.h>

/* Its series of pauses are scored again, with what the user has given this time. */
static bool take_series(struct input *input, const json_t *params, const json_t *given,
                        json_t *result, struct evac_error *error)
{
    json_t *stored = result_read(input, error), *one_case;
    size_t taken = 0, i;
    json_array_foreach (cases_in(stored), i, one_case) {
        if (!benchmark_of(one_case) || !benchmark_of(one_case)->is_series)
            continue;
        static const char *const keys[] = {"model", "confidence"};
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            if (!json_object_get(given, keys[k]))
                continue;
            json_object_del(params_of(one_case), keys[k]);
            json_object_set(params_of(one_case), keys[k], json_object_get(params, keys[k]));
        }
        json_array_append(cases_in(result), one_case);
        json_object_set(result, "host", json_object_get(stored, "host"));
        taken++;
    }
    if (stored && taken == 0)
        error_format(error, "%s has no series of pauses, such as 'run cost-model' makes",
                     input->path);
    json_decref(stored);
    return taken > 0;
}

/* JDK 8's PrintHeapAtGC begins with a brace too: "{Heap before". */
static bool holds_result(struct input *input)
{
    if (input_peek(input) != '{')
        return false;
    int brace = gzgetc(input->file), next = input_peek(input);
    gzungetc(brace, input->file);
    return next != 'H';
}

static void warn_of_no_pause(json_t *result, const char *path)
{
    json_t *text = json_text(path);
    char *key = format_text("no pause: %s", json_string_value(text));
    warn(result, NULL, key, "no pause ends in %s, read as plain or gzipped UTF-8",
         json_string_value(text));
    free(key);
    json_decref(text);
}

/* Takes the files of one log, oldest first. Result files may have such names too. */
static bool read_set(const char *name, const json_t *paths, const json_t *params,
                     const json_t *given, json_t *result, struct evac_error *error)
{
    struct log_reader *log = NULL;
    bool read = true;
    for (size_t i = 0; read && i < json_array_size(paths); i++) {
        struct input input;
        if (!(read = input_open(&input, json_string_value(json_array_get(paths, i)), error)))
            break;
        if (holds_result(&input)) {
            read = take_series(&input, params, given, result, error);
        } else {
            bool is_alone = json_array_size(paths) == 1, is_empty = input_peek(&input) < 0;
            log = log ? log : gc_log_start(is_alone ? input.path : name, params, cases_in(result));
            if (gc_log_read(log, &input) == 0 && !is_alone && !is_empty)
                warn_of_no_pause(result, input.path);
        }
        read = input_close(&input, error) && read;
    }
    struct evac_error later;
    return (!log || gc_log_finish(log, read ? error : &later)) && read;
}

static bool read_operands(const struct arguments *arguments, const json_t *params, json_t *result,
                          struct evac_error *error)
{
    json_t *paths = json_object();
    for (size_t i = 0; operand(arguments, i); i++)
        json_object_set_nocheck(paths, operand(arguments, i), json_true());
    json_t *sets = group_rotated_files(paths, error), *set;
    const char *name;
    bool read = sets != NULL;
    json_object_foreach (sets, name, set)
        read = read && read_set(name, set, params, arguments->parameters, result, error);
    json_decref(sets);
    json_decref(paths);
    return read;
}

static void warn_of_gaps(json_t *result, json_t *one_case)
{
    const char *log = get_text(params_of(one_case), "log"), *model;
    json_t *score;
    if (!log)
        return;
    if (get_flag(one_case, "coarse_times"))
        warn(result, one_case, "coarse-times",
             "%s prints its copy times too coarsely for their size to rank the models", log);
    json_object_foreach (json_object_get(one_case, "scores"), model, score) {
        /* No JVM logs its objects, so no flag would help, and the score has its reason. */
        if (!get_text(score, "reason") ||
            (cost_model_named(model)->counts_objects && !get_text(params_of(one_case), "model")))
            continue;
        char *key = format_text("unscored: %s", log);
        warn(result, one_case, key, "cannot score '%s' on %s: %s. %s", model, log,
             get_text(score, "reason"), advice_for_log(one_case));
        free(key);
    }
}

static enum exit_status replay(const struct arguments *arguments, const json_t *params,
                               json_t *result, struct evac_error *error)
{
    const char *output = get_text(arguments->options, "output");
    if (output && (!check_output_is_no_operand(arguments, error) || !check_writable(output, error)))
        return EXIT_USAGE;
    if (!read_operands(arguments, params, result, error))
        return EXIT_USAGE;
    summarise_cases(cases_in(result));
    for (size_t i = 0; i < json_array_size(cases_in(result)); i++)
        warn_of_gaps(result, json_array_get(cases_in(result), i));
    if (output && !result_save(result, output, error))
        return EXIT_FAILED;
    if (!same_text(output, "-"))
        print_case_tables(stdout, cases_in(result), table_print);
    return EXIT_DONE;
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    json_t *params = single_parameters(arguments, replay_benchmark.defaults, NULL, error);
    json_t *result = result_create(arguments->command_line, NULL);
    set_text(result, "label", get_text(arguments->options, "label"));
    enum exit_status status = params ? replay(arguments, params, result, error) : EXIT_USAGE;
    json_decref(result);
    json_decref(params);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "score the cost models on a real JVM's GC log, or on a result file",
    .operands = "GC_LOG...",
    .min_operands = 1,
    .details =
        "Reads G1's logs (JDK 7 and later) and OpenJ9 Balanced's: plain, gzipped, a rotated set,\n"
        "or - for standard input. It says where the pauses go, and scores the cost models on\n"
        "them. Record a log with\n"
        "  " GC_LOG_FLAGS "\n"
        "Given a result file of 'run cost-model', it scores those pauses again.\n",
    .examples =
        "  evacbench replay gc.log -o gc.json && evacbench report gc.json -o report\n"
        "  evacbench replay gc.log* --region-size 4M    # a rotated set that has lost its header\n"
        "  evacbench replay results.json --confidence 0\n",
    .options = (const char *const[]){"output", "label", NULL},
    .parameters = (const char *const[]){"model", "confidence", "region_size", NULL},
    .run = run,
};
