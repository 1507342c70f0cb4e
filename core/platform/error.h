/* How the core reports errors: a function returns false or NULL, and leaves a message. */
#pragma once

#include "evac/evac.h"
#include "platform/basics.h"

#include <string.h>

void error_format(struct evac_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Every out-of-memory message starts with these words, so that callers can tell it from others. */
static inline bool is_out_of_memory(const struct evac_error *error)
{
    static const char start[] = "out of memory";
    return strncmp(error->message, start, sizeof start - 1) == 0;
}

/* Sets the message and evaluates to false, so that a check reads `return FAIL(error, ...)`. */
#define FAIL(error, ...) (error_format((error), __VA_ARGS__), false)
