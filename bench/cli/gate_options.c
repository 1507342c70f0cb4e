#include "cli/gate_options.h"

bool read_quantity_option(const struct arguments *arguments, enum option_id option, enum unit unit,
                          double *value, struct evac_error *error)
{
    const char *text = arguments->options[option];
    return !text || parse_quantity(text, unit, value) ||
           FAIL(error, "--%s: '%s' is not %s", command_options[option].name, text,
                unit_example(unit));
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
    if (!read_quantity_option(arguments, OPTION_THRESHOLD, UNIT_FRACTION, &gate->threshold, error))
        return false;

    /* Read as a share, "5" would be 500%, and the gate would pass everything. */
    const char *threshold = arguments->options[OPTION_THRESHOLD];
    return gate->threshold < 1 || strchr(threshold, '%') ||
           FAIL(error, "--threshold: '%s' is ambiguous; write %s%% for so many percent", threshold,
                threshold);
}

enum comparison_format comparison_format_of(const struct arguments *arguments)
{
    const char *format = arguments->options[OPTION_FORMAT];
    return format ? (enum comparison_format)choice_index(comparison_formats, format)
                  : COMPARISON_TEXT;
}
