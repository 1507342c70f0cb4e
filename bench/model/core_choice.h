/* --cores: which kind of core the workers take, on a machine with several. */
#pragma once

#include "model/params.h"

extern const struct parameter cores_parameter;

/*
 * What `machine` offers to a case with this value of --cores, or NULL for `auto`. It borrows from
 * `machine`, so it is not released.
 */
struct machine machine_with_cores(const struct machine *machine, const char *cores);

/* The same for a topology. NULL if it lacks the kind. */
struct topology *topology_with_cores(struct topology *whole, const char *cores);

/* Whether --cores names a kind other than the fastest. */
bool keeps_to_slower_cores(const struct params *params);

/* Whether the workers outnumber the fastest kind's CPUs, and --cores says nothing about it. */
bool mixes_cores_unasked(const struct params *params, const struct topology *topology);
