#include "analysis/ab/ab_child.h"

#include "base/path.h"
#include "host/turns.h"
#include "model/common_parameters.h"
#include "results/result_file.h"

#include <unistd.h>

/* A bare name means the file in this folder if there is one, and is otherwise found in PATH. */
static const char *program_at(const char *path)
{
    bool is_here = !strchr(path, '/') && access(path, F_OK) == 0;
    return is_here ? format_text("./%s", path) : path;
}

static struct turn_taker prepare_child(const char *path, const char *const *arguments)
{
    return (struct turn_taker){.child = {.program = program_at(path),
                                         .arguments = arguments,
                                         .output = open_scratch_file(),
                                         .errors = open_scratch_file()}};
}

static void release_child(struct turn_taker *taker)
{
    fclose(taker->child.output);
    fclose(taker->child.errors);
}

/* Its stderr is not shown, but its error message goes into ours. */
static bool check_success(const struct turn_taker *ended, struct evac_error *error)
{
    return ended->outcome == CHILD_SUCCEEDED ||
           FAIL(error, "%s: %s\n%s", ended->child.program, ended->error.message,
                or_empty(strstr(read_excerpt(ended->child.errors, 700), "evacbench: ")));
}

bool check_ab_program(const char *path, struct evac_error *error)
{
    const char *arguments[] = {path, "--version", NULL};
    AUTO_RELEASE(release_child) struct turn_taker taker = prepare_child(path, arguments);
    taker.outcome = run_child(&taker.child, &taker.error);
    return check_success(&taker, error) &&
           (same_text(read_excerpt(taker.child.output, strlen("evacbench ")), "evacbench ") ||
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

static enum exit_status read_fork(const struct turn_taker *ended, const struct bench_case *planned,
                                  struct ab_fork *fork)
{
    const char *program = ended->child.program;
    struct evac_error *error = &fork->error;
    if (!check_success(ended, error))
        return ended->outcome == CHILD_REFUSED ? EXIT_USAGE : EXIT_FAILED;
    fork->reply =
        result_read_file(ended->child.output, format_text("the output of %s", program), error);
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

void run_ab_pair(const struct ab_pair *pair, struct ab_fork forks[SIDES])
{
    AUTO_FREE struct texts command = command_for(pair->planned, pair->given);
    struct turn_taker takers[SIDES];
    for (enum side side = 0; side < SIDES; side++)
        takers[side] = prepare_child(pair->programs[side], command.items);

    struct turn_taker *first = &takers[pair->first], *second = &takers[SIDES - 1 - pair->first];
    if (pair->takes_turns) {
        run_in_turns(first, second);
    } else {
        first->outcome = run_child(&first->child, &first->error);
        second->outcome = run_child(&second->child, &second->error);
    }
    for (enum side side = 0; side < SIDES; side++) {
        forks[side].status = read_fork(&takers[side], pair->planned, &forks[side]);
        release_child(&takers[side]);
    }
}
