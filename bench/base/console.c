#include "base/console.h"

#include <stdarg.h>
#include <unistd.h>

void progress_show(size_t done, size_t total, const char *activity)
{
    enum { WIDTH = 24 };
    if (!isatty(STDERR_FILENO)) {
        if (done == 0 || done * 10 / total != (done - 1) * 10 / total)
            fprintf(stderr, "[%zu/%zu] %s\n", done + 1, total, activity);
        return;
    }
    char bar[WIDTH + 1] = {0};
    for (size_t i = 0; i < WIDTH; i++)
        bar[i] = i < done * WIDTH / total ? '#' : '.';
    fprintf(stderr, "\r\033[K[%s] %zu/%zu %.36s", bar, done + 1, total, activity);
}

void progress_end(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

bool has_warning(const json_t *one_case, const char *key)
{
    const json_t *keys = json_object_get(one_case, "warnings");
    for (size_t i = 0; i < json_array_size(keys); i++)
        if (same_text(json_string_value(json_array_get(keys, i)), key))
            return true;
    return false;
}

void warn(json_t *result, json_t *one_case, const char *key, const char *format, ...)
{
    if (one_case && !has_warning(one_case, key))
        json_array_append_new(array_member(one_case, "warnings"), json_string(key));
    json_t *warnings = object_member(result, "warnings");
    if (json_object_get(warnings, key))
        return;
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(warnings, key, json_vsprintf(format, arguments));
    va_end(arguments);
    progress_end();
    fprintf(stderr, "evacbench: warning: %s\n", or_empty(get_text(warnings, key)));
}
