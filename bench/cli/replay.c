#include "cli/arguments.h"

#include "base/console.h"
#include "base/output.h"
#include "benchmarks/benchmarks.h"
#include "host/records.h"
#include "import/gc_log.h"
#include "import/rotation.h"
#include "model/summary.h"
#include "policy/cost_model.h"
#include "render/case_table.h"
#include "results/result_file.h"

#include <stdlib.h>

static bool check_may_join(const json_t *result, const json_t *stored, const char *path,
                           struct evac_error *error)
{
    if (json_object_get(stored, "sides"))
        return FAIL(error, "%s is from 'ab', and holds the pauses of two builds", path);
    const json_t *host = json_object_get(result, "host"), *own = json_object_get(stored, "host");
    char *differences = json_object_size(host) > 0 && json_object_size(own) > 0
                            ? host_differences(host, own)
                            : NULL;
    bool is_same =
        !differences ||
        FAIL(error, "%s is from another host than the files before it: %s", path, differences);
    free(differences);
    return is_same;
}

/* `params` holds the values of what the user has `given` this time. */
static bool set_scoring(json_t *one_case, const json_t *params, const json_t *given,
                        struct evac_error *error)
{
    static const char *const keys[] = {"model", "confidence"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_object_get(given, keys[i]))
            continue;
        if (benchmark_of(one_case) == &policy_benchmark)
            return FAIL(error, "--%s cannot change a 'policy' case, where it sized the pauses",
                        keys[i]);
        json_object_del(params_of(one_case), keys[i]);
        json_object_set(params_of(one_case), keys[i], json_object_get(params, keys[i]));
    }
    return true;
}

/* Its series of pauses will be scored again. */
static bool take_series(struct input *input, const json_t *params, const json_t *given,
                        json_t *result, struct evac_error *error)
{
    json_t *stored = result_read(input, error), *one_case;
    bool good = stored && check_may_join(result, stored, input->path, error);
    size_t before = json_array_size(cases_in(result)), i;
    json_array_foreach (cases_in(stored), i, one_case) {
        if (good && benchmark_of(one_case) && benchmark_of(one_case)->is_series) {
            good = set_scoring(one_case, params, given, error);
            json_array_append(cases_in(result), one_case);
        }
    }
    json_object_update(json_object_get(result, "host"), json_object_get(stored, "host"));
    json_object_update(json_object_get(result, "warnings"), json_object_get(stored, "warnings"));
    if (json_is_false(json_object_get(stored, "complete")))
        json_object_set(result, "complete", json_false());
    json_decref(stored);
    return good &&
           (json_array_size(cases_in(result)) > before ||
            FAIL(error, "%s has no series of pauses, such as 'run cost-model' makes", input->path));
}

/* Logs can begin with a brace too: JDK 8's "{Heap before", or the application's own JSON. */
static bool holds_result(struct input *input)
{
    if (input_peek(input) != '{')
        return false;
    char line[2048] = "";
    gzgets(input->file, line, sizeof line);
    for (size_t length = strlen(line); length > 0;)
        gzungetc((unsigned char)line[--length], input->file);
    return strchr("\r\n", line[1]) || strstr(line, "\"format\":") || strstr(line, "\"cases\":");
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
            if (gc_log_read(log, &input) == 0 && !gc_log_is_foreign(log) && !is_alone && !is_empty)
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
    if (get_flag(one_case, "coarse_times")) {
        char *key = format_text("coarse-times: %s", log);
        warn(result, one_case, key,
             "%s prints its copy times too coarsely for their size to rank the models", log);
        free(key);
    }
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
    /* Kept until the exit: freeing a long log's samples would take an eighth of the time. */
    static json_t *volatile result;
    result = result_create(arguments->command_line, NULL);
    set_text(result, "label", get_text(arguments->options, "label"));
    enum exit_status status = params ? replay(arguments, params, result, error) : EXIT_USAGE;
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
