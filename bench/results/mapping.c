/* Places in JSON documents, and the mappings of plain values. */
#include "results/mapping.h"

#include <limits.h>
#include <math.h>

static void *allocate_for_jansson(size_t bytes)
{
    return reallocate(NULL, bytes, 1);
}

/* So no call to Jansson fails for lack of memory. */
static __attribute__((constructor)) void set_jansson_allocator(void)
{
    json_set_alloc_funcs(allocate_for_jansson, free);
}

/* A root is the only element of an array, so that it has a parent like any other value. */
struct json_place document_to_write(void)
{
    return (struct json_place){.parent = json_array()};
}

struct json_place document_to_read(json_t *value)
{
    struct json_place root = {.parent = json_array(), .is_reading = true};
    json_array_append_new(root.parent, value);
    return root;
}

void document_release(struct json_place *root)
{
    json_decref(root->parent);
}

json_t *value_at(struct json_place at)
{
    return at.key ? json_object_get(at.parent, at.key) : json_array_get(at.parent, at.index);
}

void write_value(struct json_place at, json_t *value)
{
    bool is_dropped = at.is_reading || !at.parent || (at.is_optional && json_is_null(value));
    if (!is_dropped && !at.key)
        json_array_append(at.parent, value);
    else if (!is_dropped && json_object_set(at.parent, at.key, value) != 0)
        json_object_set(at.parent, ascii_only(at.key), value);
    json_decref(value);
}

/* The object or array at the place, which writing creates. NULL if there is none. */
static json_t *container_at(struct json_place at, json_type type)
{
    json_t *value = value_at(at);
    if (value && json_typeof(value) == type)
        return value;
    if (at.is_reading)
        return NULL;
    write_value(at, type == JSON_OBJECT ? json_object() : json_array());
    return value_at(at);
}

struct json_place member(struct json_place object, const char *key)
{
    return (struct json_place){container_at(object, JSON_OBJECT), key,
                               .is_reading = object.is_reading};
}

struct json_place optional(struct json_place object, const char *key)
{
    struct json_place at = member(object, key);
    at.is_optional = true;
    return at;
}

struct json_place element(struct json_place array, size_t index)
{
    return (struct json_place){container_at(array, JSON_ARRAY), .index = index,
                               .is_reading = array.is_reading};
}

struct json_place only_if(bool is_written, struct json_place at)
{
    if (!is_written && !at.is_reading)
        at.parent = NULL;
    return at;
}

struct json_place first_item(struct json_place at, json_type type, size_t count)
{
    json_t *parent = container_at(only_if(count > 0 || !at.is_optional, at), type);
    return (struct json_place){parent, json_object_iter_key(json_object_iter(parent)),
                               .is_reading = at.is_reading};
}

struct json_place next_item(struct json_place item)
{
    item.index++;
    if (item.is_reading && item.key)
        item.key = json_object_iter_key(
            json_object_iter_next(item.parent, json_object_key_to_iter(item.key)));
    return item;
}

size_t count_items(struct json_place item)
{
    return json_object_size(item.parent) + json_array_size(item.parent);
}

struct json_place map_key(struct json_place entry, const char **key)
{
    if (entry.is_reading)
        *key = keep_text(entry.key);
    entry.key = *key;
    return entry;
}

json_t *json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    return value ? value : json_string(ascii_only(text));
}

void map_text(struct json_place at, const char **text)
{
    if (at.is_reading)
        *text = keep_text(json_string_value(value_at(at)));
    else
        write_value(at, json_text(*text));
}

void map_required_text(struct json_place at, const char **text)
{
    map_text(at, text);
    if (at.is_reading)
        *text = or_empty(*text);
}

void map_texts(struct json_place at, struct texts *texts)
{
    MAP_ARRAY(at, *texts, map_required_text);
}

size_t map_name(struct json_place at, const char *const *names, size_t count, size_t index,
                size_t missing)
{
    if (!at.is_reading) {
        write_value(at, json_string(names[index]));
        return index;
    }
    for (size_t i = 0; i < count; i++)
        if (same_text(json_string_value(value_at(at)), names[i]))
            return i;
    return missing;
}

void map_flag(struct json_place at, bool *flag)
{
    if (at.is_reading)
        *flag = json_is_true(value_at(at));
    else
        write_value(at, json_boolean(*flag));
}

void map_answer(struct json_place at, enum answer *answer)
{
    if (!at.is_reading)
        write_value(at,
                    *answer == ANSWER_UNKNOWN ? json_null() : json_boolean(*answer == ANSWER_YES));
    else if (json_is_boolean(value_at(at)))
        *answer = answer_of(json_is_true(value_at(at)));
}

static double number_at(struct json_place at)
{
    const json_t *value = value_at(at);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

void map_real(struct json_place at, double *number)
{
    if (at.is_reading)
        *number = number_at(at);
    else
        write_value(at, isfinite(*number) ? json_real(*number) : json_null());
}

void map_number(struct json_place at, double *number)
{
    if (!at.is_reading && *number == floor(*number) && fabs(*number) < 0x1p63)
        write_value(at, json_integer((json_int_t)*number));
    else
        map_real(at, number);
}

void map_numbers(struct json_place at, struct numbers *numbers)
{
    MAP_ARRAY(at, *numbers, map_number);
}

void map_count(struct json_place at, uint64_t *count)
{
    if (!at.is_reading)
        write_value(at, *count > INT64_MAX ? json_null() : json_integer((json_int_t)*count));
    else if (number_at(at) >= 0 && number_at(at) < 0x1p63)
        *count = (uint64_t)number_at(at);
}

void map_int(struct json_place at, int *number)
{
    if (!at.is_reading)
        write_value(at, json_integer(*number));
    else if (fabs(number_at(at)) <= INT_MAX)
        *number = (int)number_at(at);
}
