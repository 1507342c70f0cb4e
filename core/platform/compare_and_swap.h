/*
 * A relaxed 64-bit CAS that is never a call. For aarch64, compilers emit a call to a helper that
 * tests for the LSE instructions, and a call makes a copy loop spill its registers. This makes the
 * same test inline, so one build still runs on every CPU.
 */
#pragma once

#include "platform/basics.h"

#include <stdatomic.h>

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define CLANG_THREAD_SANITIZER
#endif
#endif

/* ThreadSanitizer cannot see into assembly. */
#if defined(__aarch64__) && !defined(__ARM_FEATURE_ATOMICS) && !defined(__SANITIZE_THREAD__) && \
    !defined(CLANG_THREAD_SANITIZER)
#define CHOOSES_LSE_AT_START
#endif

/* Set before main(). False on other architectures. */
extern bool cpu_has_lse __attribute__((visibility("hidden")));

/* As atomic_compare_exchange_strong_explicit(), relaxed. The caller names the partner. */
static ALWAYS_INLINE bool compare_and_swap_relaxed(_Atomic uint64_t *word, uint64_t *expected,
                                                   uint64_t desired)
{
#ifdef CHOOSES_LSE_AT_START
    uint64_t wanted = *expected, found = wanted;
    if (likely(cpu_has_lse)) {
        __asm__ volatile(".arch_extension lse\n"
                         "cas %[found], %[desired], %[word]"
                         : [found] "+r"(found), [word] "+Q"(*(uint64_t *)word)
                         : [desired] "r"(desired));
    } else {
        uint32_t failed;
        __asm__ volatile(
            "1: ldxr %[found], %[word]\n"
            "cmp %[found], %[wanted]\n"
            "b.ne 2f\n"
            "stxr %w[failed], %[desired], %[word]\n"
            "cbnz %w[failed], 1b\n"
            "2:"
            : [found] "=&r"(found), [failed] "=&r"(failed), [word] "+Q"(*(uint64_t *)word)
            : [wanted] "r"(wanted), [desired] "r"(desired)
            : "cc");
    }
    *expected = found;
    return found == wanted;
#else
    return atomic_compare_exchange_strong_explicit(word, expected, desired, memory_order_relaxed,
                                                   memory_order_relaxed);
#endif
}
