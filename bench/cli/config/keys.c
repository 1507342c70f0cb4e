#include "cli/config/keys.h"

#include "base/input.h"
#include "base/path.h"
#include "cli/gate_options.h"
#include "scenes/corpus.h"
#include "sweep/sweep.h"

#include <strings.h>
#include <unistd.h>

enum scope {
    COMMAND_LINE_ONLY,
    WHOLE_RUN, /* before the first section */
    ANY_GROUP,
};

static const enum scope scopes[OPTION_COUNT] = {
    [OPTION_BUDGET] = WHOLE_RUN,
    [OPTION_STRICT] = WHOLE_RUN,
    [OPTION_LABEL] = WHOLE_RUN,
    [OPTION_THRESHOLD] = ANY_GROUP,
    [OPTION_POOLED_THRESHOLD] = ANY_GROUP,
    [OPTION_MIN_TIME] = ANY_GROUP,
    [OPTION_METRIC] = ANY_GROUP,
    [OPTION_PRESET] = ANY_GROUP,
    [OPTION_OVERSUBSCRIBE] = ANY_GROUP,
};

/* Lists every key: "benchmark", then the options that a file can set, then the parameters. */
static struct name key_at(size_t index)
{
    if (index-- == 0)
        return (struct name){BENCHMARK_KEY, NULL};
    for (enum option_id option = 0; option < OPTION_COUNT; option++)
        if (scopes[option] != COMMAND_LINE_ONLY && index-- == 0)
            return (struct name){command_options[option].name, NULL};
    const struct parameter *parameter = option_parameter_at(index);
    return (struct name){parameter ? option_name(parameter) : NULL, NULL};
}

const struct parameter *parameter_of(const struct ini_entry *entry)
{
    for (size_t i = 0; option_parameter_at(i); i++)
        if (same_text(option_name(option_parameter_at(i)), entry->key))
            return option_parameter_at(i);
    return NULL;
}

/* OPTION_COUNT if it sets no option of `ab`. */
static enum option_id option_of(const struct ini_entry *entry)
{
    for (const enum option_id *option = ab_command.options; *option != OPTION_HELP; option++)
        if (same_text(command_options[*option].name, entry->key))
            return *option;
    return OPTION_COUNT;
}

static enum answer read_switch(const char *value)
{
    static const char *const words[][2] = {
        {"yes", "no"}, {"true", "false"}, {"on", "off"}, {"1", "0"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!value || strcasecmp(value, words[i][0]) == 0)
            return ANSWER_YES;
        if (strcasecmp(value, words[i][1]) == 0)
            return ANSWER_NO;
    }
    return ANSWER_UNKNOWN;
}

static bool is_relative_path(const char *item)
{
    for (size_t i = 0; corpus_program_at(i); i++)
        if (same_text(item, corpus_program_at(i)))
            return false;
    return *item && *item != '/' && !same_text(item, "all") && !same_text(item, "auto");
}

/* Puts the file's folder before each relative path of the list, unless the file is a pipe. */
static const char *locate_paths(const struct ini_file *file, const char *list)
{
    const char *folder = can_be_read_twice(file->path) ? folder_of(file->path) : "";
    const char *whole = format_text("%s%s", *list == '/' ? "" : folder, list);
    if (strchr(list, ',') && access(whole, F_OK) == 0)
        return escape_path_list(whole);
    AUTO_FREE struct texts items = split_text(list, ",");
    FOR_EACH (item, items) {
        const char *path = trim_spaces(*item);
        *item = escape_path_list(format_text("%s%s", is_relative_path(path) ? folder : "", path));
    }
    return join_texts(&items, ",");
}

static void set_entry(struct arguments *arguments, const struct ini_file *file,
                      const struct ini_entry *entry)
{
    const struct parameter *parameter = parameter_of(entry);
    enum option_id option = option_of(entry);
    if (parameter)
        set_param(&arguments->given, parameter,
                  text_value(parameter->is_path ? locate_paths(file, entry->value) : entry->value));
    else if (option != OPTION_COUNT && !command_options[option].value)
        arguments->options[option] = read_switch(entry->value) == ANSWER_YES ? "" : NULL;
    else if (option != OPTION_COUNT && option != OPTION_METRIC)
        arguments->options[option] = entry->value;
}

struct arguments arguments_for(const struct arguments *command_line, const struct ini_file *file,
                               const struct ini_section *section)
{
    struct arguments all = *command_line;
    FOR_EACH (entry, file->top.entries)
        set_entry(&all, file, entry);
    FOR_EACH (entry, section->entries)
        set_entry(&all, file, entry);
    for (enum option_id option = 0; option < OPTION_COUNT; option++)
        if (command_line->options[option])
            all.options[option] = command_line->options[option];
    FOR_EACH (param, command_line->given)
        set_param(&all.given, param->parameter, param->value);
    return all;
}

const struct ini_entry *inherited_entry(const struct ini_file *file,
                                        const struct ini_section *section, const char *key)
{
    const struct ini_entry *own = find_entry(section, key);
    return own ? own : find_entry(&file->top, key);
}

struct texts benchmarks_in(const struct ini_entry *entry)
{
    AUTO_FREE struct texts words = split_text(entry->value, ", ");
    struct texts names = {0};
    FOR_EACH_VALUE (word, words)
        if (*word)
            APPEND(names, word);
    return names;
}

