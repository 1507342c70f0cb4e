/* libFuzzer's way into the readers of heap dumps, result files and logs; scripts/fuzz builds and
 * runs it. The first bytes pick the reader. */
#include "base/process.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/registry.h"
#include "import/gc_log.h"
#include "import/heap_dump.h"
#include "model/summary.h"
#include "results/result_file.h"
#include "trial/policy_run.h"

#include <stdlib.h>
#include <string.h>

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
    struct log_reader *log = gc_log_start("log", &replay_benchmark, &params, &cases);
    gc_log_read(log, input);
    if (gc_log_finish(log, &error))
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
    fwrite(data, 1, size, file);
    fflush(file);
    struct input input;
    struct evac_error error;
    if (!input_open(&input, format_text("/proc/self/fd/%d", fileno(file)), &error))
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
