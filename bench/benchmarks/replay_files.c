#include "benchmarks/replay_files.h"

#include "benchmarks/benchmarks.h"
#include "import/lines/json_record.h"
#include "import/logs/gc_log.h"
#include "import/logs/rotation.h"
#include "model/summary.h"
#include "policy/cost_model.h"
#include "results/result_file.h"
#include "trial/policy_run.h"

static bool check_may_join(const struct result *result, const struct result *stored,
                           const char *path, struct evac_error *error)
{
    if (stored->sides[SIDE_BASE].program)
        return FAIL(error, "%s is from 'ab', and holds the pauses of two builds", path);
    const char *differences = host_differences(result->host, stored->host);
    return !differences ||
           FAIL(error, "%s is from another host than the files before it: %s", path, differences);
}

/* Gives a stored case the user's value of a scoring parameter, if there is one. */
static bool override(const struct replay_request *request, const struct parameter *parameter,
                     struct bench_case *one_case, struct evac_error *error)
{
    if (!has_param(request->given, parameter))
        return true;
    if (one_case->benchmark == &policy_benchmark)
        return FAIL(error, "--%s cannot change a 'policy' case, where it sized the pauses",
                    option_name(parameter));
    DROP_PARAMS(&one_case->params, parameter);
    if (has_param(request->params, parameter))
        set_param(&one_case->params, parameter, param_value(request->params, parameter));
    return true;
}

/* Takes a result file's series of pauses, to be scored again. */
static bool take_series(const struct replay_request *request, struct input *input,
                        struct result *result, struct evac_error *error)
{
    const struct result *stored = result_read(input, error);
    if (!stored || !check_may_join(result, stored, input->path, error))
        return false;
    size_t before = result->cases.count;
    FOR_EACH_VALUE (one_case, stored->cases) {
        if (!is_series(one_case))
            continue;
        if (!override(request, &model_parameter, one_case, error) ||
            !override(request, &confidence_parameter, one_case, error))
            return false;
        APPEND(result->cases, one_case);
    }
    if (stored->host)
        result->host = stored->host;
    FOR_EACH_VALUE (warning, stored->warnings)
        record_warning(result, NULL, warning);
    result->complete &= stored->complete;
    return result->cases.count > before ||
           FAIL(error, "%s has no series of pauses, such as 'run cost-model' makes", input->path);
}

/* Logs can begin with a brace too: JDK 8's "{Heap before", or the application's own JSON. */
static bool holds_result(struct input *input)
{
    if (input_peek(input) != '{')
        return false;
    char line[2048];
    const char *start = input_start(input);
    snprintf(line, sizeof line, "%.*s", (int)strcspn(start, "\r\n"), start);
    return !line[1] || strstr(line, "\"cases\":") ||
           (strstr(line, "\"format\":") && !is_json_record(line));
}

bool may_be_gc_log(const char *path)
{
    struct input input;
    struct evac_error ignored;
    if (!can_be_read_twice(path) || !input_open_any(&input, path, &ignored))
        return false;
    bool is_archive = input.is_archive, is_result = !is_archive && holds_result(&input);
    input_close(&input, &ignored);
    if (is_archive && input_open_kind(&input, path, &result_input, &ignored)) {
        is_result = holds_result(&input);
        input_close(&input, &ignored);
    }
    return !is_result;
}

/* Takes one file of a set. Result files may have such names too. */
static bool read_file(const struct replay_request *request, const struct rotated_log *set,
                      struct input *input, struct gc_log **log, struct result *result,
                      struct evac_error *error)
{
    if (holds_result(input))
        return take_series(request, input, result, error);
    bool is_empty = input_peek(input) < 0, is_alone = set->paths.count == 1;
    if (!*log)
        *log = gc_log_start(is_alone ? input->path : set->name, &replay_benchmark, request->params,
                            &result->cases);
    if (gc_log_read(*log, input) == 0 && !gc_log_is_foreign(*log) && !is_alone && !is_empty)
        warn(result, NULL, format_text("no pause: %s", input->path),
             "no pause ends in %s, read as UTF-8", input->path);
    return true;
}

enum outcome { TAKEN, NOT_OURS, UNREADABLE };

