#include "cli/arguments.h"

#include "model/benchmark.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

static const struct command *const commands[] = {
    &run_command,       &report_command, &replay_command, &compare_command, &ab_command,
    &reproduce_command, &export_command, &topo_command,   &list_command,
};

static const struct command_option options[] = {
    {"help", NULL, "show this text", 'h'},
    {"output", "PATH", "where to write", 'o'},
    {"dry-run", NULL, "print the cases and their memory, and run nothing", 0},
    {"oversubscribe", NULL, "allow more workers than CPUs", 0},
    {"log", "phases|decisions",
     "print each pause as JDK 17's log would, or each decision of the policy", 0},
    {"format", "FORMAT", "see above", 0},
    {"preset", "quick|full",
     "a grid that machines share; full adds this one's boundaries and caches", 0},
    {"label", "TEXT", "a name for this machine or run, in reports and exports", 0},
    {"resume", NULL, "continue the interrupted run that -o names", 0},
    {"shard", "K/N", "run the K-th of N parts of the sweep; the parts' files read as one", 0},
    {"threshold", "SHARE", "the smallest change that counts (5%)", 0},
    {"min-time", "TIME", "and the smallest change of a time that does (2us)", 0},
    {"metric", "KEY", "judge this key of the samples instead of each benchmark's headline", 0},
    {"strict", NULL, "exit 1 for an inconclusive or missing case too", 0},
    {"budget", "TIME", "stop after this long (40s, and 10s a case, up to 10min)", 0},
};

const struct command *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const struct command_option *option_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (same_text(options[i].name, name))
            return &options[i];
    return NULL;
}

static bool is_listed(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (same_text(*names, name))
            return true;
    return false;
}

bool command_takes_parameter(const struct command *command, const char *key)
{
    return command->takes_all_parameters || is_listed(command->parameters, key);
}

/* Options and then parameters, under one index. A parameter's name is its key. */
static struct name all_names(size_t index)
{
    if (index < COUNT_OF(options))
        return (struct name){options[index].name, NULL};
    const struct parameter *parameter = parameter_at(index - COUNT_OF(options));
    return (struct name){parameter ? parameter->key : NULL, NULL};
}

static bool fail_unknown_option(const char *word, struct evac_error *error)
{
    const char *bare = word + strspn(word, "-");
    char *typed = format_text("%.*s", (int)strcspn(bare, "="), bare);
    const char *nearest = nearest_name(all_names, typed);
    const struct command_option *option = option_named(typed);
    int length = (int)strcspn(word, "=");
    if (option && !option->value && word[length] == '=')
        error_format(error, "--%s takes no value", typed);
    else if (nearest)
        error_format(error, "unknown option '%.*s'; did you mean '--%s'?", length, word,
                     option_name(nearest).text);
    else
        error_format(error, "unknown option '%.*s'; --help lists them", length, word);
    free(typed);
    return false;
}

/* A file's name need not be UTF-8, and must come through unchanged. */
static bool take_option(const struct command *command, size_t index, const char *value,
                        struct arguments *arguments, struct evac_error *error)
{
    const char *name = all_names(index).name;
    bool is_parameter = index >= COUNT_OF(options);
    if (is_parameter ? !command_takes_parameter(command, name)
                     : !is_listed(command->options, name) && !same_text(name, "help"))
        return FAIL(error, "--%s is not an option of '%s'", option_name(name).text, command->name);

    if (is_parameter) { /* a repeated parameter adds to its list */
        const char *before = get_text(arguments->parameters, name);
        char *list = format_text("%s%s%s", or_empty(before), before ? "," : "", value);
        set_text(arguments->parameters, name, list);
        free(list);
    } else {
        json_object_set_new(arguments->options, name,
                            value ? json_string_nocheck(value) : json_true());
    }
    return true;
}

/* getopt_long() accepts abbreviations, which the next new option could make ambiguous. */
static bool is_spelled_out(const char *word, const char *name)
{
    return strcspn(word + 2, "=") == strlen(name);
}

