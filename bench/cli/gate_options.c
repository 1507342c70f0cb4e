#include "cli/gate_options.h"

#include "render/comparison_output.h"

bool read_quantity_option(const struct arguments *arguments, const char *name, enum unit unit,
                          double *value, struct evac_error *error)
{
    const char *text = get_text(arguments->options, name);
    return !text || parse_quantity(text, unit, value) ||
           FAIL(error, "--%s: '%s' is not %s", name, text, unit_example(unit));
}

bool read_gate(const struct arguments *arguments, struct gate *gate, struct evac_error *error)
{
    *gate = (struct gate){
        .metric = get_text(arguments->options, "metric"),
        .threshold = 0.05,
        .min_time_ns = 2000, /* code layout alone moves the shortest phases by a microsecond */
        .is_strict = get_flag(arguments->options, "strict"),
    };
    const char *format = get_text(arguments->options, "format");
    if (format && name_index(comparison_formats, format) == SIZE_MAX)
        return fail_unknown(error, "--format", format, comparison_formats);
    if (!read_quantity_option(arguments, "threshold", UNIT_FRACTION, &gate->threshold, error) ||
        !read_quantity_option(arguments, "min-time", UNIT_NS, &gate->min_time_ns, error))
        return false;

    /* Read as a share, "5" would be 500%, and the gate would pass everything. */
    const char *threshold = get_text(arguments->options, "threshold");
    return gate->threshold < 1 || strchr(threshold, '%') ||
           FAIL(error, "--threshold: '%s' is ambiguous; write %s%% for so many percent", threshold,
                threshold);
}
