/*
 * Non-temporal (streaming) stores, which bypass the caches. An ordinary store first reads the cache
 * line that it is about to overwrite, and that read is a third of a copy's memory traffic.
 * Streaming stores that fill a whole line skip it.
 *
 * Arm cores detect runs of whole-line writes by themselves, so there these are ordinary stores.
 */
#pragma once

#include "platform/basics.h"

#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum { LINE_BYTES = 64, STREAM_LEAD_BYTES = 1024 /* how far ahead to prefetch the source */ };

static inline void stream_word(char *to, const void *from)
{
    long long word;
    memcpy(&word, from, sizeof word);
#ifdef __x86_64__
    _mm_stream_si64((void *)to, word);
#else
    memcpy(to, &word, sizeof word);
#endif
}

/* Copies one cache line. `to` must be aligned to a line. */
static inline void stream_line(char *to, const char *from)
{
#ifdef __x86_64__
    for (size_t at = 0; at < LINE_BYTES; at += sizeof(__m128i))
        _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));
#else
    memcpy(to, from, LINE_BYTES);
#endif
}

/* Orders earlier streaming stores before later stores, which on x86 not even a release does. */
static inline void stream_fence(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}
