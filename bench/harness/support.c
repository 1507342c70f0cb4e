#include "harness/support.h"

#include "platform/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *reserve;
static bool has_spent_reserve;

void keep_memory_reserve(void)
{
    if (!reserve)
        reserve = allocate_for_json(16 * MIB); /* never touched, so it costs addresses alone */
}

bool memory_ran_out(void)
{
    return has_spent_reserve;
}

void require_memory(bool succeeded)
{
    if (!succeeded) {
        fputs("evacbench: out of memory\n", stderr);
        exit(EXIT_FAILED);
    }
}

static void spend_reserve(void)
{
    require_memory(reserve != NULL);
    free(reserve);
    reserve = NULL;
    has_spent_reserve = true;
}

bool should_retry(int cause)
{
    if (cause == ENOMEM)
        spend_reserve();
    return cause == ENOMEM;
}

FILE *open_file(const char *path, const char *mode)
{
    FILE *file;
    do
        file = fopen(path, mode);
    while (!file && should_retry(errno));
    return file;
}

bool read_line(FILE *file, char **line, size_t *capacity)
{
    errno = 0;
    bool has_line = getline(line, capacity, file) > 0;
    require_memory(has_line || feof(file) || errno != ENOMEM);
    return has_line;
}

void *allocate(size_t count, size_t size)
{
    void *memory;
    while (!(memory = calloc(max_size(count, 1), size)))
        spend_reserve();
    return memory;
}

void *reallocate(void *memory, size_t count, size_t size)
{
    void *moved;
    while (!(moved = reallocarray(memory, max_size(count, 1), size)))
        spend_reserve();
    return moved;
}

void *allocate_aligned(size_t count, size_t size)
{
    void *memory;
    while (!(memory = memory_allocate_aligned(count * size)))
        spend_reserve();
    return memory;
}

void *allocate_for_json(size_t bytes)
{
    void *memory;
    while (!(memory = malloc(bytes)))
        spend_reserve();
    return memory;
}

static PRINTF_LIKE(1, 0) char *format_list(const char *format, va_list arguments)
{
    for (;; spend_reserve()) {
        char *text;
        va_list copy;
        va_copy(copy, arguments);
        int length = vasprintf(&text, format, copy);
        va_end(copy);
        if (length >= 0)
            return text;
    }
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void append_text(char **text, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = format_list(format, arguments);
    va_end(arguments);
    char *joined = format_text("%s%s%s", or_empty(*text), *text && **text ? separator : "", tail);
    free(tail);
    free(*text);
    *text = joined;
}

json_t *json_count(uint64_t count)
{
    return count > INT64_MAX ? json_null() : json_integer((json_int_t)count);
}

json_t *json_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_text(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    char *plain = format_text("%s", text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at > 127)
            *at = '?';
    value = json_string(plain);
    free(plain);
    return value;
}

json_t *object_member(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *array_member(json_t *object, const char *key)
{
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

char *canonical_text(const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    require_memory(text != NULL);
    return text;
}
