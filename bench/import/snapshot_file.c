/* The file around a snapshot's columns: one zstd frame, a magic and a version. */
#include "import/snapshot_file.h"

#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "import/snapshot_check.h"
#include "import/snapshot_columns.h"

#include <errno.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAGIC "evacbench snapshot\n"
#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

enum {
    FORMAT_VERSION = 1,
    VERSION_OFFSET = sizeof MAGIC - 1,
    COLUMNS_OFFSET = VERSION_OFFSET + 1,
    MOST_EXPANSION = 1024, /* the content's size over the file's */
    WINDOW_LOG = 23,
    COMPRESSION_LEVEL = 9,
    /* From RFC 8878. */
    FRAME_DESCRIPTOR_OFFSET = 4,
    FRAME_HAS_CHECKSUM = 1 << 2,
    LEAST_BLOCK_BYTES = 4,
};

static void make_room(struct bytes *bytes)
{
    if (bytes->count < bytes->capacity)
        return;
    bytes->capacity = max_size(64 * KIB, 2 * bytes->capacity);
    bytes->items = reallocate(bytes->items, bytes->capacity, 1);
}

static bool begins(const struct bytes *bytes, const char *start)
{
    return bytes->count >= strlen(start) && memcmp(bytes->items, start, strlen(start)) == 0;
}

