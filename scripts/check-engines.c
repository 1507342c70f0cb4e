/* A build with EXTRA_ENGINES runs this. It refuses rows that are incomplete or share a name. */
#include "engine/engine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"

static _Noreturn PRINTF_LIKE(1, 2) void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("EXTRA_ENGINES: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

/* Names become command-line words and keys of result files. */
static void check_name(const char *kind, const char *name, const char *help, char separator)
{
    for (const char *at = name; at == name || *at; at++)
        if (!*at || (!strchr(LETTERS_AND_DIGITS, *at) && (*at != separator || at == name)))
            refuse("the %s name '%s' is not lower-case words joined by '%c'", kind, name,
                   separator);
    if (strcmp(name, "all") == 0 || strcmp(name, "auto") == 0)
        refuse("the %s name '%s' is reserved by the command line", kind, name);
    if (!help)
        refuse("the %s '%s' has no description", kind, name);
}

static void check_functions(const struct engine_type *engine)
{
#define REQUIRE(function)  \
    if (!engine->function) \
    refuse("the engine '%s' has no ." #function, engine->name)
    REQUIRE(create);
    REQUIRE(destroy);
    REQUIRE(memory_bytes);
    REQUIRE(prepare);
    REQUIRE(begin);
    REQUIRE(visit_slots);
    REQUIRE(drain_and_terminate);
    REQUIRE(survivor_of);
    REQUIRE(recover);
    REQUIRE(flush);
}

static void check_row(const struct engine_type *engine)
{
    check_name("engine", engine->name ? engine->name : "", engine->summary, '-');
    check_functions(engine);
    for (size_t i = 0; i < MAX_SETTINGS && engine->settings[i].key; i++) {
        const struct engine_setting *setting = &engine->settings[i];
        check_name("option", setting->key, setting->help, '_');
        if (engine_setting_named(engine, setting->key) != setting)
            refuse("the engine '%s' has the option '%s' twice", engine->name, setting->key);
        if (!setting->choices && setting->min >= setting->max)
            refuse("the option '%s' needs choices, or a .min below its .max", setting->key);
    }
    for (size_t i = 0; i < MAX_TACTICS && engine->tactics[i].name; i++)
        check_name("tactic", engine->tactics[i].name, engine->tactics[i].help, '-');
    for (size_t i = 0; i < MAX_ENGINE_COUNTERS && engine->counters[i].name; i++) {
        check_name("counter", engine->counters[i].name, engine->counters[i].help, '_');
        if (i >= SUMMED_COUNTERS && !engine->report)
            refuse("the engine '%s' has over %d counters, so it needs a .report", engine->name,
                   SUMMED_COUNTERS);
    }
}

static void check_pair(const struct engine_type *earlier, const struct engine_type *engine)
{
    if (strcmp(earlier->name, engine->name) == 0)
        refuse("two engines are named '%s'", engine->name);
    for (size_t i = 0; i < MAX_SETTINGS && engine->settings[i].key; i++)
        if (engine_setting_named(earlier, engine->settings[i].key))
            refuse("the engines '%s' and '%s' both have an option '%s'", earlier->name,
                   engine->name, engine->settings[i].key);
    for (size_t i = 0; i < MAX_TACTICS && engine->tactics[i].name; i++)
        if (engine_tactic_bit(earlier, engine->tactics[i].name))
            refuse("the engines '%s' and '%s' both have a tactic '%s'", earlier->name, engine->name,
                   engine->tactics[i].name);
}

int main(void)
{
    for (size_t i = 0; engine_at(i); i++) {
        check_row(engine_at(i));
        for (size_t earlier = 0; earlier < i; earlier++)
            check_pair(engine_at(earlier), engine_at(i));
    }
    return 0;
}
