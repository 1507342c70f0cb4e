#include "analysis/ab/ab_child.h"

#include "base/path.h"
#include "base/process.h"
#include "model/common_parameters.h"
#include "results/result_file.h"

#include <unistd.h>

/* A bare name means the file in this folder if there is one, and is otherwise found in PATH. */
static const char *program_at(const char *path)
{
    bool is_here = !strchr(path, '/') && access(path, F_OK) == 0;
    return is_here ? format_text("./%s", path) : path;
}

/* Its stderr is not shown, but its error message goes into ours. */
static enum child_outcome run_quietly(const char *program, const char *const *arguments,
                                      FILE *output, struct evac_error *error)
{
    struct child child = {.program = program,
                          .arguments = arguments,
                          .output = output,
                          .errors = open_scratch_file()};
    enum child_outcome outcome = run_child(&child, error);
    const char *said = read_excerpt(child.errors, 700);
    fclose(child.errors);
    if (outcome != CHILD_SUCCEEDED)
        error_format(error, "%s: %s\n%s", program, error->message,
                     or_empty(strstr(said, "evacbench: ")));
    return outcome;
}

bool check_ab_program(const char *path, struct evac_error *error)
{
    FILE *output = open_scratch_file();
    const char *arguments[] = {path, "--version", NULL};
    bool ran = run_quietly(program_at(path), arguments, output, error) == CHILD_SUCCEEDED;
    const char *version = read_excerpt(output, strlen("evacbench "));
    fclose(output);
    return ran && (same_text(version, "evacbench ") ||
                   FAIL(error, "%s is not a build of evacbench", path));
}

/* A binding that is asked for by name must succeed. One that the user left at its default need not,
 * so it stays off the child's command line. */
static struct params options_for(const struct bench_case *planned, const struct params *given)
{
    struct params options = planned->params;
    bool is_local = !wants_interleaving(&options) &&
                    bound_node(param_text(&options, &memory_parameter)) == NO_NODE;
    if (is_local && !has_param(given, &memory_parameter))
        DROP_PARAMS(&options, &memory_parameter);
    if (placement_of(&options) == PLACEMENT_COMPACT && !has_param(given, &placement_parameter))
        DROP_PARAMS(&options, &placement_parameter);

    if (planned->effort.samples > 0)
        set_param(&options, &samples_parameter, number_value((double)planned->effort.samples));
    set_param(&options, &forks_parameter, number_value(1));
    return options;
}

/* Ends in NULL. */
static struct texts command_for(const struct bench_case *planned, const struct params *given)
{
    const char *start[] = {"evacbench",       "run", planned->benchmark->name,
                           "--oversubscribe", "-o",  "-"};
    struct texts words = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        APPEND(words, start[i]);
    struct params options = options_for(planned, given);
    FOR_EACH (option, options) {
        const char *value = spell_value(option->parameter, option->value);
        APPEND(words, format_text("--%s=%s", option_name(option->parameter),
                                  option->parameter->is_path ? unescape_path(value) : value));
    }
    APPEND(words, NULL);
    return words;
}

static enum exit_status read_fork(const char *program, FILE *output,
                                  const struct bench_case *planned, struct ab_fork *fork,
                                  struct evac_error *error)
{
    fork->reply = result_read_file(output, format_text("the output of %s", program), error);
    if (!fork->reply)
        return EXIT_USAGE;
    AUTO_INDEX struct case_index replied = index_cases(&fork->reply->cases, NULL);
    fork->measured = find_case(&replied, planned);
    if (!fork->measured) {
        error_format(error, "%s ran the case with other parameters", program);
        return EXIT_USAGE;
    }
    if (fork->measured->verified != ANSWER_YES) {
        error_format(error, "%s did not verify the case: %s %s", program, planned->benchmark->name,
                     spell_params(&planned->params));
        return EXIT_FAILED;
    }
    return EXIT_DONE;
}

enum exit_status run_ab_fork(const char *path, const struct bench_case *planned,
                             const struct params *given, struct ab_fork *fork,
                             struct evac_error *error)
{
    const char *program = program_at(path);
    AUTO_FREE struct texts command = command_for(planned, given);
    FILE *output = open_scratch_file();
    enum child_outcome outcome = run_quietly(program, command.items, output, error);
    enum exit_status status = outcome == CHILD_REFUSED ? EXIT_USAGE : EXIT_FAILED;
    if (outcome == CHILD_SUCCEEDED)
        status = read_fork(program, output, planned, fork, error);
    fclose(output);
    return status;
}
