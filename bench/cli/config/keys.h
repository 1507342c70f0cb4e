/* What the keys of a --config file mean: they are the options and parameters of `ab`. */
#pragma once

#include "analysis/verdict.h"
#include "cli/arguments.h"
#include "cli/config/ini.h"

#define BENCHMARK_KEY "benchmark"

/* Checks each entry by itself, so that an error can name its line. */
bool check_keys(const struct ini_file *file, const struct machine *machine,
                struct evac_error *error);

/* NULL if the entry sets no parameter. */
const struct parameter *parameter_of(const struct ini_entry *entry);

/*
 * The command line's options and parameters, then the section's for what that leaves open, then
 * those at the top of the file. A metric is not taken: see read_metric_gates().
 */
struct arguments arguments_for(const struct arguments *command_line, const struct ini_file *file,
                               const struct ini_section *section);

/* The section's own entry, or else the one at the top of the file, or NULL. */
const struct ini_entry *inherited_entry(const struct ini_file *file,
                                        const struct ini_section *section, const char *key);

/* The names in a list of benchmarks. Free them. */
struct texts benchmarks_in(const struct ini_entry *entry);

struct gates {
    VECTOR_MEMBERS(struct gate);
};

/*
 * Appends a gate for each item of a list such as "instructions 1%, used_bytes". An item's own
 * threshold replaces that of `arguments`, unless `keeps_threshold`.
 */
bool read_metric_gates(const char *list, const struct arguments *arguments, bool keeps_threshold,
                       struct gates *gates, struct evac_error *error);
