#include "cli/measuring.h"

#include "analysis/judging.h"
#include "base/output.h"
#include "base/process.h"
#include "results/result_file.h"
#include "sweep/runner.h"

/* A failure here is not the run's: the final save will meet it again, and report it. */
static void save_checkpoint(void *files, const json_t *so_far)
{
    struct evac_error ignored;
    run_files_save(files, so_far, &ignored);
}

static enum exit_status save(struct run_files *files, const json_t *result, enum exit_status status,
                             struct evac_error *error)
{
    size_t count = json_array_size(cases_in(result));
    bool is_first = same_text(files->unfinished, files->output);
    if (count == 0 && status != EXIT_DONE && (status == EXIT_FAILED || !is_first))
        return status;
    if (!run_files_save(files, result, error))
        return EXIT_FAILED;
    if (status == EXIT_DONE)
        fprintf(stderr, "Wrote %s\n", files->output);
    else
        error_format(error,
                     "%s\n  the %zu cases measured so far are in %s; --resume goes on from there",
                     error->message, count, files->unfinished);
    return status;
}

enum exit_status measure_and_save(const struct arguments *arguments, const struct machine *machine,
                                  json_t *result, struct run_files *files, struct evac_error *error)
{
    struct run_options options = {
        .given = arguments->parameters,
        .log = get_text(arguments->options, "log"),
        .checkpoint = files->output && !is_stream(files->output) ? save_checkpoint : NULL,
        .context = files,
    };
    catch_interrupts();
    enum exit_status status = run_cases(result, &options, machine, error);
    if (status == EXIT_INTERRUPTED)
        error_format(error, "interrupted");
    judge_experiments(result);
    return files->output ? save(files, result, status, error) : status;
}

bool open_run_files(const struct arguments *arguments, const char *output, json_t *result,
                    struct run_files *files, struct evac_error *error)
{
    bool resume = get_flag(arguments->options, "resume");
    if (!output)
        return !resume || FAIL(error, "--resume needs the -o of the run that it continues");
    return run_files_open(files, output, resume, result, error);
}
