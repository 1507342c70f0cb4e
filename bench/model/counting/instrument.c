#include "model/counting/instrument.h"

static bool parse_none(const char *text, const struct machine *machine, struct values *values,
                       struct evac_error *error)
{
    (void)machine, (void)error;
    if (same_text(text, "none") || same_text(text, "all"))
        APPEND(*values, AUTO_VALUE);
    if (same_text(text, "all"))
        APPEND(*values, text_value("callgrind"));
    return true;
}

DEFINE_PARAMETER(instrument, "count instructions instead of taking times",
                 .choices = CHOICES({"none", "take times"},
                                    {"callgrind", "count under Valgrind, with one worker"}),
                 .parse_special = parse_none, .is_input = true);

DEFINE_METRIC(instructions, "user-mode instructions");
DEFINE_METRIC(instructions_per_object, "instructions over copied_objects",
              .quotient = {&instructions_metric, PAUSE_METRIC(COPIED_OBJECTS)});
DEFINE_METRIC(simulated_l1_cache_misses, "in a 32 KiB cache for code and another for data");
DEFINE_METRIC(simulated_ll_cache_misses, "in a last-level cache of 8 MiB");
DEFINE_METRIC(simulated_branch_mispredictions, "of conditional and indirect branches");

const struct column counted_columns[] = {
    {&instructions_metric, "instructions"},
    {&instructions_per_object_metric, "per object"},
    {&simulated_l1_cache_misses_metric, "L1 misses"},
    {&simulated_ll_cache_misses_metric, "LL misses"},
    {&simulated_branch_mispredictions_metric, "mispredictions"},
    {0},
};