bool read_metric_gates(const char *list, const struct arguments *arguments, bool keeps_threshold,
                       struct gates *gates, struct evac_error *error)
{
    AUTO_FREE struct texts items = split_text(list, ","), keys = {0};
    FOR_EACH_VALUE (typed, items) {
        const char *item = trim_spaces(typed);
        size_t length = strcspn(item, " :=");
        const char *key = format_text("%.*s", (int)length, item);
        const char *threshold = item + length + strspn(item + length, " :=");
        /* The members of a family, such as an engine's counters, are known only once measured. */
        if (!strchr(key, '.') && choice_index(metric_choices, key) == SIZE_MAX)
            return FAIL(error, "unknown metric '%s'; %s", key,
                        nearest_choice(metric_choices, key)
                            ? format_text("did you mean '%s'?", nearest_choice(metric_choices, key))
                            : "'evacbench list' shows them");
        if (texts_contain(&keys, key))
            return FAIL(error, "the metric '%s' is listed twice", key);
        APPEND(keys, key);

        struct arguments own = *arguments;
        own.options[OPTION_METRIC] = key;
        if (*threshold && !keeps_threshold)
            own.options[OPTION_THRESHOLD] = threshold;
        APPEND(*gates, {0});
        if (!read_gate(&own, &gates->items[gates->count - 1], error))
            return false;
    }
    return true;
}

static bool check_benchmarks(const struct ini_entry *entry, struct evac_error *error)
{
    AUTO_FREE struct texts names = benchmarks_in(entry);
    FOR_EACH_VALUE (name, names)
        if (!benchmark_named(name))
            return fail_unknown(error, "benchmark", name, benchmark_choices);
    return names.count > 0 || FAIL(error, "'%s' needs a value", entry->key);
}

static bool check_parameter(const struct ini_entry *entry, const struct machine *machine,
                            struct evac_error *error)
{
    struct parameter parameter = *parameter_of(entry);
    parameter.has_auto = true; /* planning refuses `auto` where the benchmark has none */
    AUTO_FREE struct values values = {0};
    return parse_values(&parameter, entry->value, machine, &values, error);
}

static bool check_option(const struct ini_file *file, const struct ini_entry *entry,
                         struct evac_error *error)
{
    enum option_id option = option_of(entry);
    struct arguments alone = {0};
    set_entry(&alone, file, entry);
    struct gate gate;
    AUTO_FREE struct gates gates = {0};
    double budget;
    if (!command_options[option].value)
        return read_switch(entry->value) != ANSWER_UNKNOWN ||
               FAIL(error, "'%s' is yes or no, not '%s'", entry->key, entry->value);
    if (option == OPTION_METRIC)
        return read_metric_gates(entry->value, &alone, false, &gates, error);
    if (option == OPTION_PRESET && choice_index(preset_choices, entry->value) == SIZE_MAX)
        return fail_unknown(error, "preset", entry->value, preset_choices);
    if (option == OPTION_THRESHOLD && strstr(entry->value, "%,"))
        return FAIL(error, "'threshold' takes one value; give each metric its own with "
                           "metric = instructions 1%%, used_bytes 3%%");
    return read_gate(&alone, &gate, error) &&
           read_quantity_option(&alone, OPTION_BUDGET, UNIT_NS, &budget, error);
}

static bool check_key(const struct ini_entry *entry, bool is_at_top, struct evac_error *error)
{
    struct choices keys = {.name_at = key_at};
    enum option_id option = option_of(entry);
    if (option != OPTION_COUNT && scopes[option] == COMMAND_LINE_ONLY)
        return FAIL(error, "--%s belongs on the command line", entry->key);
    if (option != OPTION_COUNT && scopes[option] == WHOLE_RUN && !is_at_top)
        return FAIL(error, "'%s' holds for the whole run; put it before the first group",
                    entry->key);
    if (choice_index(keys, entry->key) != SIZE_MAX)
        return true;
    const char *nearest = nearest_choice(keys, entry->key);
    if (nearest)
        return FAIL(error, "unknown key '%.60s'; did you mean '%s'?", entry->key, nearest);
    return FAIL(error,
                "unknown key '%.60s'; the keys are '" BENCHMARK_KEY "' and the options that "
                "'evacbench ab --help' lists",
                entry->key);
}

static bool check_value(const struct ini_file *file, const struct ini_entry *entry,
                        const struct machine *machine, struct evac_error *error)
{
    enum option_id option = option_of(entry);
    bool is_switch = option != OPTION_COUNT && !command_options[option].value;
    if (!is_switch && !*or_empty(entry->value))
        return FAIL(error, "'%s' needs a value", entry->key);
    if (option != OPTION_COUNT)
        return check_option(file, entry, error);
    return parameter_of(entry) ? check_parameter(entry, machine, error)
                               : check_benchmarks(entry, error);
}

static bool check_section(const struct ini_file *file, const struct ini_section *section,
                          const struct machine *machine, struct evac_error *error)
{
    FOR_EACH (entry, section->entries) {
        if (check_key(entry, section == &file->top, error) &&
            check_value(file, entry, machine, error))
            continue;
        /* The command line's messages start with the option, whose dashes a key lacks. */
        if (starts_with(error->message, "--") &&
            error->message[strcspn(error->message, ": ")] == ':')
            error_format(error, "%s", error->message + 2);
        return fail_at(entry->place, error);
    }
    return true;
}

bool check_keys(const struct ini_file *file, const struct machine *machine,
                struct evac_error *error)
{
    if (!check_section(file, &file->top, machine, error))
        return false;
    FOR_EACH (section, file->sections)
        if (!check_section(file, section, machine, error))
            return false;
    return true;
}
