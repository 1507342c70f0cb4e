#include "jvm/twin.h"

#include "harness/parameters.h"
#include "harness/process.h"
#include "harness/units.h"
#include "jvm/twin_output.h"
#include "platform/random.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The program carries the source, so an installed copy needs no other file. */
__asm__(".section .rodata\n"
        "twin_source: .incbin \"bench/jvm/Shapes.java\"\n"
        ".byte 0\n"
        ".previous");
extern const char twin_source[] __attribute__((visibility("hidden")));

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

static const char *java_of(const json_t *params)
{
    return get_text(params, "java") ? get_text(params, "java") : "java";
}

/* Shuffling takes a quarter of the live bytes again. */
uint64_t twin_eden_bytes(const json_t *params)
{
    return round_up(get_count(params, "live") / 2 * 3, 32 * MIB) + 32 * MIB;
}

/* G1 takes survivor regions as it needs them. The others set two spaces aside, here of eden's size.
 */
static uint64_t young_bytes(const json_t *params)
{
    return twin_eden_bytes(params) * (collector_of(params) == COLLECTOR_G1 ? 1 : 3);
}

uint64_t twin_heap_bytes(const json_t *params)
{
    return young_bytes(params) + twin_eden_bytes(params) + 64 * MIB;
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool twin_check_java(const json_t *params, struct evac_error *error)
{
    const char *java = java_of(params);
    bool exists = strchr(java, '/') && is_program(java);
    char *folders = format_text("%s", strchr(java, '/') ? "" : or_empty(getenv("PATH")));
    for (char *rest = folders; !exists && rest && *rest;) {
        char *path = format_text("%s/%s", strsep(&rest, ":"), java);
        exists = is_program(path);
        free(path);
    }
    free(folders);
    return exists || FAIL(error,
                          "there is no program '%s': install a JDK, 11 or later (Debian: "
                          "default-jdk-headless), or name its bin/java with --java",
                          java);
}

/* Takes the words, and returns what the JVM printed; NULL if it failed. */
static FILE *run_java(const json_t *params, json_t *words, struct evac_error *error)
{
    const char **arguments = allocate(json_array_size(words) + 2, sizeof *arguments);
    arguments[0] = java_of(params);
    for (size_t i = 0; i < json_array_size(words); i++)
        arguments[i + 1] = json_string_value(json_array_get(words, i));
    FILE *output = open_scratch_file();
    struct child child = {
        .program = arguments[0], .arguments = arguments, .output = output, .errors = output};
    if (run_child(&child, error) != CHILD_SUCCEEDED) {
        char said[500] = {0};
        fseek(output, -(long)sizeof said + 1, SEEK_END); /* if it said less, all of it */
        fread(said, 1, sizeof said - 1, output);
        error_format(error, "%s, which must be a HotSpot JDK 11 or later: %s\n%s", arguments[0],
                     error->message, said);
        fclose(output);
        output = NULL;
    }
    free(arguments);
    json_decref(words);
    return output;
}

static bool write_source(const char *path, struct evac_error *error)
{
    FILE *file = fopen(path, "we");
    bool written = file && fputs(twin_source, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

/* The first fork on each JVM compiles the twin, for all later ones. */
static bool compile_once(const json_t *params, const char *folder, struct evac_error *error)
{
    if (mkdir(folder, 0700) != 0)
        return errno == EEXIST || FAIL(error, "cannot make %s: %s", folder, strerror(errno));
    char *source = format_text("%s/Shapes.java", folder);
    FILE *output = NULL;
    if (write_source(source, error))
        output = run_java(
            params,
            json_pack("[sso]", "-m", "jdk.compiler/com.sun.tools.javac.Main", json_text(source)),
            error);
    free(source);
    return output && fclose(output) == 0;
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
    bool is_huge = wants_huge_pages(params);
    bool is_wide = same_text(get_text(params, "references"), "wide");
    return json_pack(
        "[s ooo o ssss ooo o s]", switches[collector_of(params)],
        json_sprintf("-Xms%" PRIu64, twin_heap_bytes(params)),
        json_sprintf("-Xmx%" PRIu64, twin_heap_bytes(params)),
        json_sprintf("-Xmn%" PRIu64, young_bytes(params)),
        json_sprintf("-XX:ParallelGCThreads=%u", trial->pool->size), "-XX:SurvivorRatio=1",
        "-XX:-UseAdaptiveSizePolicy", "-XX:-UseDynamicNumberOfGCThreads", "-XX:+AlwaysPreTouch",
        json_sprintf("-XX:%cUseTransparentHugePages", is_huge ? '+' : '-'),
        json_sprintf("-XX:%cUseCompressedOops", is_wide ? '-' : '+'),
        json_string("-Xbatch"), /* or compiler threads could take the CPUs during a pause */
        json_sprintf("-XX:G1HeapRegionSize=%" PRIu64, get_count(params, "region_size")),
        is_g1 ? "-Xlog:gc,gc+phases=debug,gc+plab=debug:stdout:none" : "-Xlog:gc:stdout:none");
}

/*
 * The JVM inherits the workers' CPUs and nodes from this thread. It cannot be made to pin them one
 * by one. Its own UseNUMA would put the whole graph on the node of the one thread that builds it.
 */
static bool pass_on_placement(const struct trial *trial, struct evac_error *error)
{
    const struct pool *pool = trial->pool;
    if (!wants_huge_pages(trial->params))
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* the JVM's flag cannot opt out of "always" */
    if (pool->pin_errno != 0)
        return true;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    require_memory(cpus != NULL);
    for (unsigned i = 0; i < pool->size; i++)
        hwloc_bitmap_set(cpus, pool->workers[i].place->cpu);
    bool is_pinned = hwloc_set_cpubind(pool->topology->hwloc, cpus, HWLOC_CPUBIND_THREAD) == 0 ||
                     FAIL(error, "cannot pin the JVM to the workers' CPUs: %s", strerror(errno));
    bool is_interleaved = pool->nodes.count > 1 &&
                          hwloc_set_membind(pool->topology->hwloc, cpus, HWLOC_MEMBIND_INTERLEAVE,
                                            HWLOC_MEMBIND_THREAD) == 0;
    json_object_set(object_member(trial->reply, "jvm"), "interleaved",
                    json_boolean(is_interleaved));
    hwloc_bitmap_free(cpus);
    return is_pinned;
}

static FILE *run_twin(struct trial *trial, const char *folder, struct evac_error *error)
{
    const json_t *params = trial->params;
    json_t *words = flags_for(trial);
    json_object_set_new(object_member(trial->reply, "jvm"), "flags", json_copy(words));
    json_t *program = json_pack(
        "[sos O ooo s]", "-cp", json_text(folder), "Shapes", json_object_get(params, "shape"),
        json_sprintf("%" PRIu64, get_count(params, "live")),
        json_sprintf("%" PRIu64, get_count(params, "seed")), json_sprintf("%u", trial->samples),
        collector_of(params) == COLLECTOR_G1 ? "false" : "true");
    json_array_extend(words, program);
    json_decref(program);
    if (pass_on_placement(trial, error))
        return run_java(params, words, error);
    json_decref(words);
    return NULL;
}

bool twin_measure(struct trial *trial, struct evac_error *error)
{
    /* Each of these would change the JVM's flags behind the result's back. */
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("JDK_JAVA_OPTIONS");
    unsetenv("_JAVA_OPTIONS");

    uint64_t hash = 0;
    for (const char *at = java_of(trial->params); *at; at++)
        hash = mix_bits(hash + (unsigned char)*at);
    char *folder = format_text("%s/%016" PRIx64, trial->folder, hash);
    FILE *output =
        compile_once(trial->params, folder, error) ? run_twin(trial, folder, error) : NULL;
    free(folder);
    if (!output)
        return false;
    bool done = read_twin_output(output, trial, twin_heap_bytes(trial->params), error);
    fclose(output);
    return done;
}
