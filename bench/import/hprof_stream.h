/*
 * HPROF's big-endian numbers, within the length of the record that holds them. After the first
 * fault every read gives 0, so callers need only look at `has_failed` where they loop.
 */
#pragma once

#include "base/input.h"

struct hprof_stream {
    struct input *input;
    uint64_t offset;
    uint64_t record_end;
    unsigned id_bytes;
    bool has_failed;
    struct evac_error *error;
};

/* Sets the error, with the file's name and offset, unless there was a fault before. */
void hprof_fail(struct hprof_stream *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails unless the record has so many bytes left. */
bool hprof_expect(struct hprof_stream *stream, uint64_t bytes);

uint64_t hprof_number(struct hprof_stream *stream, unsigned bytes);
void hprof_skip(struct hprof_stream *stream, uint64_t bytes);

static inline uint64_t hprof_id(struct hprof_stream *stream)
{
    return hprof_number(stream, stream->id_bytes);
}
