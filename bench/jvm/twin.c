#include "jvm/twin.h"

#include "base/process.h"
#include "jvm/java.h"
#include "jvm/twin_output.h"
#include "scenes/shape.h"

#include <inttypes.h>

static const struct name runtime_names[] = {
    [RUNTIME_KERNEL] = {"kernel", "an --engine of ours"},
    [RUNTIME_HOTSPOT] = {"hotspot", "a --collector of a real JVM"},
    {0},
};

static const struct name collector_names[] = {
    [COLLECTOR_G1] = {"g1", "HotSpot's G1"},
    [COLLECTOR_PARALLEL] = {"parallel", "Parallel Scavenge"},
    [COLLECTOR_SERIAL] = {"serial", "the serial copying collector, always with one worker"},
    {0},
};

DEFINE_PARAMETER(runtime, "which side of the jvm benchmark runs",
                 .choices = {.names = runtime_names});
DEFINE_PARAMETER(collector, "the JVM's collector", .choices = {.names = collector_names});

static bool is_g1(const struct params *params)
{
    return param_choice(params, &collector_parameter) == COLLECTOR_G1;
}

/* With room for the array that shuffles the nodes, which takes a quarter of the live bytes. */
uint64_t twin_eden_bytes(const struct params *params)
{
    return round_up(param_count(params, &live_parameter) / 2 * 3, 32 * MIB) + 32 * MIB;
}

/* G1 takes survivor regions as needed. The others set two spaces aside, here of eden's size. */
static uint64_t young_bytes(const struct params *params)
{
    return twin_eden_bytes(params) * (is_g1(params) ? 1 : 3);
}

uint64_t twin_heap_bytes(const struct params *params)
{
    return young_bytes(params) + twin_eden_bytes(params) + 64 * MIB;
}

bool twin_measure(struct trial *trial, struct evac_error *error)
{
    static const char *const collector_flags[] = {
        [COLLECTOR_G1] = "-XX:+UseG1GC",
        [COLLECTOR_PARALLEL] = "-XX:+UseParallelGC",
        [COLLECTOR_SERIAL] = "-XX:+UseSerialGC",
    };
    const struct params *params = trial->params;
    const char *flags[] = {
        collector_flags[param_choice(params, &collector_parameter)],
        format_text("-Xms%" PRIu64, twin_heap_bytes(params)),
        format_text("-Xmx%" PRIu64, twin_heap_bytes(params)),
        format_text("-Xmn%" PRIu64, young_bytes(params)),
        "-XX:SurvivorRatio=1",
        "-XX:-UseAdaptiveSizePolicy",
        "-Xbatch", /* or compiler threads could take the CPUs during a pause */
        format_text("-XX:G1HeapRegionSize=%" PRIu64, param_count(params, &region_size_parameter)),
        is_g1(params) ? "-Xlog:gc,gc+phases=debug,gc+plab=debug:stdout:none"
                      : "-Xlog:gc:stdout:none",
        NULL,
    };
    const char *program[] = {
        "Shapes",
        param_text(params, &shape_parameter),
        format_text("%" PRIu64, param_count(params, &live_parameter)),
        format_text("%" PRIu64, param_count(params, &seed_parameter)),
        format_text("%u", trial->samples),
        is_g1(params) ? "false" : "true", /* whether to count the bytes, which only G1 logs */
        NULL,
    };
    AUTO_CLOSE FILE *output = java_run(trial, flags, program, error);
    return output && read_twin_output(output, trial, error);
}
