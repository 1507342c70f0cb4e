/* libFuzzer's way into both readers; scripts/fuzz builds and runs it. A dump's header picks the
 * reader. */
#include "base/process.h"
#include "import/gc_log.h"
#include "import/heap_dump.h"
#include "model/summary.h"

#include <stdlib.h>
#include <string.h>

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

static void read_as_log(struct input *input)
{
    struct evac_error error;
    json_t *params = json_pack("{si}", "confidence", 50), *cases = json_array();
    struct log_reader *log = gc_log_start("log", params, cases);
    gc_log_read(log, input);
    if (gc_log_finish(log, &error))
        summarise_cases(cases);
    json_decref(params);
    json_decref(cases);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = open_scratch_file();
    fwrite(data, 1, size, file);
    fflush(file);
    char *path = format_text("/proc/self/fd/%d", fileno(file));
    struct input input;
    struct evac_error error;
    if (input_open(&input, path, &error)) {
        (size >= 4 && memcmp(data, "JAVA", 4) == 0 ? read_as_dump : read_as_log)(&input);
        input_close(&input, &error);
    }
    free(path);
    fclose(file);
    return 0;
}
