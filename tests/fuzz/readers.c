/* libFuzzer's way into the readers of heap dumps, snapshots, result files and logs; scripts/fuzz
 * builds and runs it. The first bytes pick the reader. */
#include "base/process.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/registry.h"
#include "import/heap_dump.h"
#include "import/logs/gc_log.h"
#include "import/snapshot_file.h"
#include "model/summary.h"
#include "results/result_file.h"
#include "trial/policy_run.h"

#include <stdlib.h>
#include <string.h>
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

/* Cases last, but their samples are most of their memory. */
static void summarise_and_drop_samples(const struct cases *cases)
{
    summarise_cases(cases);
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
    if (result)
        summarise_and_drop_samples(&result->cases);
}

static void read_as_log(struct input *input)
{
    struct evac_error error;
    struct params params = {0};
    set_param(&params, &confidence_parameter, number_value(50));
    AUTO_FREE struct cases cases = {0};
    struct gc_log *log = gc_log_start("log", &replay_benchmark, &params, &cases);
    gc_log_read(log, input);
    if (gc_log_finish(log, NULL, &error))
        summarise_and_drop_samples(&cases);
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
    bool is_snapshot_content = size >= 4 && memcmp(data, "evac", 4) == 0;
    if (is_snapshot_content)
        write_packed(data, size, file);
    else
        fwrite(data, 1, size, file);
    fflush(file);
    if (is_snapshot_content || (size >= 2 && memcmp(data, "\x28\xb5", 2) == 0)) {
        read_as_snapshot(path);
        return 0;
    }
    struct input input;
    struct evac_error error;
    if (!input_open(&input, path, &error))
        return 0;
    if (size >= 4 && memcmp(data, "JAVA", 4) == 0)
        read_as_dump(&input);
    else if (size >= 2 && memcmp(data, "{\n", 2) == 0)
        read_as_result(&input);
    else
        read_as_log(&input);
    input_close(&input, &error);
    return 0;
}
