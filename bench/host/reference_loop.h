/*
 * A fixed piece of work, timed beside every sample, that tells how fast the machine was just then.
 * It keeps all of a core's adders busy, so a lower clock and a busy SMT sibling both slow it, at
 * least as much as they slow a pause. Being assembly, it is the same in every build: never change
 * it.
 */
#pragma once

#include "platform/clock.h"

#ifdef __x86_64__
#define REFERENCE_ADD(sum) "add %[step], %[" sum "]\n"
#define REFERENCE_REPEAT "dec %[left]\n jnz 1b\n"
#else
#define REFERENCE_ADD(sum) "add %[" sum "], %[" sum "], %[step]\n"
#define REFERENCE_REPEAT "subs %[left], %[left], 1\n b.ne 1b\n"
#endif

static inline uint64_t time_reference_loop(void)
{
    uint64_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, left = 16384, start = now_ns();
    /* clang-format off */
    __asm__ volatile(".p2align 6\n 1:\n .rept 8\n"
                     REFERENCE_ADD("a") REFERENCE_ADD("b") REFERENCE_ADD("c")
                     REFERENCE_ADD("d") REFERENCE_ADD("e") REFERENCE_ADD("f")
                     ".endr\n" REFERENCE_REPEAT
                     : [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c), [d] "+&r"(d), [e] "+&r"(e),
                       [f] "+&r"(f), [left] "+&r"(left)
                     : [step] "r"(start)
                     : "cc", "memory");
    /* clang-format on */
    return now_ns() - start;
}
