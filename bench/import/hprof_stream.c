#include "import/hprof_stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void hprof_fail(struct hprof_stream *stream, const char *format, ...)
{
    if (stream->has_failed)
        return;
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_format(stream->error, "%s, at offset %" PRIu64 ": %s", stream->input->path,
                 stream->offset, cause);
    stream->has_failed = true;
}

bool hprof_expect(struct hprof_stream *stream, uint64_t bytes)
{
    if (bytes > stream->record_end - stream->offset)
        hprof_fail(stream,
                   "an impossible length: %" PRIu64 " bytes, where the record has %" PRIu64 " left",
                   bytes, stream->record_end - stream->offset);
    return !stream->has_failed;
}

static bool hprof_is_at_end(struct hprof_stream *stream)
{
    struct input *input = stream->input;
    return input->unread == input->end && !input_refill(input);
}

static bool has_more(struct hprof_stream *stream)
{
    if (unlikely(hprof_is_at_end(stream)))
        hprof_fail(stream, "the dump is truncated");
    return !stream->has_failed;
}

uint64_t hprof_number(struct hprof_stream *stream, unsigned bytes)
{
    uint64_t number = 0;
    for (bool fits = hprof_expect(stream, bytes); fits && bytes > 0 && has_more(stream);) {
        struct input *input = stream->input;
        size_t here = min_size(bytes, (size_t)(input->end - input->unread));
        for (size_t i = 0; i < here; i++)
            number = number << 8 | (unsigned char)input->unread[i];
        input->unread += here;
        stream->offset += here;
        bytes -= (unsigned)here;
    }
    return stream->has_failed ? 0 : number;
}

void hprof_skip(struct hprof_stream *stream, uint64_t bytes)
{
    for (bool fits = hprof_expect(stream, bytes); fits && bytes > 0 && has_more(stream);) {
        size_t here = min_size(bytes, (size_t)(stream->input->end - stream->input->unread));
        stream->input->unread += here;
        stream->offset += here;
        bytes -= here;
    }
}
