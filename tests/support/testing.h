/* cmocka, with the headers that it wants first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define assert_contains(text, part)                         \
    do {                                                    \
        if (!strstr((text), (part)))                        \
            fail_msg("'%s' is not in: %s", (part), (text)); \
    } while (0)

#define assert_near(actual, expected, tolerance)                                             \
    do {                                                                                     \
        if (!(fabs((double)(actual) - (double)(expected)) <= (tolerance)))                   \
            fail_msg("%s is %.9g, not %.9g", #actual, (double)(actual), (double)(expected)); \
    } while (0)

/* For what is false only when memory runs out, as it does in tests/full/faults.sh. */
#define assert_has_memory(outcome)                   \
    do {                                             \
        if (!(outcome))                              \
            fail_msg("out of memory: %s", #outcome); \
    } while (0)

/* For a call that takes `&error` last. */
#define assert_succeeds(call, error)         \
    do {                                     \
        if (!(call))                         \
            fail_msg("%s", (error).message); \
    } while (0)
