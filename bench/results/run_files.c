#include "results/run_files.h"

#include "base/output.h"
#include "base/path.h"
#include "results/result_file.h"

#include <sys/stat.h>
#include <unistd.h>

/* When it was last written, in seconds; NaN unless it is a regular file. */
static double modification_time(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NAN;
    return (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
}

/* The output itself, then NAME.partial.json, NAME.partial-2.json and so on. */
static const char *candidate(const char *output, int number)
{
    int stem = (int)strlen(output);
    if (stem > 5 && ends_with(output, ".json"))
        stem -= 5;
    if (number == 0)
        return output;
    return path_with_suffix(format_text("%.*s", stem, output),
                            number == 1 ? ".partial.json"
                                        : format_text(".partial-%d.json", number));
}

/* The candidate that was written last, or NULL. */
static const char *latest_candidate(const char *output)
{
    enum { MOST_PARTIAL_FILES = 1000 };
    const char *latest = NULL;
    double latest_time = 0;
    for (int number = 0; number <= MOST_PARTIAL_FILES; number++) {
        double time = modification_time(candidate(output, number));
        if (time >= latest_time) {
            latest = candidate(output, number);
            latest_time = time;
        }
    }
    return latest;
}

/* What two results differ in that the parts of one run may not; NULL if nothing. */
static const char *first_difference(const struct result *a, const struct result *b)
{
    if (!same_or_both_null(a->sweep.id, b->sweep.id) || a->sweep.shard != b->sweep.shard ||
        a->sweep.shards != b->sweep.shards)
        return "sweep";
    if (!same_or_both_null(as_utf8(a->label), b->label))
        return "label";
    if (!warning_text(a, PROFILED_WARNING) != !warning_text(b, PROFILED_WARNING))
        return "choice of --profile";
    return same_build(a->build, b->build) ? NULL : "build";
}

static bool check_same_run(const struct result *result, const struct result *earlier,
                           const char *path, struct evac_error *error)
{
    if (earlier->comparison)
        return FAIL(error, "--resume: %s is the result of an A/B run", path);
    const char *difference = first_difference(result, earlier);
    if (difference)
        return FAIL(error, "--resume: %s has another %s; repeat its command, or choose another -o",
                    path, difference);
    difference = host_differences(earlier->host, result->host);
    return !difference || FAIL(error, "--resume: %s is from another host: %s", path, difference);
}

/* A measured case takes the place of the planned one. */
static void take_in(struct result *result, const struct result *earlier)
{
    AUTO_INDEX struct case_index index = index_cases(&earlier->cases, NULL);
    FOR_EACH (planned, result->cases) {
        struct bench_case *measured = find_case(&index, *planned);
        if (measured) {
            measured->params = (*planned)->params;
            measured->effort = (*planned)->effort;
            *planned = measured;
        }
    }
    result->date = earlier->date;
    FOR_EACH_VALUE (warning, earlier->warnings)
        record_warning(result, NULL, warning);
}

static bool resume_from(struct run_files *files, const char *path, struct result *result,
                        struct evac_error *error)
{
    const struct result *earlier = result_load(path, error);
    if (!earlier || !check_same_run(result, earlier, path, error))
        return false;
    take_in(result, earlier);
    fprintf(stderr, "Resuming from %s\n", path);
    files->unfinished = path;
    files->owns_unfinished = true;
    return true;
}

bool run_files_open(struct run_files *files, const char *output, bool resume, struct result *result,
                    struct evac_error *error)
{
    *files = (struct run_files){.output = output, .unfinished = output};
    bool is_file = !is_stream(output);
    for (int number = 1; is_file && !isnan(modification_time(files->unfinished)); number++)
        files->unfinished = candidate(output, number);
    if (!check_writable(output, error))
        return false;
    const char *earlier = resume && is_file ? latest_candidate(output) : NULL;
    if (resume && !earlier)
        fprintf(stderr, "Nothing to resume at %s: starting afresh\n", output);
    return !earlier || resume_from(files, earlier, result, error);
}

bool run_files_save(struct run_files *files, const struct result *result, struct evac_error *error)
{
    if (!result->complete) {
        files->owns_unfinished = true;
        return result_save(result, files->unfinished, error);
    }
    if (!result_save(result, files->output, error))
        return false;
    if (files->owns_unfinished && !same_text(files->unfinished, files->output))
        unlink(files->unfinished);
    return true;
}
