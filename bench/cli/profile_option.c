#include "cli/profile_option.h"

#include "base/output.h"
#include "base/path.h"
#include "host/profiler.h"
#include "render/table.h"
#include "sweep/runner.h"

enum { MOST_FUNCTIONS = 10, FEW_SAMPLES = 200 };

const char *profile_folder_for(const char *output)
{
    if (!output || is_stream(output))
        return "evacbench.profile";
    size_t stem = strlen(output) - (ends_with(output, ".json") ? strlen(".json") : 0);
    return path_with_suffix(format_text("%.*s", (int)stem, output), ".profile");
}

bool prepare_profile(struct result *result, struct evac_error *error)
{
    if (has_counted_case(&result->cases))
        return FAIL(error, "--profile would profile Valgrind; --instrument callgrind stores each "
                           "function's instructions by itself");
    struct profiler profiler = {0};
    if (!profiler_attach(&profiler, "/dev/null", error) || !profiler_detach(&profiler, error))
        return false;
    FOR_EACH_VALUE (one_case, result->cases)
        warn(result, one_case, PROFILED_WARNING,
             "these times are profiled: perf's sampling lengthens them, so compare them only with "
             "other profiled times");
    return true;
}

static void add_functions(struct table *table, const struct profile *profile)
{
    for (size_t i = 0; i < min_size(profile->count, MOST_FUNCTIONS); i++) {
        const struct profiled_function *function = &profile->items[i];
        table_add_row(table);
        table_set_cell(table, "function", function->name);
        table_set_cell(table, "in", function->object);
        table_set_cell(table, "share",
                       format_text("%.1f%%", 100 * function->events / profile->events));
        table_set_cell(table, "samples", format_text("%ju", (uintmax_t)function->samples));
    }
}

static bool print_profile(FILE *file, const struct bench_case *one_case, const char *name,
                          const char *folder, struct evac_error *error)
{
    AUTO_FREE struct profile profile = {0};
    for (uint64_t fork = 0; fork < forks_done(one_case); fork++)
        if (!profile_add_data(&profile, profile_path(folder, one_case, fork), error))
            return false;
    if (profile.samples == 0) {
        fprintf(file, "No profile of %s: it times no pause of ours, or too short a one.\n\n", name);
        return true;
    }
    AUTO_TABLE struct table table = {.title = format_text("Profile of %s", name)};
    add_functions(&table, &profile);
    table_add_note(&table, "%ju samples of the timed pauses%s. The times above are profiled.",
                   (uintmax_t)profile.samples,
                   profile.samples < FEW_SAMPLES ? ", which is few: raise --samples" : "");
    table_print(file, &table);
    fprintf(file, "  The first fork: perf report -i %s\n\n",
            quote_for_shell(profile_path(folder, one_case, 0)));
    return true;
}

bool print_profiles(FILE *file, const struct cases *cases, const char *folder,
                    struct evac_error *error)
{
    FOR_EACH_VALUE (one_case, *cases) {
        AUTO_FREE struct cases siblings = cases_of(cases, one_case->benchmark);
        struct params varying = varying_parameters(&siblings);
        const char *name = one_case->benchmark->name;
        const char *details = describe_case(one_case, &varying, NULL);
        if (*details)
            name = format_text("%s (%s)", name, details);
        if (!print_profile(file, one_case, name, folder, error))
            return false;
    }
    return true;
}
