/*
 * Assertions, at HotSpot's two levels. They state the core's own invariants: bad input and lack of
 * memory get an error instead.
 *
 *     GUARANTEE()  is always on. Use it per phase, region or buffer, never per object or slot.
 *     ASSERT()     is on only with -DEVAC_ASSERTIONS, as in the sanitizer and stress builds. In
 *                  other builds it is still compiled, but generates no code.
 *
 * NDEBUG affects neither. A failure is the C library's: a message, then abort(). The invariants of
 * a whole pause are reported as errors instead, by pause/invariants.c.
 */
#pragma once

#include "platform/basics.h"

#ifdef EVAC_ASSERTIONS
enum { ASSERTIONS_ARE_ON = 1 };
#else
enum { ASSERTIONS_ARE_ON = 0 };
#endif

_Noreturn void assertion_failed(const char *condition, const char *file, unsigned line,
                                const char *function);

#define CHECK_OR_ABORT(holds, text) \
    (likely(holds) ? (void)0 : assertion_failed(text, __FILE__, __LINE__, __func__))

#define GUARANTEE(condition) CHECK_OR_ABORT(condition, #condition)
#define ASSERT(condition) (ASSERTIONS_ARE_ON ? CHECK_OR_ABORT(condition, #condition) : (void)0)
