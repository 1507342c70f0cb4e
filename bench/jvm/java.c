#include "jvm/java.h"

#include "base/path.h"
#include "base/process.h"
#include "jvm/features.h"
#include "trial/release.h"

#include <errno.h>
#include <hwloc.h>
#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Beyond this, a JVM turns compressed references off. */
#define LARGEST_COMPRESSED_HEAP (31 * GIB)

/* The Makefile turns the Java sources into C initializers, so the program needs no other file. */
static const char shapes_source[] = {
#include "Shapes.java.inc"
};
static const char rings_source[] = {
#include "Rings.java.inc"
};

DEFINE_PARAMETER(java, "the path of a HotSpot JDK's bin/java, 11 or later (auto: the one in PATH)",
                 .is_path = true, .needs_whole_path = true, .has_auto = true);

DEFINE_PARAMETER(
    references, "the JVM's layout alone, whatever ours is (auto: as --layout)",
    .choices = CHOICES([REFERENCES_WIDE] = {"wide", "8 bytes"}, [REFERENCES_COMPRESSED] =
                                                                    {"compressed", "4 bytes"}),
    .has_auto = true);

enum layout_kind java_layout(const struct params *params)
{
    bool is_compressed = param_choice(params, &references_parameter) == REFERENCES_COMPRESSED;
    enum layout_kind layout = layout_of(params).kind;
    return is_compressed && layout == LAYOUT_WIDE ? LAYOUT_COMPRESSED : layout;
}

