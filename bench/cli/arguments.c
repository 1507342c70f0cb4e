#include "cli/arguments.h"

#include "base/path.h"

#include <getopt.h>
#include <sys/stat.h>

static const struct command *const commands[] = {
    &run_command,     &score_command,   &report_command, &replay_command,
    &capture_command, &compare_command, &ab_command,     &reproduce_command,
    &export_command,  &topo_command,    &list_command,
};

const struct command_option command_options[OPTION_COUNT] = {
    [OPTION_HELP] = {"help", NULL, "show this text", 'h'},
    [OPTION_OUTPUT] = {"output", "PATH", "where to write", 'o'},
    [OPTION_DRY_RUN] = {"dry-run", NULL, "print the cases and their memory, and run nothing", 0},
    [OPTION_OVERSUBSCRIBE] = {"oversubscribe", NULL, "allow more workers than CPUs", 0},
    [OPTION_LOG] = {"log", "phases|decisions",
                    "print each pause as JDK 17's log would, or each decision of the policy", 0},
    [OPTION_PROFILE] = {"profile", NULL, "profile the timed pauses alone, with perf", 0},
    [OPTION_FORMAT] = {"format", "FORMAT", "see above", 0},
    [OPTION_STYLE] = {"style", "screen|paper", "what the figures and tables are for (screen)", 0},
    [OPTION_PRESET] = {"preset", "quick|full",
                       "a grid that machines share; full adds this one's boundaries and caches", 0},
    [OPTION_LABEL] = {"label", "TEXT", "a name for this machine or run, in reports and exports", 0},
    [OPTION_RESUME] = {"resume", NULL, "continue the interrupted run that -o names", 0},
    [OPTION_SHARD] = {"shard", "K/N",
                      "run the K-th of N parts of the sweep; the parts' files read as one", 0},
    [OPTION_VERBOSE] = {"verbose", NULL, "print every table of the suite, not one short one", 0},
    [OPTION_QUIET] = {"quiet", NULL, "print no lines of progress, and warn after the results", 0},
    [OPTION_THRESHOLD] = {"threshold", "SHARE",
                          "the smallest change that counts (5%; of a count, 1%)", 0},
    [OPTION_POOLED_THRESHOLD] =
        {"pooled-threshold", "SHARE",
         "the same for the mean of an engine's timed cases (2%, or --threshold)", 0},
    [OPTION_MIN_TIME] = {"min-time", "TIME", "and the smallest change of a time that does (2us)",
                         0},
    [OPTION_METRIC] = {"metric", "KEY",
                       "a key of the samples: judged instead of the headline, or drawn by report",
                       0},
    [OPTION_STRICT] = {"strict", NULL, "exit 1 for an inconclusive or missing case too", 0},
    [OPTION_CONTRAST] = {"contrast", "PARAM",
                         "pair the cases across this parameter, such as engine", 0},
    [OPTION_BASELINE] = {"baseline", "VALUE", "its value to set the others against (the first)", 0},
    [OPTION_BUDGET] = {"budget", "TIME", "stop after this long (40s, and 10s a case, up to 10min)",
                       0},
    [OPTION_CONFIG] = {"config", "FILE", "take groups of cases and their thresholds from here", 0},
    [OPTION_MARKDOWN] = {"markdown", "FILE", "also write the verdicts here, for a pull request", 0},
    [OPTION_FROM] = {"from", "WHEN", "read a GC log from this uptime (90s), date or time of day",
                     0},
    [OPTION_TO] = {"to", "WHEN", "and up to this one (1h30m, '2024-03-01 14:05', 14:05:30)", 0},
    [OPTION_PID] = {"pid", "PID", "a JVM that is running already", 0},
    [OPTION_AFTER] = {"after", "N", "first let N young pauses pass (0)", 0},
    [OPTION_PAUSES] = {"pauses", "N", "take N pauses in a row (1)", 0, .is_also_parameter = true},
};

const struct command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

/* Those that some benchmark takes, and then those that only a command lists. */
static void gather_option_parameters(struct params *all)
{
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct settings settings = benchmark_settings(benchmark_at(i));
        FOR_EACH (setting, settings)
            set_param(all, setting->parameter, AUTO_VALUE);
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (parameter_list listed = commands[i]->parameters; listed && *listed; listed++)
            set_param(all, *listed, AUTO_VALUE);
}

const struct parameter *option_parameter_at(size_t index)
{
    static struct params all;
    if (all.count == 0)
        gather_option_parameters(&all);
    return index < all.count ? all.items[index].parameter : NULL;
}

bool command_takes_parameter(const struct command *command, const struct parameter *parameter)
{
    return command->takes_all_parameters || is_listed(command->parameters, parameter);
}

static bool command_takes_option(const struct command *command, enum option_id option)
{
    for (const enum option_id *own = command->options; own && *own != OPTION_HELP; own++)
        if (*own == option)
            return true;
    return option == OPTION_HELP;
}

/* All long options under one index: first command_options, then the parameters. */
static struct name long_option_at(size_t index)
{
    if (index < OPTION_COUNT)
        return (struct name){command_options[index].name, NULL};
    const struct parameter *parameter = option_parameter_at(index - OPTION_COUNT);
    return (struct name){parameter ? option_name(parameter) : NULL, NULL};
}

static bool is_switch(size_t index)
{
    return index < OPTION_COUNT && !command_options[index].value;
}

