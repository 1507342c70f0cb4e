#include "cli/arguments.h"
#include "host/records.h"
#include "trial/trial.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static DEFINE_NAME_TABLE(command_names, command_at);

static enum exit_status print_version(void)
{
    json_t *build = build_record();
    const char *commit = get_text(build, "commit");
    printf("evacbench %s (%s%s%s, %s)\n", evacbench_version(), or_empty(commit), commit ? ", " : "",
           get_text(build, "compiler"), get_text(build, "flags"));
    json_decref(build);
    return EXIT_DONE;
}

static enum exit_status dispatch(int argc, char **argv, struct evac_error *error)
{
    const char *word = argv[1];
    if (same_text(word, "--version"))
        return print_version();
    if (same_text(word, "--help") || same_text(word, "-h") || same_text(word, "help")) {
        const struct command *topic = command_at(name_index(command_names, argv[2]));
        topic ? print_command_help(topic) : print_overview(stdout);
        return EXIT_DONE;
    }
    const struct command *command = command_at(name_index(command_names, word));
    if (!command) {
        if (benchmark_named(word))
            error_format(error, "'%s' is a benchmark; try 'evacbench run %s'", word, word);
        else
            fail_unknown(error, "command", word, command_names);
        return EXIT_USAGE;
    }

    struct arguments arguments;
    enum exit_status status = EXIT_DONE;
    if (!parse_arguments(command, argc, argv, &arguments, error))
        status = EXIT_USAGE;
    else if (get_flag(arguments.options, "help"))
        print_command_help(command);
    else
        status = command->run(&arguments, error);
    arguments_release(&arguments);
    return status;
}

int main(int argc, char **argv)
{
    json_set_alloc_funcs(allocate_for_json, free);
    signal(SIGXFSZ, SIG_IGN); /* past ulimit -f, a write then fails as on a full disk */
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
    if (status == EXIT_USAGE && is_out_of_memory(&error))
        status = EXIT_FAILED;
    if (status > EXIT_REGRESSION)
        fprintf(stderr, "evacbench: %s\n", error.message);
    return (int)status;
}