static bool read_words(const struct command *command, int argc, char **argv,
                       const struct option *table, struct arguments *arguments,
                       struct evac_error *error)
{
    opterr = 0;
    for (optind = 0;;) {
        const char *word = argv[max_size((size_t)optind, 1)];
        int index = -1, found = getopt_long(argc, argv, "-:ho:", table, &index);
        if (found == -1)
            break;
        if (found == 1) {
            json_array_append_new(arguments->operands, json_string_nocheck(optarg));
            continue;
        }
        if (found == ':')
            return FAIL(error, "%s needs a value", word);
        bool is_long = word[1] == '-';
        if (found == '?' || (is_long && !is_spelled_out(word, table[index].name)))
            return fail_unknown_option(word, error);
        if (!is_long)
            index = (int)name_index(all_names, found == 'h' ? "help" : "output");
        if (optarg && optarg[0] == '-' && optarg[1] == '-' && !strchr(word, '='))
            return FAIL(error, "%s needs a value, before %s", word, optarg);
        if (!take_option(command, (size_t)index, optarg, arguments, error))
            return false;
    }
    for (; optind < argc; optind++) /* after "--" */
        json_array_append_new(arguments->operands, json_string_nocheck(argv[optind]));
    return true;
}

static bool check_operands(const struct command *command, const struct arguments *arguments,
                           struct evac_error *error)
{
    size_t count = json_array_size(arguments->operands);
    if (get_flag(arguments->options, "help"))
        return true;
    if (count > 0 && !command->operands)
        return FAIL(error, "'%s' takes no operand, and got '%s'", command->name,
                    operand(arguments, 0));
    return count >= command->min_operands ||
           FAIL(error, "usage: evacbench %s %s", command->name, command->operands);
}

bool parse_arguments(const struct command *command, int argc, char **argv,
                     struct arguments *arguments, struct evac_error *error)
{
    *arguments = (struct arguments){json_pack("[s]", "evacbench"), json_array(), json_object(),
                                    json_object()};
    for (int i = 1; i < argc; i++)
        json_array_append_new(arguments->command_line, json_text(argv[i]));

    size_t count = 0;
    while (all_names(count).name)
        count++;
    struct option *table = allocate(count + 1, sizeof *table);
    struct short_text *spellings = allocate(count, sizeof *spellings);
    for (size_t i = 0; i < count; i++) {
        bool takes_value = i >= COUNT_OF(options) || options[i].value;
        spellings[i] = option_name(all_names(i).name);
        table[i] = (struct option){spellings[i].text, takes_value ? required_argument : no_argument,
                                   NULL, 0};
    }
    bool good = read_words(command, argc - 1, argv + 1, table, arguments, error) &&
                check_operands(command, arguments, error);
    free(table);
    free(spellings);
    return good;
}

void arguments_release(struct arguments *arguments)
{
    json_decref(arguments->command_line);
    json_decref(arguments->operands);
    json_decref(arguments->options);
    json_decref(arguments->parameters);
}

json_t *single_parameters(const struct arguments *arguments, const struct setting *defaults,
                          const struct machine *machine, struct evac_error *error)
{
    json_t *params = json_object();
    for (const struct setting *setting = defaults; params && setting->key; setting++) {
        const char *given = get_text(arguments->parameters, setting->key);
        if (!given && same_text(setting->values, "auto"))
            continue;
        json_t *values = parse_parameter(parameter_named(setting->key),
                                         given ? given : setting->values, machine, error);
        if (json_array_size(values) > 1)
            error_format(error, "--%s takes one value here, not a list",
                         option_name(setting->key).text);
        if (json_array_size(values) != 1) {
            json_decref(params);
            params = NULL;
        } else if (!json_is_null(json_array_get(values, 0))) {
            json_object_set(params, setting->key, json_array_get(values, 0));
        }
        json_decref(values);
    }
    return params;
}

bool check_output_is_no_operand(const struct arguments *arguments, struct evac_error *error)
{
    const char *output = get_text(arguments->options, "output");
    struct stat to, from;
    for (size_t i = 0; operand(arguments, i) && stat(output, &to) == 0; i++)
        if (stat(operand(arguments, i), &from) == 0 && from.st_dev == to.st_dev &&
            from.st_ino == to.st_ino)
            return FAIL(error, "-o %s would overwrite an input", output);
    return true;
}
