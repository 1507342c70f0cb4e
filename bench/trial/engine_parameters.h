/*
 * The parameters that choose an engine and set its options. An option is declared only in its
 * engine's row (struct engine_setting), and becomes a parameter at start-up.
 */
#pragma once

#include "engine/engine.h"
#include "model/params.h"

/* A benchmark that takes `engine` also takes its companions: `without`, all engines' options,
 * and those of release_parameter_at().  */
extern const struct parameter engine_parameter, without_parameter, terminator_parameter;

/* The options that code in bench names. They hold only a key until start-up completes them. */
extern struct parameter victim_parameter, array_tasks_parameter, plab_growth_parameter,
    class_metadata_parameter, scan_order_parameter, marked_share_parameter, kept_regions_parameter,
    cache_limit_parameter, packet_limit_parameter;

/* Once, at start-up. Fails if an engine's row is faulty, such as by taking a name that is in use.
 */
bool register_engine_options(struct evac_error *error);

/* NULL if the case runs no engine of ours. */
const struct engine_type *engine_of(const struct params *params);
bool has_engine(const struct params *params);

/* NULL for `auto` and for "sleeping", which is no terminator of work stealing. */
const struct terminator_type *terminator_of(const struct params *params);

/* Drops the parameters that the case's engine lacks, and refuses a terminator that it cannot use.
 */
bool resolve_engine(struct params *params, struct evac_error *error);

/* Drops `engine` and its companions, for a case that runs no engine of ours. `layout` stays, as a
 * JVM has one too. */
void drop_engine(struct params *params);

/* For a case that has an engine. `lab_bytes` is left at 0. */
struct engine_options engine_options_for(const struct params *params);
