#include "cli/contrast_options.h"

static struct name option_parameter_name_at(size_t index)
{
    const struct parameter *parameter = option_parameter_at(index);
    return (struct name){parameter ? option_name(parameter) : NULL, NULL};
}

bool read_contrast(const struct arguments *arguments, struct contrast_request *request,
                   struct evac_error *error)
{
    const char *name = arguments->options[OPTION_CONTRAST];
    request->baseline = arguments->options[OPTION_BASELINE];
    request->parameter = name ? parameter_named(replace_character(name, '-', '_')) : NULL;
    if (!name)
        return !request->baseline || FAIL(error, "--baseline needs --contrast PARAM");
    return request->parameter ||
           fail_unknown(error, "parameter for --contrast", name,
                        (struct choices){.name_at = option_parameter_name_at});
}
