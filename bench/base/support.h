/* Exit statuses, and short ways with text and JSON. */
#pragma once

#include "base/allocation.h"
#include "platform/error.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_USAGE = 2,
    EXIT_FAILED = 3,
    EXIT_INTERRUPTED = 130,
};

/* Never NULL. Free it. */
char *format_text(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* Appends to `*text`, which may be NULL, after `separator` if there was text already. */
void append_text(char **text, const char *separator, const char *format, ...) PRINTF_LIKE(3, 4);

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

static inline bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* A missing or mistyped member reads as NULL, 0 or NaN. */
static inline const char *get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline uint64_t get_count(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static inline double number_or_nan(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static inline double get_number(const json_t *object, const char *key)
{
    return number_or_nan(json_object_get(object, key));
}

static inline bool get_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* UINT64_MAX, NaN and NULL become null. Bytes that are not UTF-8, as in a file name, become '?'. */
json_t *json_count(uint64_t count);
json_t *json_number(double number);
json_t *json_text(const char *text);

static inline void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_count(count));
}

static inline void set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, json_number(number));
}

static inline void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_text(text));
}

/* The member, added empty if it is missing. Borrowed. */
json_t *object_member(json_t *object, const char *key);
json_t *array_member(json_t *object, const char *key);

/* Equal values give equal text, so that it can key a map. Free it. */
char *canonical_text(const json_t *value);
