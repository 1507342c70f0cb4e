#include "jvm/java.h"

#include "base/process.h"
#include "platform/pool.h"
#include "platform/random.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The Makefile turns the Java sources into C initializers, so the program needs no other file. */
static const char shapes_source[] = {
#include "Shapes.java.inc"
};
static const char rings_source[] = {
#include "Rings.java.inc"
};

static const char *java_of(const json_t *params)
{
    return get_text(params, "java") ? get_text(params, "java") : "java";
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool java_check(const json_t *params, struct evac_error *error)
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

static bool write_source(const json_t *path, const char *source, struct evac_error *error)
{
    FILE *file = fopen(json_string_value(path), "we");
    bool written = file && fputs(source, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           FAIL(error, "cannot write %s: %s", json_string_value(path), strerror(errno));
}

/* The first fork on each JVM compiles the programs, for all later ones. */
static bool compile_once(const json_t *params, const char *folder, struct evac_error *error)
{
    if (mkdir(folder, 0700) != 0)
        return errno == EEXIST || FAIL(error, "cannot make %s: %s", folder, strerror(errno));
    json_t *shapes = json_sprintf("%s/Shapes.java", folder),
           *rings = json_sprintf("%s/Rings.java", folder);
    FILE *output = NULL;
    if (write_source(shapes, shapes_source, error) && write_source(rings, rings_source, error))
        output = run_java(
            params,
            json_pack("[ssOO]", "-m", "jdk.compiler/com.sun.tools.javac.Main", shapes, rings),
            error);
    json_decref(shapes);
    json_decref(rings);
    return output && fclose(output) == 0;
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

static void extend(json_t *words, json_t *taken)
{
    json_array_extend(words, taken);
    json_decref(taken);
}

FILE *java_run(struct trial *trial, json_t *flags, json_t *program, struct evac_error *error)
{
    /* Each of these would change the JVM's flags behind the result's back. */
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("JDK_JAVA_OPTIONS");
    unsetenv("_JAVA_OPTIONS");

    uint64_t hash = 0;
    for (const char *at = java_of(trial->params); *at; at++)
        hash = mix_bits(hash + (unsigned char)*at);
    char *folder = format_text("%s/%016" PRIx64, trial->folder, hash);
    extend(flags, json_pack("[osso]", json_sprintf("-XX:ParallelGCThreads=%u", trial->pool->size),
                            "-XX:-UseDynamicNumberOfGCThreads", "-XX:+AlwaysPreTouch",
                            json_sprintf("-XX:%cUseTransparentHugePages",
                                         wants_huge_pages(trial->params) ? '+' : '-')));
    json_object_set_new(object_member(trial->reply, "jvm"), "flags", json_copy(flags));
    extend(flags, json_pack("[so]", "-cp", json_text(folder)));
    extend(flags, program);

    FILE *output = NULL;
    if (compile_once(trial->params, folder, error) && pass_on_placement(trial, error))
        output = run_java(trial->params, json_incref(flags), error);
    json_decref(flags);
    free(folder);
    return output;
}
