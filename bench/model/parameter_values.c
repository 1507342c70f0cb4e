/* Reading and spelling the values of parameters. */
#include "model/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct short_text option_name(const char *key)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%s", key);
    for (char *at = name.text; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

static bool parse_bounded(const struct parameter *parameter, const char *text, json_t *values,
                          struct evac_error *error)
{
    enum unit unit = parameter->unit;
    double value;
    if (!parse_quantity(text, unit, &value))
        return FAIL(error, "'%s' is not %s", text, unit_example(unit));
    if (value < parameter->min || value > parameter->max)
        return FAIL(error, "'%s' is outside the limits, %s to %s", text,
                    spell_quantity(parameter->min, unit).text,
                    spell_quantity(parameter->max, unit).text);
    bool is_real = unit == UNIT_FRACTION || unit == UNIT_RATIO;
    json_array_append_new(values, is_real ? json_real(value) : json_integer((json_int_t)value));
    return true;
}

static bool parse_item(const struct parameter *parameter, const char *text,
                       const struct machine *machine, json_t *values, struct evac_error *error)
{
    error->message[0] = '\0';
    if (*text == '\0')
        return FAIL(error, "a value is missing; lists look like 1,2,4");
    if (parameter->has_auto && same_text(text, "auto"))
        return json_array_append_new(values, json_null()) == 0;
    if (parameter->parse_special && parameter->parse_special(text, machine, values, error))
        return true;
    if (error->message[0])
        return false;
    if (!parameter->choices)
        return parse_bounded(parameter, text, values, error);

    for (size_t i = 0; parameter->choices(i).name; i++) {
        const char *name = parameter->choices(i).name;
        if (same_text(name, text) || (same_text(text, "all") && !strchr(name, ':')))
            json_array_append_new(values, json_string(name));
    }
    return json_array_size(values) > 0 || fail_unknown(error, "value", text, parameter->choices);
}

static char *trim(char *text)
{
    text += strspn(text, " ");
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

json_t *parse_parameter(const struct parameter *parameter, const char *list,
                        const struct machine *machine, struct evac_error *error)
{
    json_t *values = json_array(), *seen = json_object();
    char *copy = format_text("%s", list);
    bool good = true;
    for (char *rest = copy; good && rest;) {
        json_t *items = json_array(), *item;
        good = parse_item(parameter, trim(strsep(&rest, ",")), machine, items, error);
        size_t i;
        json_array_foreach (items, i, item) {
            char *identity = canonical_text(item);
            if (!json_object_get(seen, identity))
                json_array_append(values, item);
            json_object_set(seen, identity, item);
            free(identity);
        }
        json_decref(items);
    }
    if (good && parameter->is_effort && json_array_size(values) > 1)
        good = FAIL(error, "takes one value, not a list");
    free(copy);
    json_decref(seen);
    if (good)
        return values;
    error_format(error, "--%s: %s", option_name(parameter->key).text, error->message);
    json_decref(values);
    return NULL;
}

char *spell_parameter(const char *key, const json_t *value)
{
    const struct parameter *parameter = parameter_named(key);
    if (json_is_number(value))
        return format_text(
            "%s", spell_quantity(json_number_value(value), parameter ? parameter->unit : UNIT_RATIO)
                      .text);
    return format_text("%s", json_is_string(value) ? json_string_value(value) : "auto");
}

char *spell_parameters(const json_t *params)
{
    char *text = format_text("%s", "");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)params, key, value) {
        char *spelled = spell_parameter(key, value);
        append_text(&text, " ", "%s=%s", option_name(key).text, spelled);
        free(spelled);
    }
    return text;
}

enum placement placement_of(const json_t *params)
{
    return same_text(get_text(params, "placement"), "scatter") ? PLACEMENT_SCATTER
                                                               : PLACEMENT_COMPACT;
}

bool wants_huge_pages(const json_t *params)
{
    return same_text(get_text(params, "pages"), "huge");
}

int bound_node(const char *policy)
{
    double node;
    bool is_bound = policy && strncmp(policy, "bind:", 5) == 0 &&
                    parse_quantity(policy + 5, UNIT_COUNT, &node) && node <= MAX_NODE_ID;
    return is_bound ? (int)node : NO_NODE;
}
