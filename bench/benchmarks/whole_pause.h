/* A pause on both generations, with all kinds of root, as `pause` and `copy-forward` measure it. */
#pragma once

#include "benchmarks/benchmarks.h"
#include "benchmarks/shape_pause.h"
#include "trial/policy_run.h"

/* clang-format off */
#define WHOLE_PAUSE_SETTINGS                \
    {&roots_parameter, "auto"},             \
    {&card_density_parameter, "0.01"},      \
    {&old_regions_parameter, "0"},          \
    {&optional_regions_parameter, "0"},     \
    {&increment_regions_parameter, "auto"}, \
    {&pause_goal_parameter, "auto"},        \
    {&refined_parameter, "0.5"},            \
    {&code_roots_parameter, "256"},         \
    {&weak_refs_parameter, "4096"},         \
    {&redirty_parameter, "auto"},           \
    {&initial_heap_parameter, "auto"},      \
    {&old_memory_parameter, "auto"}
/* clang-format on */

bool resolve_whole_pause(struct params *params, const struct machine *machine,
                         struct evac_error *error);
uint64_t whole_pause_memory_bytes(const struct params *params, const struct topology *topology);

/* With `walks_shape`, it also measures the locality of the survivors after each pause. */
bool measure_whole_pause(struct trial *trial, bool walks_shape, struct evac_error *error);