/* Takes the files of one log, oldest first. `input` is open on the first, and ends up closed. */
static enum outcome read_set(const struct replay_request *request, const struct rotated_log *set,
                             struct input *input, struct result *result, struct evac_error *error)
{
    struct gc_log *log = NULL;
    bool is_ours = true, is_read = true;
    for (size_t i = 0; is_ours && is_read && i < set->paths.count; i++) {
        is_read = i == 0 || input_open(input, set->paths.items[i], error);
        if (!is_read)
            break;
        is_ours = read_file(request, set, input, &log, result, error);
        is_read = input_close(input, error);
    }
    struct evac_error later;
    if (log && !gc_log_finish(log, result, is_ours && is_read ? error : &later))
        is_ours = false;
    return !is_read ? UNREADABLE : is_ours ? TAKEN : NOT_OURS;
}

/* Takes what it can use, and says what it cannot. Fails if that is everything. */
static bool read_archive(const struct replay_request *request, struct input *archive,
                         struct result *result, struct evac_error *error)
{
    AUTO_FREE struct texts files = {0};
    AUTO_RELEASE(rotated_logs_release) struct rotated_logs sets = {0};
    if (!input_list(archive, &files, error) || !group_rotated_files(&files, &sets, error))
        return false;
    size_t at_start = result->cases.count;
    FOR_EACH (set, sets) {
        size_t before = result->cases.count;
        struct input input;
        if (!input_open(&input, set->paths.items[0], error))
            return false;
        enum outcome outcome = read_set(request, set, &input, result, error);
        if (outcome == TAKEN)
            continue;
        if (outcome == UNREADABLE || files.count == set->paths.count)
            return false;
        result->cases.count = before;
        if (!strstr(error->message, NO_PAUSE_MESSAGE))
            warn(result, NULL, format_text("passed over: %s", set->name), "passed over: %s",
                 error->message);
        else
            FOR_EACH_VALUE (path, set->paths)
                APPEND(archive->passed_over, path + strlen(archive->path) + 1);
    }
    if (archive->passed_over.count > 0)
        warn(result, NULL, format_text("passed over: %s", archive->path), "no pause to read, so %s",
             input_passed_over(archive));
    return result->cases.count > at_start ||
           FAIL(error, "%s holds no log of G1 or OpenJ9 Balanced with a pause", archive->path);
}

/* An archive among the files of a rotated set, such as gc.log.1.zip, is just one of them. */
static bool read_set_or_archive(const struct replay_request *request, const struct rotated_log *set,
                                struct result *result, struct evac_error *error)
{
    struct input input;
    if (!(set->paths.count == 1 ? input_open_any : input_open)(&input, set->paths.items[0], error))
        return false;
    if (!input.is_archive)
        return read_set(request, set, &input, result, error) == TAKEN;
    bool is_read = read_archive(request, &input, result, error);
    return input_close(&input, error) && is_read;
}

/* Says what a log lacks for the models to be scored or ranked on it. */
static void warn_of_gaps(struct result *result, struct bench_case *one_case)
{
    const char *log = param_text(&one_case->params, &log_parameter);
    if (!log || one_case->samples.count == 0)
        return;
    if (one_case->coarse_times)
        warn(result, one_case, format_text("coarse-times: %s", log),
             "%s prints its copy times too coarsely for their size to rank the models", log);
    FOR_EACH (score, one_case->scores.models) {
        /* No JVM logs the objects that it copies, so only warn of such a model if it was asked for.
         */
        bool is_expected = cost_model_named(score->model)->counts_objects &&
                           !has_param(&one_case->params, &model_parameter);
        if (score->reason && !is_expected)
            warn(result, one_case, format_text("unscored: %s", log),
                 "cannot score '%s' on %s: %s. %s", score->model, log, score->reason,
                 advice_for_log(one_case));
    }
}

bool replay_files(const struct replay_request *request, struct result *result,
                  struct evac_error *error)
{
    AUTO_FREE struct texts distinct = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering seen = {0};
    FOR_EACH_VALUE (path, *request->paths)
        if (text_number(&seen, path) == distinct.count)
            APPEND(distinct, path);
    AUTO_RELEASE(rotated_logs_release) struct rotated_logs sets = {0};
    if (!group_rotated_files(&distinct, &sets, error))
        return false;
    FOR_EACH (set, sets)
        if (!read_set_or_archive(request, set, result, error))
            return false;
    if (!keep_window(&request->window, &result->cases, error))
        return false;
    summarise_cases(&result->cases);
    FOR_EACH_VALUE (one_case, result->cases)
        if (!request->is_quiet_on_scores)
            warn_of_gaps(result, one_case);
    return true;
}
