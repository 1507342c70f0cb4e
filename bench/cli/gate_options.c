#include "cli/gate_options.h"

bool read_quantity_option(const struct arguments *arguments, enum option_id option, enum unit unit,
                          double *value, struct evac_error *error)
{
    const char *text = arguments->options[option];
    return !text || parse_quantity(text, unit, value) ||
           FAIL(error, "--%s: '%s' is not %s", command_options[option].name, text,
                unit_example(unit));
}

/* Read as a share, "5" would be 500%, and the gate would pass everything. */
static bool read_share(const struct arguments *arguments, enum option_id option, double *share,
                       struct evac_error *error)
{
    const char *text = arguments->options[option];
    return read_quantity_option(arguments, option, UNIT_FRACTION, share, error) &&
           (!text || *share < 1 || strchr(text, '%') ||
            FAIL(error, "--%s: '%s' is ambiguous; write %s%% for so many percent",
                 command_options[option].name, text, text));
}

bool read_gate(const struct arguments *arguments, struct gate *gate, struct evac_error *error)
{
    const char *metric = arguments->options[OPTION_METRIC];
    *gate = DEFAULT_GATE;
    gate->metric = metric ? metric_named(metric) : NULL;
    gate->is_strict = arguments->options[OPTION_STRICT];
    const char *format = arguments->options[OPTION_FORMAT];
    if (format && choice_index(comparison_formats, format) == SIZE_MAX)
        return fail_unknown(error, "--format", format, comparison_formats);
    return read_threshold(arguments, gate, error) &&
           read_quantity_option(arguments, OPTION_MIN_TIME, UNIT_NS, &gate->min_time_ns, error);
}

bool read_threshold(const struct arguments *arguments, struct gate *gate, struct evac_error *error)
{
    if (!read_share(arguments, OPTION_THRESHOLD, &gate->threshold, error))
        return false;
    if (arguments->options[OPTION_THRESHOLD])
        gate->count_threshold = gate->pooled_threshold = gate->threshold;
    return read_share(arguments, OPTION_POOLED_THRESHOLD, &gate->pooled_threshold, error);
}

enum comparison_format comparison_format_of(const struct arguments *arguments)
{
    const char *format = arguments->options[OPTION_FORMAT];
    return format ? (enum comparison_format)choice_index(comparison_formats, format)
                  : COMPARISON_TEXT;
}
