#include "sweep/saving.h"

#include "base/console.h"
#include "base/output.h"
#include "base/process.h"

/* A failure here does not stop the run: the final save will meet it again, and report it. */
static void save_checkpoint(void *files, const struct result *so_far)
{
    struct evac_error ignored;
    run_files_save(files, so_far, &ignored);
}

enum exit_status run_with_checkpoints(struct result *result, struct run_options options,
                                      const struct machine *machine, struct run_files *files,
                                      struct evac_error *error)
{
    options.checkpoint = files->output && !is_stream(files->output) ? save_checkpoint : NULL;
    options.context = files;
    catch_interrupts();
    enum exit_status status = run_cases(result, &options, machine, error);
    if (status == EXIT_INTERRUPTED)
        error_format(error, "interrupted");
    return status;
}

enum exit_status save_run(struct run_files *files, const struct result *result,
                          enum exit_status status, struct evac_error *error)
{
    size_t count = result->cases.count;
    bool is_first = same_text(files->unfinished, files->output);
    bool has_nothing_to_keep =
        count == 0 && status != EXIT_DONE && (status == EXIT_FAILED || !is_first);
    if (!files->output || has_nothing_to_keep)
        return status;
    if (!run_files_save(files, result, error))
        return EXIT_FAILED;
    if (status == EXIT_DONE)
        print_message(format_text("Wrote %s", files->output));
    else
        error_format(error,
                     "%s\n  the %zu cases measured so far are in %s; --resume goes on from there",
                     error->message, count, files->unfinished);
    return status;
}
