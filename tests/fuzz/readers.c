/* libFuzzer's way into the readers of heap dumps, snapshots, result files, archives and logs;
 * scripts/fuzz builds and runs it. The first bytes pick the reader. */
#include "analysis/findings/findings.h"
#include "base/process.h"
#include "base/unpacking/packings.h"
#include "base/unpacking/unpacker.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/registry.h"
#include "benchmarks/replay_files.h"
#include "import/heap_dump.h"
#include "import/snapshot_file.h"
#include "model/summary.h"
#include "results/result_file.h"
#include "trial/policy_run.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_dump(struct input *input)
{
    struct heap_dump dump;
    struct evac_error error;
    bool is_read = read_heap_dump(input, &dump, &error);
    for (size_t i = 0; is_read && i < dump.objects.count; i++) {
        const struct dump_object *object = &dump.objects.items[i];
        if (object->kind < DUMP_CLASS_OBJECT &&
            object->length != dump.classes.items[object->kind].references)
            abort();
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            if (dump.references.items[object->first_reference + slot] > dump.objects.count)
                abort();
    }
    heap_dump_release(&dump);
}

static void check_pause(struct layout layout, const struct snapshot_pause *pause)
{
    size_t index = 0, slots = 0;
    FOR_EACH (region, pause->regions)
        for (size_t i = 0, end = 0; i < region->object_count; i++) {
            const struct snapshot_object *object = &pause->objects.items[index++];
            if (object->offset < end)
                abort();
            end = object->offset + snapshot_object_bytes(layout, pause, object);
            if (end > region->used_bytes)
                abort();
            for (size_t slot = 0; slot < snapshot_slots(object); slot++)
                if (pause->references.items[slots++] > pause->objects.count)
                    abort();
        }
    FOR_EACH_VALUE (root, pause->roots)
        if (root == 0 || root > index)
            abort();
}

static void read_as_snapshot(const char *path)
{
    struct snapshot snapshot;
    struct evac_error error;
    if (!read_snapshot(path, &snapshot, &error))
        return;
    FOR_EACH (pause, snapshot.pauses)
        check_pause((struct layout){.kind = snapshot.jvm.layout}, pause);
    snapshot_release(&snapshot);
}

/* No mutation of a snapshot's file would pass the checksum, so its content is mutated instead. */
static void write_packed(const uint8_t *data, size_t size, FILE *file)
{
    static ZSTD_CCtx *context;
    context = context ? context : ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(size);
    AUTO_FREE void *frame = allocate(room, 1);
    fwrite(frame, 1, ZSTD_compress2(context, frame, room, data, size), file);
}

/* The same for an archive. A digit picks the format; then come members, with form feeds between
 * them, each with its name on its first line. */
static void write_archive(const char *data, size_t size, FILE *file)
{
    static const char *const names[] = {"a.zip", "a.tar", "a.tar.gz", "a.tar.bz2"};
    struct archive *archive = archive_write_new();
    archive_write_set_format_filter_by_ext(archive, names[(unsigned char)*data % COUNT_OF(names)]);
    archive_write_set_options(archive, "compression-level=1");
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open_FILE(archive, file);
    for (const char *at = data + 1, *end = data + size, *next; at < end; at = next + 1) {
        next = memchr(at, '\f', (size_t)(end - at));
        next = next ? next : end;
        const char *newline = memchr(at, '\n', (size_t)(next - at));
        if (!newline || newline == at || *at == '\0')
            continue;
        char name[100];
        snprintf(name, sizeof name, "%.*s", (int)(newline - at), at);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, next - newline - 1);
        if (archive_write_header(archive, entry) >= ARCHIVE_WARN)
            archive_write_data(archive, newline + 1, (size_t)(next - newline - 1));
        archive_entry_free(entry);
    }
    archive_write_free(archive);
}

/* What the product's limits allow would take minutes under the sanitizers. */
static bool expands_far(FILE *file)
{
    static char content[256 * 1024];
    rewind(file);
    struct unpacker *unpacker = unpacker_open(dup(fileno(file)), "input", sizeof content);
    size_t room = sizeof content;
    while (room > 0 && unpacker_next(unpacker))
        room -= unpacker_read(unpacker, content, room);
    unpacker_close(unpacker);
    return room == 0;
}

/* Cases last, but their samples are most of their memory. */
static void drop_samples(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases) {
        FOR_EACH (sample, one_case->samples)
            sample_release(sample);
        free(one_case->samples.items);
        one_case->samples = (struct samples){0};
    }
}

static void read_as_result(struct input *input)
{
    struct evac_error error;
    const struct result *result = result_read(input, &error);
    if (!result)
        return;
    summarise_cases(&result->cases);
    drop_samples(&result->cases);
}

/* As the command does: archives, rotation, prefixes and writers, the parsers, and the findings. */
static void replay(const char *path)
{
    struct evac_error error;
    struct params params = {0}, given = {0};
    set_param(&params, &confidence_parameter, number_value(50));
    struct texts paths = {.items = &path, .count = 1};
    struct result result = {0};
    if (replay_files(&(struct replay_request){&paths, &params, &given}, &result, &error))
        free(work_out_findings(&result).items);
    drop_samples(&result.cases);
    free(result.cases.items);
    free(result.warnings.items);
}

static void replay_from_pipe(const uint8_t *data, size_t size)
{
    int ends[2];
    if (pipe(ends) != 0 || write(ends[1], data, size) != (ssize_t)size)
        abort();
    close(ends[1]);
    replay(format_text("/proc/self/fd/%d", ends[0]));
    close(ends[0]);
}

static bool begins(const uint8_t *data, size_t size, const char *start)
{
    return size > strlen(start) && memcmp(data, start, strlen(start)) == 0;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    register_builtins();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_CLOSE FILE *file = open_scratch_file();
    const char *path = format_text("/proc/self/fd/%d", fileno(file));
    bool is_snapshot_content = begins(data, size, "evac"), is_content = begins(data, size, "pack");
    if (is_snapshot_content)
        write_packed(data, size, file);
    else if (is_content)
        write_archive((const char *)data + 4, size - 4, file);
    else
        fwrite(data, 1, size, file);
    fflush(file);
    if (is_snapshot_content || begins(data, size, "\x28\xb5"))
        read_as_snapshot(path);
    /* A decompressor reserves the window that its header asks for, and only the corpus of archives
     * is allowed so much memory. A mutation can give any input such a header. */
    bool is_packed = is_content || packing_of((const char *)data, size);
    if (is_packed && !same_or_both_null(getenv("FUZZ_CORPUS"), "archives"))
        return 0;
    if (is_snapshot_content || expands_far(file))
        return 0;
    bool is_dump = begins(data, size, "JAVA");
    if (is_dump || begins(data, size, "{\n")) {
        struct input input;
        struct evac_error error;
        if (input_open(&input, path, &error)) {
            (is_dump ? read_as_dump : read_as_result)(&input);
            input_close(&input, &error);
        }
    } else if (!is_content && size % 2 == 1 && size <= 32 * KIB) { /* so that a pipe holds it */
        replay_from_pipe(data, size);
    } else {
        replay(path);
    }
    return 0;
}
