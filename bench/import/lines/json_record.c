#include "import/lines/json_record.h"

#include "base/text.h"

#include <ctype.h>
#include <jansson.h>

enum { MOST_DEPTH = 3 };

/* journald gives a message with control characters as an array of bytes. */
static char *copy_message(const json_t *value)
{
    if (!json_is_string(value) && !json_is_integer(json_array_get(value, 0)))
        return NULL;
    size_t length = json_string_length(value) + json_array_size(value);
    char *message = allocate(length + 1, 1);
    if (json_is_string(value))
        memcpy(message, json_string_value(value), length);
    for (size_t i = 0; i < json_array_size(value); i++)
        message[i] = (char)json_integer_value(json_array_get(value, i));
    return message;
}

/* NOLINTNEXTLINE(misc-no-recursion): up to MOST_DEPTH */
static char *find_message(json_t *object, int depth)
{
    static const char *const keys[] = {"log",  "message", "MESSAGE", "Message",     "@message",
                                       "msg",  "line",    "text",    "textPayload", "short_message",
                                       "body", "Body",    "content", "_raw",        "_msg"};
    char *message = NULL;
    for (size_t i = 0; !message && i < COUNT_OF(keys); i++)
        message = copy_message(json_object_get(object, keys[i]));
    for (void *at = json_object_iter(object); at && !message && depth < MOST_DEPTH;
         at = json_object_iter_next(object, at))
        message = find_message(json_object_iter_value(at), depth + 1);
    return message;
}

/* Shippers spell one field as pod_name, podName or {"pod": {"name"}}, so only letters count. */
static void append_letters(char *path, size_t size, const char *key)
{
    size_t length = strlen(path);
    for (; *key && length + 1 < size; key++)
        if (isalpha((unsigned char)*key))
            path[length++] = (char)tolower((unsigned char)*key);
    path[length] = '\0';
}

static bool names_a_writer(const char *path)
{
    static const char *const endings[] = {"host",      "hostname",      "pod",         "podname",
                                          "container", "containername", "containerid", "processpid",
                                          "logstream", "logstreamname", "instance",    "instanceid",
                                          "service",   "servicename",   "attrstag"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, endings[i]))
            return true;
    return same_text(path, "pid");
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* In order of key, as a shipper may write its fields in another order each time. */
/* NOLINTNEXTLINE(misc-no-recursion): up to MOST_DEPTH */
static void add_names(json_t *object, const char *parent, int depth, struct origin *origin)
{
    AUTO_FREE struct texts keys = {0};
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        APPEND(keys, json_object_iter_key(at));
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof *keys.items, by_text);
    FOR_EACH_VALUE (key, keys) {
        char path[128], number[32];
        snprintf(path, sizeof path, "%s", parent);
        append_letters(path, sizeof path, key);
        json_t *value = json_object_get(object, key);
        if (json_is_object(value) && depth < MOST_DEPTH)
            add_names(value, path, depth + 1, origin);
        else if (json_is_string(value) && names_a_writer(path))
            add_origin_name(origin, json_string_value(value), strlen(json_string_value(value)));
        else if (json_is_integer(value) && names_a_writer(path))
            add_origin_name(origin, number,
                            (size_t)snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT,
                                             json_integer_value(value)));
    }
}

static bool has_field(const json_t *object, const char *key, const char *text)
{
    return same_text(json_string_value(json_object_get(object, key)), text);
}

bool read_json_record(const char *text, struct json_record *record, struct origin *origin)
{
    json_t *object = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
    *record = (struct json_record){
        .message = find_message(object, 0),
        .is_stderr = has_field(object, "stream", "stderr"),
        .is_partial = has_field(object, "logtag", "P") || has_field(object, "_p", "P") ||
                      has_field(object, "partial_last", "false") ||
                      has_field(object, "CONTAINER_PARTIAL_MESSAGE", "true"),
        .is_dockers = json_is_string(json_object_get(object, "log")),
    };
    if (record->message)
        add_names(object, "", 0, origin);
    json_decref(object);
    return record->message != NULL;
}

bool is_json_record(const char *text)
{
    struct json_record record;
    bool is_record = read_json_record(text, &record, &(struct origin){""});
    free(record.message);
    return is_record;
}
