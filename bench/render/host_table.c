#include "render/host_table.h"

#include <stdlib.h>
#include <string.h>

static void append_scalar(char **text, const char *separator, const char *key, const json_t *value)
{
    if (json_is_string(value))
        append_text(text, separator, "%s", json_string_value(value));
    else if (json_is_boolean(value))
        append_text(text, separator, "%s", json_is_true(value) ? "yes" : "no");
    else if (json_is_number(value) && strstr(key, "_bytes"))
        append_text(text, separator, "%s",
                    show_quantity(json_number_value(value), UNIT_BYTES).text);
    else if (json_is_number(value))
        append_text(text, separator, "%g", json_number_value(value));
}

static void add_fact(json_t *facts, const char *key, const json_t *value, const char *source)
{
    char *text = NULL;
    size_t i;
    json_t *element;
    append_scalar(&text, "", key, value);
    json_array_foreach (value, i, element) {
        if (same_text(key, "caches"))
            append_text(&text, ", ", "L%g %g x %s", get_number(element, "level"),
                        get_number(element, "count"),
                        show_quantity(get_number(element, "size_bytes"), UNIT_BYTES).text);
        else
            append_scalar(&text, " ", key, element);
    }
    set_text(object_member(facts, key), source, text ? text : "-");
    free(text);
}

static void add_facts(json_t *facts, const json_t *record, const char *source)
{
    const char *key, *inner_key;
    json_t *value, *inner;
    json_object_foreach ((json_t *)record, key, value) {
        if (!json_is_object(value))
            add_fact(facts, key, value, source);
        json_object_foreach (value, inner_key, inner)
            add_fact(facts, inner_key, inner, source);
    }
}

json_t *host_table(const json_t *results, bool differences_only)
{
    json_t *facts = json_object(), *table = table_create("Host and build"), *result, *cells;
    size_t i;
    json_array_foreach (results, i, result) {
        const char *source = or_empty(get_text(result, "source"));
        if (!differences_only) {
            add_fact(facts, "command", json_object_get(result, "command"), source);
            add_fact(facts, "date", json_object_get(result, "date"), source);
        }
        add_facts(facts, json_object_get(result, "host"), source);
        add_facts(facts, json_object_get(result, "build"), source);
    }

    const char *key;
    json_object_foreach (facts, key, cells) {
        bool differs = json_object_size(cells) != json_array_size(results);
        const char *source;
        json_t *cell;
        json_object_foreach (cells, source, cell)
            differs |= !json_equal(cell, json_object_iter_value(json_object_iter(cells)));
        if (differences_only && !differs)
            continue;
        json_t *row = table_add_row(table);
        set_text(row, "", key);
        json_object_update(row, cells);
    }
    json_decref(facts);
    return table;
}
