#include "jvm/twin.h"

#include "jvm/java.h"
#include "jvm/twin_output.h"

#include <inttypes.h>

enum collector_kind { COLLECTOR_G1, COLLECTOR_PARALLEL, COLLECTOR_SERIAL };

struct name collector_names(size_t index)
{
    static const struct name names[] = {
        [COLLECTOR_G1] = {"g1", "HotSpot's G1"},
        [COLLECTOR_PARALLEL] = {"parallel", "Parallel Scavenge"},
        [COLLECTOR_SERIAL] = {"serial", "the serial copying collector, always with one worker"},
        {0},
    };
    return names[index];
}

struct name reference_names(size_t index)
{
    static const struct name names[] = {
        {"wide", "8 bytes, as in our heap: equal object sizes"},
        {"compressed", "4 bytes, the JVM's default: the same graph in fewer bytes"},
        {0},
    };
    return names[index];
}

static enum collector_kind collector_of(const json_t *params)
{
    return (enum collector_kind)name_index(collector_names, get_text(params, "collector"));
}

/* Shuffling takes a quarter of the live bytes again. */
uint64_t twin_eden_bytes(const json_t *params)
{
    return round_up(get_count(params, "live") / 2 * 3, 32 * MIB) + 32 * MIB;
}

/* G1 takes survivor regions as needed. The others set two spaces aside, here of eden's size. */
static uint64_t young_bytes(const json_t *params)
{
    return twin_eden_bytes(params) * (collector_of(params) == COLLECTOR_G1 ? 1 : 3);
}

uint64_t twin_heap_bytes(const json_t *params)
{
    return young_bytes(params) + twin_eden_bytes(params) + 64 * MIB;
}

static json_t *flags_for(const struct trial *trial)
{
    static const char *const switches[] = {
        [COLLECTOR_G1] = "-XX:+UseG1GC",
        [COLLECTOR_PARALLEL] = "-XX:+UseParallelGC",
        [COLLECTOR_SERIAL] = "-XX:+UseSerialGC",
    };
    const json_t *params = trial->params;
    bool is_g1 = collector_of(params) == COLLECTOR_G1;
    bool is_wide = same_text(get_text(params, "references"), "wide");
    return json_pack(
        "[s ooo ss oo o s]", switches[collector_of(params)],
        json_sprintf("-Xms%" PRIu64, twin_heap_bytes(params)),
        json_sprintf("-Xmx%" PRIu64, twin_heap_bytes(params)),
        json_sprintf("-Xmn%" PRIu64, young_bytes(params)), "-XX:SurvivorRatio=1",
        "-XX:-UseAdaptiveSizePolicy", json_sprintf("-XX:%cUseCompressedOops", is_wide ? '-' : '+'),
        json_string("-Xbatch"), /* or compiler threads could take the CPUs during a pause */
        json_sprintf("-XX:G1HeapRegionSize=%" PRIu64, get_count(params, "region_size")),
        is_g1 ? "-Xlog:gc,gc+phases=debug,gc+plab=debug:stdout:none" : "-Xlog:gc:stdout:none");
}

bool twin_measure(struct trial *trial, struct evac_error *error)
{
    const json_t *params = trial->params;
    json_t *program = json_pack("[s O ooo s]", "Shapes", json_object_get(params, "shape"),
                                json_sprintf("%" PRIu64, get_count(params, "live")),
                                json_sprintf("%" PRIu64, get_count(params, "seed")),
                                json_sprintf("%u", trial->samples),
                                collector_of(params) == COLLECTOR_G1 ? "false" : "true");
    FILE *output = java_run(trial, flags_for(trial), program, error);
    if (!output)
        return false;
    bool done = read_twin_output(output, trial, twin_heap_bytes(params), error);
    fclose(output);
    return done;
}
