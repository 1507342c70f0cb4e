#include "model/result.h"

#include "base/console.h"

#include <time.h>

const char *const side_names[SIDES] = {"base", "new"};
const char *const verdict_names[VERDICT_COUNT] = {"slower", "faster", "same", "inconclusive",
                                                  "missing"};

struct result *result_create(const struct texts *command, const struct machine *machine)
{
    char date[32];
    struct tm utc;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));

    struct result *result = allocate_lasting(sizeof *result);
    FOR_EACH_VALUE (word, *command)
        APPEND(result->command, word);
    result->date = keep_text(date);
    result->complete = true;
    result->build = describe_build();
    result->host = machine ? describe_host(machine) : NULL;
    return result;
}

const char *warning_text(const struct result *result, const char *key)
{
    FOR_EACH (warning, result->warnings)
        if (same_text(warning->key, key))
            return warning->text;
    return NULL;
}

bool record_warning(struct result *result, struct bench_case *one_case, struct warning warning)
{
    if (one_case)
        texts_include(&one_case->warnings, warning.key);
    if (warning_text(result, warning.key))
        return false;
    APPEND(result->warnings, warning);
    return true;
}

void warn(struct result *result, struct bench_case *one_case, const char *key, const char *format,
          ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text_list(format, arguments);
    va_end(arguments);
    if (record_warning(result, one_case, (struct warning){key, text}))
        print_warning(text);
}

void result_add_fork(struct result *result, struct bench_case *one_case, const struct result *reply,
                     struct bench_case *measured)
{
    FOR_EACH_VALUE (key, measured->warnings)
        warn(result, one_case, key, "%s", or_empty(warning_text(reply, key)));
    case_add_fork(one_case, measured);
}

static const char *describe_side(const struct ab_side *side)
{
    const char *commit = side->build ? side->build->commit : NULL;
    if (!commit)
        return format_text("%s, whose commit is unknown", side->program);
    if (ends_with(commit, "-dirty"))
        return format_text("commit %.*s with uncommitted changes", (int)strcspn(commit, "-"),
                           commit);
    return format_text("commit %s", commit);
}

const char *describe_sides(const struct ab_side sides[SIDES])
{
    return format_text("The base is %s; the new build is %s.", describe_side(&sides[SIDE_BASE]),
                       describe_side(&sides[SIDE_NEW]));
}
