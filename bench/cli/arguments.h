/* Reading a command's arguments: its operands, its options, and the parameters of benchmarks. */
#pragma once

#include "base/exit_status.h"
#include "model/benchmark.h"
#include "model/case.h"

/* The options that are not parameters. */
enum option_id {
    OPTION_HELP,
    OPTION_OUTPUT,
    OPTION_DRY_RUN,
    OPTION_OVERSUBSCRIBE,
    OPTION_LOG,
    OPTION_PROFILE,
    OPTION_FORMAT,
    OPTION_STYLE,
    OPTION_PRESET,
    OPTION_LABEL,
    OPTION_RESUME,
    OPTION_SHARD,
    OPTION_VERBOSE,
    OPTION_QUIET,
    OPTION_THRESHOLD,
    OPTION_POOLED_THRESHOLD,
    OPTION_MIN_TIME,
    OPTION_METRIC,
    OPTION_STRICT,
    OPTION_CONTRAST,
    OPTION_BASELINE,
    OPTION_BUDGET,
    OPTION_CONFIG,
    OPTION_MARKDOWN,
    OPTION_PID,
    OPTION_AFTER,
    OPTION_PAUSES,
    OPTION_FROM,
    OPTION_TO,
    OPTION_COUNT,
};

/* Every command takes --help, so that ends its list of options. */
#define OPTIONS(...) ((const enum option_id[]){__VA_ARGS__, OPTION_HELP})

struct command_option {
    const char *name;
    const char *value; /* what it takes, for the help; NULL for a switch */
    const char *summary;
    char letter;
    bool is_also_parameter; /* in the commands that do not take this option */
};

extern const struct command_option command_options[OPTION_COUNT];

struct arguments {
    struct texts command_line;
    struct texts operands;
    const char *options[OPTION_COUNT]; /* NULL if not given; a switch is "" */
    struct params given;               /* each value is the text of a comma list */
};

struct command {
    const char *name;
    const char *summary;
    const char *operands; /* as in the usage line; NULL if it takes none */
    size_t min_operands;
    const char *details;
    const char *examples;
    const enum option_id *options;
    parameter_list parameters;
    bool takes_all_parameters;
    /* Sets the error for any status past EXIT_REGRESSION. */
    enum exit_status (*run)(const struct arguments *arguments, struct evac_error *error);
};

extern const struct command list_command, topo_command, run_command, report_command, replay_command,
    compare_command, ab_command, export_command, reproduce_command, capture_command, score_command;

/* NULL past the last one. */
const struct command *command_at(size_t index);

/* The parameters that are options, in order of first appearance; NULL past the last one. */
const struct parameter *option_parameter_at(size_t index);
bool command_takes_parameter(const struct command *command, const struct parameter *parameter);

/* `argv[1]` is the command. `arguments` starts zeroed; release it either way. */
bool parse_arguments(const struct command *command, int argc, char **argv,
                     struct arguments *arguments, struct evac_error *error);
void arguments_release(struct arguments *arguments);

/* For a command that sweeps nothing: one value of each of `defaults`, the user's if given. */
bool read_single_values(const struct arguments *arguments, const struct setting *defaults,
                        const struct machine *machine, struct params *params,
                        struct evac_error *error);

/* Passes if there is no -o. */
bool check_output_is_no_operand(const struct arguments *arguments, struct evac_error *error);
bool check_output_is_no_parameter(const char *output, const struct cases *cases,
                                  struct evac_error *error);

/* Sets the error, and is EXIT_USAGE. */
#define USAGE_ERROR(error, ...) (error_format((error), __VA_ARGS__), EXIT_USAGE)
