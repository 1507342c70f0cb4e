#include "cli/log_operands.h"

#include "benchmarks/benchmarks.h"
#include "benchmarks/replay_files.h"
#include "import/logs/gc_log.h"
#include "import/logs/rotation.h"
#include "model/summary.h"
#include "results/result_file.h"
#include "results/result_set.h"

bool read_window(const struct arguments *arguments, struct log_window *window,
                 struct evac_error *error)
{
    return parse_window(arguments->options[OPTION_FROM], arguments->options[OPTION_TO], window,
                        error);
}

static struct result *replay_log(const struct arguments *arguments, const struct rotated_log *log,
                                 const struct log_window *window, struct evac_error *error)
{
    struct params params = {0};
    if (!read_single_values(arguments, replay_benchmark.defaults, NULL, &params, error))
        return NULL;
    struct result *result = result_create(&arguments->command_line, NULL);
    result->source = as_utf8(log->paths.count == 1 ? log->paths.items[0] : log->name);
    struct replay_request request = {&log->paths, &params, &arguments->given, *window, true};
    if (replay_files(&request, result, error))
        return result;
    struct evac_error as_result;
    if (strstr(error->message, NO_PAUSE_MESSAGE) && !result_load(log->paths.items[0], &as_result))
        error_format(error, "%s; nor is it a GC log with a pause", as_result.message);
    return NULL;
}

/* A log goes by its file's name, unless another result has that. */
static void shorten_name(struct result *log, const struct results *results)
{
    const char *name = basename(log->source);
    FOR_EACH_VALUE (other, *results)
        if (other != log && same_text(basename(other->source), name))
            return;
    log->source = name;
}

static bool add_logs(const struct arguments *arguments, const struct texts *paths,
                     const struct log_window *window, struct results *results,
                     struct evac_error *error)
{
    AUTO_RELEASE(rotated_logs_release) struct rotated_logs logs = {0};
    if (!group_rotated_files(paths, &logs, error))
        return false;
    FOR_EACH (log, logs) {
        struct result *result = replay_log(arguments, log, window, error);
        if (!result)
            return false;
        APPEND(*results, result);
    }
    return true;
}

static bool cut_to_window(struct result *result, const struct log_window *window,
                          struct evac_error *error)
{
    if (is_whole_log(window))
        return true;
    if (!keep_window(window, &result->cases, error))
        return false;
    summarise_cases(&result->cases);
    result->findings.count = 0; /* they were of the whole log */
    return true;
}

bool load_results_and_logs(const struct arguments *arguments, const struct texts *paths,
                           struct results *results, struct texts *skipped, struct evac_error *error)
{
    struct log_window window;
    AUTO_FREE struct texts log_paths = {0}, result_paths = {0};
    FOR_EACH_VALUE (path, *paths) {
        struct texts *kind = may_be_gc_log(path) ? &log_paths : &result_paths;
        APPEND(*kind, path);
    }
    AUTO_FREE struct results stored = {0}, logs = {0};
    if (!read_window(arguments, &window, error) ||
        !load_results(&result_paths, &stored, skipped, error) ||
        (log_paths.count > 0 && !add_logs(arguments, &log_paths, &window, &logs, error)))
        return false;
    FOR_EACH_VALUE (result, stored)
        if (!cut_to_window(result, &window, error))
            return false;

    bool starts_with_log = log_paths.count > 0 && log_paths.items[0] == paths->items[0];
    const struct results *first = starts_with_log ? &logs : &stored;
    const struct results *second = starts_with_log ? &stored : &logs;
    FOR_EACH_VALUE (result, *first)
        APPEND(*results, result);
    FOR_EACH_VALUE (result, *second)
        APPEND(*results, result);
    FOR_EACH_VALUE (log, logs)
        shorten_name(log, results);
    return true;
}

struct result *load_result_or_log(const struct arguments *arguments, const char *path,
                                  struct evac_error *error)
{
    struct log_window window;
    if (!read_window(arguments, &window, error))
        return NULL;
    if (may_be_gc_log(path)) {
        struct rotated_log log = {path, {.items = &path, .count = 1}};
        return replay_log(arguments, &log, &window, error);
    }
    struct result *result = load_one_result(path, error);
    return result && cut_to_window(result, &window, error) ? result : NULL;
}
