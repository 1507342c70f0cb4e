#include "model/parameter.h"

#include "base/path.h"

#include <float.h>

static VECTOR_OF(const struct parameter *) known;

void register_parameter(const struct parameter *parameter)
{
    if (parameter_named(parameter->key))
        abort();
    APPEND(known, parameter);
}

const struct parameter *parameter_named(const char *key)
{
    FOR_EACH_VALUE (parameter, known)
        if (same_text(parameter->key, key))
            return parameter;
    return NULL;
}

const struct parameter *stored_parameter(const char *key, enum unit unit)
{
    const struct parameter *parameter = parameter_named(key);
    if (parameter)
        return parameter;
    struct parameter *stand_in = allocate_lasting(sizeof *stand_in);
    *stand_in = (struct parameter){.key = keep_text(key), .unit = unit};
    register_parameter(stand_in);
    return stand_in;
}

const char *option_name(const struct parameter *parameter)
{
    return replace_character(parameter->key, '_', '-');
}

const char *spell_value(const struct parameter *parameter, struct value value)
{
    if (is_auto(value))
        return "auto";
    return value.text ? value.text : spell_quantity(value.number, parameter->unit);
}

static bool parse_number(const struct parameter *parameter, const char *text, struct values *values,
                         struct evac_error *error)
{
    enum unit unit = parameter->unit;
    double number;
    if (!parse_quantity(text, unit, &number))
        return FAIL(error, "'%s' is not %s", text, unit_example(unit));
    if (number < parameter->min || number > parameter->max)
        return FAIL(error, "'%s' is outside the limits, %s to %s", text,
                    spell_quantity(parameter->min, unit), spell_quantity(parameter->max, unit));
    /* A result file keeps DBL_DIG digits of a real, and a stored case must match its plan. */
    if (unit == UNIT_FRACTION || unit == UNIT_RATIO)
        number = strtod(format_text("%.*g", DBL_DIG, number), NULL);
    APPEND(*values, number_value(number));
    return true;
}

/* "all" leaves out a name such as "bind:N", which is a pattern. */
static bool parse_choice(const struct parameter *parameter, const char *text, struct values *values,
                         struct evac_error *error)
{
    const char *name;
    for (size_t i = 0; (name = choice_at(parameter->choices, i).name); i++)
        if (same_text(name, text) || (same_text(text, "all") && !strchr(name, ':')))
            APPEND(*values, text_value(name));
    return values->count > 0 || fail_unknown(error, "value", text, parameter->choices);
}

/* One item of a list may stand for several values. `values` starts empty. */
static bool parse_item(const struct parameter *parameter, const char *text,
                       const struct machine *machine, struct values *values,
                       struct evac_error *error)
{
    if (*text == '\0')
        return FAIL(error, "a value is missing; lists look like 1,2,4");
    if (parameter->has_auto && same_text(text, "auto"))
        APPEND(*values, AUTO_VALUE);
    else if (parameter->parse_special && !parameter->parse_special(text, machine, values, error))
        return false;
    if (values->count == 0 && parameter->is_path)
        APPEND(*values, text_value(escape_path(unescape_path(text))));
    if (values->count > 0)
        return true;
    return choice_at(parameter->choices, 0).name ? parse_choice(parameter, text, values, error)
                                                 : parse_number(parameter, text, values, error);
}

bool parse_values(const struct parameter *parameter, const char *list,
                  const struct machine *machine, struct values *values, struct evac_error *error)
{
    AUTO_FREE struct texts items = split_text(list, ",");
    AUTO_RELEASE(text_numbering_release) struct text_numbering seen = {0};
    FOR_EACH_VALUE (item, items) {
        AUTO_FREE struct values own = {0};
        if (!parse_item(parameter, trim_spaces(item), machine, &own, error))
            return FAIL(error, "--%s: %s", option_name(parameter), error->message);
        FOR_EACH_VALUE (value, own)
            if (text_number(&seen, spell_value(parameter, value)) == values->count)
                APPEND(*values, value);
    }
    return !parameter->is_effort || values->count == 1 ||
           FAIL(error, "--%s: takes one value, not a list", option_name(parameter));
}
