/* The text of --help. */
#pragma once

#include "cli/arguments.h"

void print_overview(FILE *file);
void print_command_help(const struct command *command);
