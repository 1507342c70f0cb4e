/* The command line: commands, and the one table of the options that are not parameters. */
#pragma once

#include "model/parameters.h"

struct arguments {
    json_t *command_line;
    json_t *operands;
    json_t *options;    /* by name: its text, or true */
    json_t *parameters; /* by key: a comma list */
};

struct command {
    const char *name;
    const char *summary;
    const char *operands; /* as in the usage line; NULL if it takes none */
    size_t min_operands;
    const char *details;
    const char *examples;
    const char *const *options;    /* ending in NULL */
    const char *const *parameters; /* the same */
    bool takes_all_parameters;
    /* Sets the error for any status past EXIT_REGRESSION. */
    enum exit_status (*run)(const struct arguments *arguments, struct evac_error *error);
};

struct command_option {
    const char *name;
    const char *value; /* what it takes, for the help; NULL for a switch */
    const char *summary;
    char letter;
};

const struct command *command_at(size_t index);
const struct command_option *option_named(const char *name);

bool command_takes_parameter(const struct command *command, const char *key);

/* `argv[1]` is the command. Release the arguments either way. */
bool parse_arguments(const struct command *command, int argc, char **argv,
                     struct arguments *arguments, struct evac_error *error);
void arguments_release(struct arguments *arguments);

static inline const char *operand(const struct arguments *arguments, size_t index)
{
    return json_string_value(json_array_get(arguments->operands, index));
}

bool check_output_is_no_operand(const struct arguments *arguments, struct evac_error *error);

/* One value of each parameter, from the arguments or `defaults`, as a new `params`; or NULL. */
struct setting;
json_t *single_parameters(const struct arguments *arguments, const struct setting *defaults,
                          const struct machine *machine, struct evac_error *error);

void print_overview(FILE *file);
void print_command_help(const struct command *command);

extern const struct command list_command, topo_command, run_command, report_command, replay_command,
    compare_command, ab_command, export_command, reproduce_command;
