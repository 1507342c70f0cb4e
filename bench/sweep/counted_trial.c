#include "sweep/counted_trial.h"

#include "host/callgrind/inlined.h"
#include "trial/counter_metrics.h"

/* Neither VALGRIND_OPTS nor a .valgrindrc may change the counts. */
#define VALGRIND "valgrind", "--command-line-only=yes", "--tool=callgrind"

/* Bytes, ways and bytes in a line. Callgrind would otherwise imitate the host's. */
#define FIXED_CACHES "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"

enum { SEARCHED_BYTES = 1 << 16, QUOTED_BYTES = 500 };

bool check_callgrind(struct evac_error *error)
{
    static bool is_known_to_start;
    if (is_known_to_start)
        return true;
    AUTO_CLOSE FILE *messages = open_scratch_file();
    struct child valgrind = {.program = "valgrind",
                             .arguments = (const char *[]){VALGRIND, "--version", NULL},
                             .output = messages,
                             .errors = messages};
    enum child_outcome outcome = run_child(&valgrind, error);
    if (outcome == CHILD_NOT_FOUND)
        return FAIL(error, "--instrument callgrind needs valgrind, which is not in PATH (Debian "
                           "and Ubuntu: apt install valgrind)");
    is_known_to_start = outcome == CHILD_SUCCEEDED;
    return is_known_to_start ||
           FAIL(error, "--instrument callgrind: valgrind does not start: %s\n%s", error->message,
                trim_spaces(read_excerpt(messages, QUOTED_BYTES)));
}

/* Valgrind reads % in a file's name as a pattern, and %% as itself. */
static const char *double_percent_signs(const char *path)
{
    const char *sign = strchr(path, '%');
    for (; sign; sign = strchr(sign + 2, '%')) {
        int before = (int)(sign - path);
        path = format_text("%.*s%%%s", before, path, sign);
        sign = path + before;
    }
    return path;
}

static bool explain_failure(FILE *messages, struct evac_error *error)
{
    const char *said = trim_spaces(read_excerpt(messages, SEARCHED_BYTES));
    if (strstr(said, "unhandled instruction") || strstr(said, "Unrecognised instruction"))
        return FAIL(error, "this build has instructions that Valgrind cannot run, such as AVX-512 "
                           "or SVE; to count it, build it without -march=native and the like");
    if (strstr(said, "debuginfo reader") || strstr(said, "unhandled dwarf"))
        return FAIL(error, "Valgrind cannot read this build's debug information; to count it, add "
                           "-gdwarf-4 to CFLAGS, or use a later Valgrind");
    if (strstr(said, "Sanitizer") || strstr(said, "ASan"))
        return FAIL(error, "Valgrind cannot run a build that has a sanitizer");
    size_t unquoted = strlen(said) - min_size(strlen(said), QUOTED_BYTES);
    return FAIL(error, "under Valgrind, %s%s%s", error->message, *said ? "\n" : "",
                said + unquoted);
}

bool run_under_callgrind(const struct child *trial, const char *folder, struct evac_error *error)
{
    AUTO_CLOSE FILE *messages = open_scratch_file();
    const char *output =
        format_text("--callgrind-out-file=%s/counts", double_percent_signs(folder));
    struct child valgrind = {
        .program = "valgrind",
        .arguments =
            (const char *[]){VALGRIND, "--vgdb=no", "--instr-atstart=no", FIXED_CACHES,
                             DUMP_OPTIONS, output, trial->program, trial->arguments[1], NULL},
        .input = trial->input,
        .output = trial->output,
        .errors = messages,
    };
    return run_child(&valgrind, error) == CHILD_SUCCEEDED || explain_failure(messages, error);
}

/* Times and the kernel's counters tell of Valgrind, not of the program that it runs. */
static bool is_distorted(const struct metric *metric)
{
    for (size_t i = 0; counter_metrics[i]; i++)
        if (counter_metrics[i] == metric)
            return true;
    return metric_unit(metric) == UNIT_NS;
}

static void forget_times(struct sample *sample)
{
    FOR_EACH (measurement, sample->measurements)
        if (is_distorted(measurement->metric))
            measurement->value = NAN;
    size_t kept = 0;
    FOR_EACH (row, sample->per_worker) {
        if (is_distorted(row->metric))
            free(row->values.items);
        else
            sample->per_worker.items[kept++] = *row;
    }
    sample->per_worker.count = kept;
    FOR_EACH (thread, sample->timeline)
        free(thread->items);
    sample->timeline.count = 0;
}

bool take_counts(struct bench_case *measured, const char *program, const char *folder,
                 struct evac_error *error)
{
    AUTO_FREE struct code_counts code = {0};
    size_t files = 0;
    FOR_EACH (sample, measured->samples) {
        struct callgrind_totals totals;
        if (!read_callgrind_dump(format_text("%s/counts.%zu", folder, ++files), &totals, &code,
                                 error))
            return false;
        forget_times(sample);
        sample_set_count(sample, &instructions_metric, totals.instructions);
        sample_set_count(sample, &simulated_l1_cache_misses_metric, totals.l1_misses);
        sample_set_count(sample, &simulated_ll_cache_misses_metric, totals.ll_misses);
        sample_set_count(sample, &simulated_branch_mispredictions_metric, totals.mispredictions);
    }
    measured->counters_unavailable = NULL;
    if (measured->captured)
        measured->captured->pause_ns = measured->captured->object_copy_ns = NAN;

    name_inlined_functions(program, &code);
    FOR_EACH (count, code)
        add_to_function(&measured->functions, count->function, count->inlined,
                        (double)count->executions / (double)files);
    round_and_sort_functions(&measured->functions);
    return true;
}
