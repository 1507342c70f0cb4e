#include "trial/release.h"

#include "trial/failure_parameters.h"
#include "trial/policy_run.h"

static const unsigned releases[] = {14, 17, 21, 25, 26, 27};

/* A parameter's choice in the first release, and in each later one that changed it. */
static const struct history {
    const struct parameter *parameter;
    struct change {
        unsigned from;
        const char *choice;
    } changes[COUNT_OF(releases)];
} histories[] = {
    {&layout_parameter, {{14, "compressed"}, {27, "compact"}}},

    {&card_tables_parameter, {{14, "one"}, {26, "two"}}},
    {&young_card_set_parameter, {{14, "per-region"}, {25, "shared"}}},

    {&array_tasks_parameter, {{14, "single"}, {17, "fan-out"}, {25, "splitter"}}},
    {&class_metadata_parameter, {{14, "hotspot"}}},

    {&plab_growth_parameter, {{14, "none"}, {21, "boost"}}},

    {&self_forwarding_parameter, {{14, "pointer"}, {25, "bit"}}},
    {&failure_cleanup_parameter, {{14, "regions"}, {21, "chunks"}}},
    {&failed_regions_parameter, {{14, "old"}, {25, "retained"}}},

    {&rules_parameter, {{14, "jdk-14"}, {17, "jdk-17"}, {21, "jdk-21"}, {25, "jdk-25"}}},
    {&model_parameter, {{14, "copied"}, {21, "copied-split"}}},
};

unsigned nearest_release(unsigned jdk)
{
    size_t i = COUNT_OF(releases) - 1;
    while (i > 0 && releases[i] > jdk)
        i--;
    return releases[i];
}

const char *release_choice(const struct params *params, const struct parameter *parameter)
{
    uint64_t release = param_count(params, &jdk_parameter);
    const char *choice = NULL;
    for (size_t row = 0; row < COUNT_OF(histories); row++) {
        for (size_t i = 0; histories[row].parameter == parameter && i < COUNT_OF(releases); i++) {
            struct change change = histories[row].changes[i];
            if (change.choice && change.from <= release)
                choice = change.choice;
        }
    }
    return choice;
}

/* In a benchmark without `rules`, `model` only narrows which models are scored. */
static const char *implied_choice(const struct params *params, const struct parameter *parameter)
{
    bool only_scores = parameter == &model_parameter && !has_param(params, &rules_parameter);
    return only_scores ? NULL : release_choice(params, parameter);
}

static bool parse_release(const char *text, const struct machine *machine, struct values *values,
                          struct evac_error *error)
{
    (void)machine;
    const char *known = NULL;
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        const char *name = format_text("%u", releases[i]);
        if (same_text(text, name) || same_text(text, "all"))
            APPEND(*values, number_value(releases[i]));
        append_text(&known, ", ", "%s", name);
    }
    return values->count > 0 || FAIL(error, "unknown release '%s'; there are %s", text, known);
}

DEFINE_PARAMETER(jdk,
                 "take the defaults of G1 in JDK 14, 17, 21, 25, 26 or 27; an option given beside "
                 "it wins (auto: JDK 14's pause, laid out wide)",
                 .has_auto = true, .parse_special = parse_release, .implies = implied_choice);

const struct parameter *release_parameter_at(size_t index)
{
    if (index == 0)
        return &jdk_parameter;
    for (size_t row = 0; row < COUNT_OF(histories); row++)
        if (histories[row].parameter->absent_means && --index == 0)
            return histories[row].parameter;
    return NULL;
}
