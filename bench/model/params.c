#include "model/params.h"

static size_t position_of(const struct params *params, const struct parameter *parameter)
{
    size_t i = 0;
    while (i < params->count && params->items[i].parameter != parameter)
        i++;
    return i;
}

bool has_param(const struct params *params, const struct parameter *parameter)
{
    return position_of(params, parameter) < params->count;
}

struct value param_value(const struct params *params, const struct parameter *parameter)
{
    size_t i = position_of(params, parameter);
    if (i < params->count)
        return params->items[i].value;
    bool has_meaning = parameter && parameter->absent_means && parameter->applies(params);
    return has_meaning ? text_value(parameter->absent_means) : AUTO_VALUE;
}

const char *param_text(const struct params *params, const struct parameter *parameter)
{
    return param_value(params, parameter).text;
}

double param_number(const struct params *params, const struct parameter *parameter)
{
    return param_value(params, parameter).number;
}

uint64_t param_count(const struct params *params, const struct parameter *parameter)
{
    double number = param_number(params, parameter);
    return number >= 0 && number < 0x1p63 ? (uint64_t)number : 0;
}

size_t param_choice(const struct params *params, const struct parameter *parameter)
{
    return choice_index(parameter->choices, param_text(params, parameter));
}

const char *given_text(const struct params *given, const struct parameter *parameter)
{
    return has_param(given, parameter) ? param_text(given, parameter) : NULL;
}

const char *implied_text(const struct params *params, const struct parameter *parameter)
{
    FOR_EACH (param, *params)
        if (param->parameter->implies)
            return param->parameter->implies(params, parameter);
    return NULL;
}

struct params without_implied(const struct params *params)
{
    struct params kept = {0};
    FOR_EACH (param, *params)
        if (!same_text(param->value.text, implied_text(params, param->parameter)))
            kept.items[kept.count++] = *param;
    return kept;
}

struct params without_absent_values(const struct params *params)
{
    struct params kept = {0};
    FOR_EACH (param, *params)
        if (!same_text(param->value.text, param->parameter->absent_means) ||
            implied_text(params, param->parameter))
            kept.items[kept.count++] = *param;
    return kept;
}

bool set_param(struct params *params, const struct parameter *parameter, struct value value)
{
    size_t i = position_of(params, parameter);
    if (i == MAX_PARAMS)
        return false;
    params->items[i] = (struct param){parameter, value};
    params->count = max_size(params->count, i + 1);
    return true;
}

bool is_listed(parameter_list list, const struct parameter *parameter)
{
    for (; list && *list; list++)
        if (*list == parameter)
            return true;
    return false;
}

void drop_params(struct params *params, parameter_list dropped)
{
    size_t kept = 0;
    FOR_EACH (param, *params)
        if (!is_listed(dropped, param->parameter))
            params->items[kept++] = *param;
    params->count = kept;
}

const char *spell_params(const struct params *params)
{
    AUTO_FREE struct texts words = {0};
    FOR_EACH (param, *params)
        APPEND(words, format_text("%s=%s", option_name(param->parameter),
                                  spell_value(param->parameter, param->value)));
    return join_texts(&words, " ");
}
