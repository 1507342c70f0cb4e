#include "base/unpacking/gzip_check.h"

#include "base/allocation.h"

#define ZLIB_CONST
#include <zlib.h>

struct gzip_check {
    z_stream stream;
    bool is_between_members;
    unsigned char discarded[65536];
};

struct gzip_check *gzip_check_start(void)
{
    enum { WITH_GZIP_HEADER = 16 };
    struct gzip_check *check = allocate(1, sizeof *check);
    require_memory(inflateInit2(&check->stream, MAX_WBITS + WITH_GZIP_HEADER) == Z_OK);
    return check;
}

void gzip_check_free(struct gzip_check *check)
{
    if (check)
        inflateEnd(&check->stream);
    free(check);
}

const char *gzip_check(struct gzip_check *check, const void *block, size_t bytes)
{
    z_stream *stream = &check->stream;
    if (bytes == 0)
        return check->is_between_members ? NULL : "truncated";
    stream->next_in = block;
    stream->avail_in = (uInt)bytes;
    while (stream->avail_in > 0) {
        if (check->is_between_members && *stream->next_in == 0) { /* padding */
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        stream->next_out = check->discarded;
        stream->avail_out = sizeof check->discarded;
        int status = inflate(stream, Z_NO_FLUSH);
        require_memory(status != Z_MEM_ERROR);
        if (status != Z_OK && status != Z_STREAM_END)
            return stream->msg ? stream->msg : "bad data";
        check->is_between_members = status == Z_STREAM_END;
        if (check->is_between_members)
            inflateReset(stream);
    }
    return NULL;
}
