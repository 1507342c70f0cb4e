#pragma once

#include "evac/evac.h"
#include "platform/basics.h"

void error_format(struct evac_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message and is false, so that a check reads `return FAIL(error, ...)`. */
#define FAIL(error, ...) (error_format((error), __VA_ARGS__), false)