static const char *java_of(const struct params *params)
{
    return has_param(params, &java_parameter) ? unescape_path(param_text(params, &java_parameter))
                                              : "java";
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool check_exists(const char *java, struct evac_error *error)
{
    bool exists = strchr(java, '/') && is_program(java);
    AUTO_FREE struct texts folders = split_text(or_empty(getenv("PATH")), ":");
    FOR_EACH_VALUE (folder, folders)
        exists |= !strchr(java, '/') && is_program(format_text("%s/%s", folder, java));
    return exists || FAIL(error,
                          "there is no program '%s': install a JDK, 11 or later (Debian: "
                          "default-jdk-headless), or name its bin/java with --java",
                          java);
}

/* `arguments` end in NULL. Returns what the JVM printed, or NULL if it failed. */
static FILE *run_java(const char *const *arguments, struct evac_error *error)
{
    /* Each of these would add flags that the result does not record. */
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("JDK_JAVA_OPTIONS");
    unsetenv("_JAVA_OPTIONS");

    FILE *output = open_scratch_file();
    struct child child = {
        .program = arguments[0], .arguments = arguments, .output = output, .errors = output};
    if (run_child(&child, error) == CHILD_SUCCEEDED)
        return output;
    enum { QUOTED_BYTES = 500 };
    fseek(output, -QUOTED_BYTES, SEEK_END); /* fails if it said less, and then all is quoted */
    error_format(error, "%s, which must be a HotSpot JDK 11 or later: %s\n%s", arguments[0],
                 error->message, read_excerpt(output, QUOTED_BYTES));
    fclose(output);
    return NULL;
}

static void append_words(struct texts *texts, const char *const *words)
{
    for (; *words; words++)
        APPEND(*texts, *words);
}

/* A process asks each JVM once, as planning has the same question for every case. */
static bool ask_features(const char *java, struct jvm_features *features, struct evac_error *error)
{
    static struct texts asked;
    static VECTOR_OF(struct jvm_features) answers;
    if (!texts_contain(&asked, java)) {
        AUTO_FREE struct texts command = {0};
        APPEND(command, java);
        append_words(&command, feature_options);
        APPEND(command, NULL);
        AUTO_CLOSE FILE *output = run_java(command.items, error);
        if (!output)
            return false;
        APPEND(asked, keep_text(java));
        APPEND(answers, read_features(output));
    }
    *features = answers.items[texts_find(&asked, java)];
    return true;
}

bool java_has_layout(const struct params *params)
{
    struct jvm_features features;
    return java_layout(params) != LAYOUT_COMPACT ||
           (ask_features(java_of(params), &features, &(struct evac_error){0}) &&
            features.has_compact_headers_flag);
}

bool java_check(const struct params *params, uint64_t heap_bytes, struct evac_error *error)
{
    const char *java = java_of(params);
    if (!check_exists(java, error))
        return false;
    if (java_layout(params) != LAYOUT_WIDE && heap_bytes > LARGEST_COMPRESSED_HEAP)
        return FAIL(error,
                    "compressed references cannot span the JVM's heap of %s; give --layout wide",
                    show_quantity((double)heap_bytes, UNIT_BYTES));
    if (java_layout(params) != LAYOUT_COMPACT)
        return true;
    struct jvm_features features;
    return ask_features(java, &features, error) &&
           (features.has_compact_headers_flag ||
            FAIL(error,
                 "'%s' (JDK %u) has no compact headers: name JDK 24 or later with --java, or give "
                 "another --layout",
                 java, features.release));
}

static bool write_source(const char *path, const char *source, struct evac_error *error)
{
    FILE *file = open_file(path, "we");
    bool written = file && fputs(source, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

/* The first fork on each JVM compiles the programs, for all later ones. */
static bool compile_once(const char *java, const char *folder, struct evac_error *error)
{
    if (mkdir(folder, 0700) != 0)
        return errno == EEXIST || FAIL(error, "cannot make %s: %s", folder, strerror(errno));
    const char *shapes = format_text("%s/Shapes.java", folder);
    const char *rings = format_text("%s/Rings.java", folder);
    if (!write_source(shapes, shapes_source, error) || !write_source(rings, rings_source, error))
        return false;
    const char *javac[] = {java,   "-m",  "jdk.compiler/com.sun.tools.javac.Main",
                           shapes, rings, NULL};
    AUTO_CLOSE FILE *output = run_java(javac, error);
    return output != NULL;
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
    trial->measured->jvm->interleaved = answer_of(is_interleaved);
    hwloc_bitmap_free(cpus);
    return is_pinned;
}

FILE *java_run(struct trial *trial, const char *const *flags, const char *const *program,
               struct evac_error *error)
{
    const char *java = java_of(trial->params);
    struct jvm_features features;
    if (!ask_features(java, &features, error))
        return NULL;
    uint64_t release = param_count(trial->params, &jdk_parameter);
    if (release != 0 && release != features.release)
        trial_warn(trial, OTHER_RELEASE_WARNING,
                   "--jdk %" PRIu64 " ran against a JVM of release %u, which takes only the layout "
                   "from it; --java names another",
                   release, features.release);

    struct jvm_run *jvm = trial->measured->jvm = allocate_lasting(sizeof *jvm);
    append_words(&jvm->flags, flags);
    add_layout_flags(&jvm->flags, features, java_layout(trial->params));
    APPEND(jvm->flags, format_text("-XX:ParallelGCThreads=%u", trial->pool->size));
    APPEND(jvm->flags, "-XX:-UseDynamicNumberOfGCThreads");
    APPEND(jvm->flags, "-XX:+AlwaysPreTouch");
    APPEND(jvm->flags, wants_huge_pages(trial->params) ? "-XX:+UseTransparentHugePages"
                                                       : "-XX:-UseTransparentHugePages");

    const char *folder = format_text("%s/%016" PRIx64, trial->folder, hash_text(0, java));
    if (!compile_once(java, folder, error) || !pass_on_placement(trial, error))
        return NULL;

    AUTO_FREE struct texts command = {0};
    APPEND(command, java);
    FOR_EACH_VALUE (flag, jvm->flags)
        APPEND(command, flag);
    append_words(&command, (const char *[]){"-cp", folder, NULL});
    append_words(&command, program);
    APPEND(command, NULL);
    return run_java(command.items, error);
}