static bool fail_as_other_file(const char *path, const struct bytes *bytes,
                               struct evac_error *error)
{
    static const struct {
        const char *start, *what;
    } others[] = {
        {"JAVA PROFILE", "an HPROF heap dump, which --heap-dump takes"},
        {"{", "JSON, such as a result file"},
        {"\x1f\x8b", "gzipped, as a result file or a heap dump may be"},
        {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the file"},
        {MAGIC, "the unpacked content of one; `zstd` packs it again"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (begins(bytes, others[i].start))
            return FAIL(error, "%s is not a snapshot: it is %s", path, others[i].what);
    return FAIL(error, "%s is not a snapshot%s", path, bytes->count ? "" : ": it is empty");
}

/* Stops early in a file of another kind, which may be huge. */
static bool read_frame(const char *path, struct bytes *frame, struct evac_error *error)
{
    AUTO_CLOSE FILE *file = open_descriptor(open_for_reading(path), "r");
    if (!file)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    do {
        make_room(frame);
        frame->count += fread(frame->items + frame->count, 1, frame->capacity - frame->count, file);
    } while (frame->count == frame->capacity && begins(frame, FRAME_MAGIC));
    if (ferror(file))
        return errno == EISDIR ? FAIL(error, "%s is not a snapshot: it is a folder", path)
                               : FAIL(error, "cannot read %s: %s", path, strerror(errno));
    size_t compared = min_size(frame->count, strlen(FRAME_MAGIC));
    return (compared > 0 && memcmp(frame->items, FRAME_MAGIC, compared) == 0) ||
           fail_as_other_file(path, frame, error);
}

static bool has_failed(size_t zstd_result)
{
    require_memory(ZSTD_getErrorCode(zstd_result) != ZSTD_error_memory_allocation);
    return ZSTD_isError(zstd_result);
}

static void free_decompressor(ZSTD_DCtx **context)
{
    ZSTD_freeDCtx(*context);
}

/* Grows the content as it comes, whatever size the frame claims. */
static bool decompress(const char *path, const struct bytes *frame, struct bytes *content,
                       struct evac_error *error)
{
    AUTO_RELEASE(free_decompressor) ZSTD_DCtx *context = ZSTD_createDCtx();
    require_memory(context != NULL);
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, WINDOW_LOG);
    ZSTD_inBuffer in = {frame->items, frame->count, 0};
    for (size_t wanted = 1; wanted != 0;) {
        make_room(content);
        ZSTD_outBuffer out = {content->items, content->capacity, content->count};
        wanted = ZSTD_decompressStream(context, &out, &in);
        if (has_failed(wanted))
            return FAIL(error, "%s is damaged: zstd says \"%s\"", path, ZSTD_getErrorName(wanted));
        content->count = out.pos;
        if (wanted != 0 && in.pos == in.size && out.pos < out.size)
            return FAIL(error, "%s is cut short", path);
        if (content->count >= VERSION_OFFSET && !begins(content, MAGIC) && wanted != 0)
            return fail_as_other_file(path, content, error);
        if (content->count > frame->count * MOST_EXPANSION)
            return FAIL(error, "%s is cut short or damaged: it expands over %d times", path,
                        MOST_EXPANSION);
    }
    if (!begins(content, MAGIC))
        return fail_as_other_file(path, content, error);
    if (!(frame->items[FRAME_DESCRIPTOR_OFFSET] & FRAME_HAS_CHECKSUM))
        return FAIL(error, "%s is damaged: it has no checksum", path);
    return in.pos == in.size || FAIL(error, "%s is damaged: bytes follow its end", path);
}

bool read_snapshot(const char *path, struct snapshot *snapshot, struct evac_error *error)
{
    *snapshot = (struct snapshot){0};
    AUTO_FREE struct bytes frame = {0};
    AUTO_FREE struct bytes content = {0};
    if (!read_frame(path, &frame, error) || !decompress(path, &frame, &content, error))
        return false;
    int version = content.count > VERSION_OFFSET ? content.items[VERSION_OFFSET] : 0;
    if (version == 0)
        return FAIL(error, "%s is damaged: it has no version", path);
    if (version > FORMAT_VERSION)
        return FAIL(error,
                    "%s is too new: it has snapshot format %d, and this release reads up to %d",
                    path, version, FORMAT_VERSION);
    struct evac_error fault;
    if (decode_snapshot(content.items + COLUMNS_OFFSET, content.count - COLUMNS_OFFSET, snapshot,
                        &fault) &&
        check_snapshot(snapshot, &fault))
        return true;
    snapshot_release(snapshot);
    return FAIL(error, "%s is damaged: %s", path, fault.message);
}

static void free_compressor(ZSTD_CCtx **context)
{
    ZSTD_freeCCtx(*context);
}

/* Ends a block at least every `piece_bytes` of the content. */
static bool compress(const struct bytes *content, size_t piece_bytes, struct bytes *frame,
                     struct evac_error *error)
{
    AUTO_RELEASE(free_compressor) ZSTD_CCtx *context = ZSTD_createCCtx();
    require_memory(context != NULL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(context, content->count);
    frame->count = 0;
    for (ZSTD_inBuffer in = {content->items, 0, 0}; in.size < content->count;) {
        in.size = min_size(content->count, in.size + piece_bytes);
        for (size_t unwritten = 1; unwritten != 0;) {
            make_room(frame);
            ZSTD_outBuffer out = {frame->items, frame->capacity, frame->count};
            unwritten = ZSTD_compressStream2(context, &out, &in,
                                             in.size < content->count ? ZSTD_e_flush : ZSTD_e_end);
            if (has_failed(unwritten))
                return FAIL(error, "cannot compress a snapshot: %s", ZSTD_getErrorName(unwritten));
            frame->count = out.pos;
        }
    }
    return true;
}

bool write_snapshot(const char *path, const struct snapshot *snapshot, struct evac_error *error)
{
    struct evac_error fault;
    if (!check_snapshot(snapshot, &fault))
        return FAIL(error, "cannot write %s, as the snapshot is not valid: %s", path,
                    fault.message);
    AUTO_FREE struct bytes content = {0};
    for (const char *letter = MAGIC; *letter; letter++)
        APPEND(content, (uint8_t)*letter);
    APPEND(content, FORMAT_VERSION);
    encode_snapshot(snapshot, &content);

    AUTO_FREE struct bytes frame = {0};
    if (!compress(&content, content.count, &frame, error))
        return false;
    /* A very regular heap packs tighter than the reader allows. Short blocks cannot. */
    if (content.count > frame.count * MOST_EXPANSION &&
        !compress(&content, (size_t)LEAST_BLOCK_BYTES * MOST_EXPANSION, &frame, error))
        return false;

    struct output output;
    if (!output_open(&output, path, error))
        return false;
    fwrite(frame.items, 1, frame.count, output.file);
    return output_commit(&output, error);
}
