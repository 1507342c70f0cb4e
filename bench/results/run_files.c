#include "results/run_files.h"

#include "base/output.h"
#include "host/records.h"
#include "model/benchmark.h"
#include "results/result_file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The output itself, then NAME.partial.json, NAME.partial-2.json and so on. Free it. */
static char *candidate(const char *output, int number)
{
    int stem = (int)strlen(output);
    if (stem > 5 && same_text(output + stem - 5, ".json"))
        stem -= 5;
    if (number == 0)
        return format_text("%s", output);
    return number == 1 ? format_text("%.*s.partial.json", stem, output)
                       : format_text("%.*s.partial-%d.json", stem, output, number);
}

static bool check_same_run(const json_t *result, const json_t *earlier, const char *path,
                           struct evac_error *error)
{
    static const char *const members[] = {"sweep", "label", "build"};
    if (json_object_get(earlier, "sides"))
        return FAIL(error, "--resume: %s is the result of an A/B run", path);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (!json_equal(json_object_get(result, members[i]), json_object_get(earlier, members[i])))
            return FAIL(error,
                        "--resume: %s has another %s; repeat its command, or choose another -o",
                        path, members[i]);
    char *differences =
        host_differences(json_object_get(earlier, "host"), json_object_get(result, "host"));
    if (differences)
        error_format(error, "--resume: %s is from another host: %s", path, differences);
    bool same = differences == NULL;
    free(differences);
    return same;
}

static void take_in(json_t *result, const json_t *earlier)
{
    json_t *measured = index_cases(cases_in(earlier), NULL), *one_case;
    size_t i;
    json_array_foreach (cases_in(result), i, one_case)
        json_object_update(one_case, find_case(measured, one_case, NULL));
    json_object_set(result, "date", json_object_get(earlier, "date"));
    json_object_update(object_member(result, "warnings"), json_object_get(earlier, "warnings"));
    json_decref(measured);
}

static bool resume_from(struct run_files *files, char *path, json_t *result,
                        struct evac_error *error)
{
    json_t *earlier = result_load(path, error);
    bool good = earlier && check_same_run(result, earlier, path, error);
    if (good) {
        take_in(result, earlier);
        fprintf(stderr, "Resuming from %s\n", path);
    }
    json_decref(earlier);
    free(files->unfinished);
    files->unfinished = path;
    files->owns_unfinished = good;
    return good;
}

/* The candidate that was written last, or NULL. Free it. */
static char *latest_candidate(const char *output)
{
    enum { MOST_PARTIAL_FILES = 1000 };
    char *latest = NULL;
    double latest_time = 0;
    for (int number = 0; number <= MOST_PARTIAL_FILES; number++) {
        char *path = candidate(output, number);
        struct stat status = {0};
        bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        double time = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
        bool is_later = exists && time >= latest_time;
        free(is_later ? latest : path);
        if (is_later) {
            latest = path;
            latest_time = time;
        }
    }
    return latest;
}

bool run_files_open(struct run_files *files, const char *output, bool resume, json_t *result,
                    struct evac_error *error)
{
    *files = (struct run_files){.output = output, .unfinished = candidate(output, 0)};
    for (int number = 1; is_regular_file(files->unfinished); number++) {
        free(files->unfinished);
        files->unfinished = candidate(output, number);
    }
    if (!check_writable(output, error))
        return false;
    char *earlier = resume ? latest_candidate(output) : NULL;
    if (resume && !earlier)
        fprintf(stderr, "Nothing to resume at %s: starting afresh\n", output);
    return !earlier || resume_from(files, earlier, result, error);
}

void run_files_release(struct run_files *files)
{
    free(files->unfinished);
}

bool run_files_save(struct run_files *files, const json_t *result, struct evac_error *error)
{
    if (!get_flag(result, "complete")) {
        files->owns_unfinished = true;
        return result_save(result, files->unfinished, error);
    }
    if (!result_save(result, files->output, error))
        return false;
    if (files->owns_unfinished && !same_text(files->unfinished, files->output))
        unlink(files->unfinished);
    return true;
}