static bool fail_unknown_option(const char *word, struct evac_error *error)
{
    struct choices long_options = {.name_at = long_option_at};
    const char *bare = word + strspn(word, "-");
    const char *typed = format_text("%.*s", (int)strcspn(bare, "="), bare);
    const char *nearest = nearest_choice(long_options, typed);
    int length = (int)strcspn(word, "=");
    if (is_switch(choice_index(long_options, typed)) && word[length] == '=')
        return FAIL(error, "--%s takes no value", typed);
    if (nearest)
        return FAIL(error, "unknown option '%.*s'; did you mean '--%s'?", length, word, nearest);
    return FAIL(error, "unknown option '%.*s'; --help lists them", length, word);
}

static bool take_option(const struct command *command, size_t index, const char *value,
                        struct arguments *arguments, struct evac_error *error)
{
    const struct parameter *parameter =
        index < OPTION_COUNT ? NULL : option_parameter_at(index - OPTION_COUNT);
    if (!parameter && command_options[index].is_also_parameter &&
        !command_takes_option(command, (enum option_id)index))
        parameter = parameter_named(command_options[index].name);
    if (parameter ? !command_takes_parameter(command, parameter)
                  : !command_takes_option(command, (enum option_id)index))
        return FAIL(error, "--%s is not an option of '%s'", long_option_at(index).name,
                    command->name);
    if (!parameter) {
        arguments->options[index] = or_empty(value);
        return true;
    }
    if (parameter->is_path)
        value = escape_path_list(value);
    /* A repeated parameter adds to its list. */
    const char *before = given_text(&arguments->given, parameter);
    set_param(&arguments->given, parameter,
              text_value(before ? format_text("%s,%s", before, value) : value));
    return true;
}

/* getopt_long() accepts abbreviations, which the next new option could make ambiguous. */
static bool is_spelled_out(const char *word, const char *name)
{
    return strcspn(word + 2, "=") == strlen(or_empty(name));
}

static bool read_words(const struct command *command, int argc, char **argv,
                       struct arguments *arguments, struct evac_error *error)
{
    struct option table[OPTION_COUNT + MAX_PARAMS + 1] = {0};
    for (size_t i = 0; (table[i].name = long_option_at(i).name); i++)
        table[i].has_arg = is_switch(i) ? no_argument : required_argument;

    opterr = 0;
    for (optind = 0;;) {
        const char *word = argv[max_size((size_t)optind, 1)];
        int index = -1, found = getopt_long(argc, argv, "-:ho:", table, &index);
        if (found == -1)
            break;
        if (found == 1) {
            APPEND(arguments->operands, optarg);
            continue;
        }
        if (found == ':')
            return FAIL(error, "%s needs a value", word);
        bool is_long = word[1] == '-';
        if (found == '?' || (is_long && !is_spelled_out(word, table[index].name)))
            return fail_unknown_option(word, error);
        if (!is_long)
            index = found == 'h' ? OPTION_HELP : OPTION_OUTPUT;
        if (optarg == argv[optind - 1] && starts_with(optarg, "--"))
            return FAIL(error, "%s needs a value, before %s", word, optarg);
        if (!take_option(command, (size_t)index, optarg, arguments, error))
            return false;
    }
    for (; optind < argc; optind++) /* after "--" */
        APPEND(arguments->operands, argv[optind]);
    return true;
}

static bool check_operands(const struct command *command, const struct texts *operands,
                           struct evac_error *error)
{
    if (operands->count > 0 && !command->operands)
        return FAIL(error, "'%s' takes no operand, and got '%s'", command->name,
                    operands->items[0]);
    return operands->count >= command->min_operands ||
           FAIL(error, "usage: evacbench %s %s", command->name, command->operands);
}

bool parse_arguments(const struct command *command, int argc, char **argv,
                     struct arguments *arguments, struct evac_error *error)
{
    APPEND(arguments->command_line, "evacbench");
    for (int i = 1; i < argc; i++)
        APPEND(arguments->command_line, argv[i]);
    return read_words(command, argc - 1, argv + 1, arguments, error) &&
           (arguments->options[OPTION_HELP] ||
            check_operands(command, &arguments->operands, error));
}

void arguments_release(struct arguments *arguments)
{
    free(arguments->command_line.items);
    free(arguments->operands.items);
}

bool read_single_values(const struct arguments *arguments, const struct setting *defaults,
                        const struct machine *machine, struct params *params,
                        struct evac_error *error)
{
    for (const struct setting *setting = defaults; setting->parameter; setting++) {
        const struct parameter *parameter = setting->parameter;
        const char *given = given_text(&arguments->given, parameter);
        if (!given && same_text(setting->values, "auto"))
            continue;
        AUTO_FREE struct values values = {0};
        if (!parse_values(parameter, given ? given : setting->values, machine, &values, error))
            return false;
        if (values.count != 1)
            return FAIL(error, "--%s takes one value here, not a list", option_name(parameter));
        if (!is_auto(values.items[0]))
            set_param(params, parameter, values.items[0]);
    }
    return true;
}

bool check_output_is_no_operand(const struct arguments *arguments, struct evac_error *error)
{
    const char *output = arguments->options[OPTION_OUTPUT];
    struct stat to;
    if (!output || stat(output, &to) != 0 || !S_ISREG(to.st_mode))
        return true;
    FOR_EACH_VALUE (operand, arguments->operands)
        if (is_same_file(operand, output))
            return FAIL(error, "-o %s would overwrite an input", output);
    return true;
}

bool check_output_is_no_parameter(const char *output, const struct cases *cases,
                                  struct evac_error *error)
{
    struct stat to;
    if (stat(output, &to) != 0 || !S_ISREG(to.st_mode))
        return true;
    FOR_EACH_VALUE (one_case, *cases)
        FOR_EACH (param, one_case->params)
            if (param->parameter->is_path && param->value.text &&
                is_same_file(unescape_path(param->value.text), output))
                return FAIL(error, "-o %s would overwrite an input", output);
    return true;
}
