/* The program's entry: it runs one command, or one trial, and reports any error. */
#include "base/console.h"
#include "base/process.h"
#include "benchmarks/registry.h"
#include "cli/help.h"
#include "trial/trial.h"

#include <errno.h>

static DEFINE_NAMES(command_name_at, command_at);
static const struct choices command_choices = {.name_at = command_name_at};

static enum exit_status print_version(void)
{
    const struct build *build = describe_build();
    printf("evacbench %s (%s%s%s, %s)\n", build->version, or_empty(build->commit),
           build->commit ? ", " : "", build->compiler, build->flags);
    return EXIT_DONE;
}

static enum exit_status dispatch(int argc, char **argv, struct evac_error *error)
{
    const char *word = argv[1];
    if (same_text(word, "--version"))
        return print_version();
    if (same_text(word, "--help") || same_text(word, "-h") || same_text(word, "help")) {
        const struct command *topic = command_at(choice_index(command_choices, argv[2]));
        topic ? print_command_help(topic) : print_overview(stdout);
        return EXIT_DONE;
    }
    const struct command *command = command_at(choice_index(command_choices, word));
    if (!command && benchmark_named(word))
        return USAGE_ERROR(error, "'%s' is a benchmark; try 'evacbench run %s'", word, word);
    if (!command) {
        fail_unknown(error, "command", word, command_choices);
        return EXIT_USAGE;
    }

    AUTO_RELEASE(arguments_release) struct arguments arguments = {0};
    if (!parse_arguments(command, argc, argv, &arguments, error))
        return EXIT_USAGE;
    if (!arguments.options[OPTION_HELP])
        return command->run(&arguments, error);
    print_command_help(command);
    return EXIT_DONE;
}

/* An engine from outside the tree may have chosen the name of a command's own option. */
static bool engine_options_are_distinct(void)
{
    const struct parameter *parameter;
    for (size_t i = 0; (parameter = option_parameter_at(i)); i++) {
        for (enum option_id id = 0; id < OPTION_COUNT; id++) {
            if (same_text(command_options[id].name, option_name(parameter)) &&
                !command_options[id].is_also_parameter) {
                fprintf(stderr, "evacbench: an engine's option may not be named '%s'\n",
                        parameter->key);
                return false;
            }
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    reset_inherited_state();
    register_builtins();
    if (!engine_options_are_distinct())
        return EXIT_FAILED;
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (same_text(argv[1], TRIAL_COMMAND))
        return (int)trial_main();

    struct evac_error error = {{0}};
    enum exit_status status = dispatch(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status <= EXIT_REGRESSION) {
        error_format(&error, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_FAILED;
    }
    release_messages();
    if (status == EXIT_USAGE && is_out_of_memory(&error))
        status = EXIT_FAILED;
    if (status > EXIT_REGRESSION)
        fprintf(stderr, "evacbench: %s\n", error.message);
    return (int)status;
}
