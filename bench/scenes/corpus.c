#include "scenes/corpus.h"

#include "base/parsed_files.h"
#include "base/path.h"
#include "base/process.h"
#include "import/snapshot_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>
#include <zlib.h>

#define CORPUS_VARIABLE "EVACBENCH_CORPUS"
#define CORPUS_PATH "share/evacbench/corpus"
#define SUFFIX ".snapshot"

struct corpus {
    const char *folder;
    struct texts programs;
    int cause; /* the errno, if the folder cannot be listed */
};

/* Beside the program in a build folder, and otherwise beside its bin/. */
static const char *find_folder(void)
{
    const char *given = or_empty(getenv(CORPUS_VARIABLE));
    if (*given)
        return keep_text(given);
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return CORPUS_PATH;
    char *folder = dirname(program);
    const char *built = format_text("%s/" CORPUS_PATH, folder);
    if (faccessat(AT_FDCWD, built, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return built;
    return format_text("%s/" CORPUS_PATH, dirname(folder));
}

static int is_snapshot(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, SUFFIX);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const struct corpus *find_corpus(void)
{
    static struct corpus corpus;
    if (corpus.folder)
        return &corpus;
    corpus.folder = find_folder();
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(corpus.folder, &entries, is_snapshot, NULL);
    corpus.cause = count < 0 ? errno : 0;
    require_memory(corpus.cause != ENOMEM);
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        APPEND(corpus.programs, format_text("%.*s", (int)(strlen(file) - strlen(SUFFIX)), file));
        free(entries[i]);
    }
    if (count > 0)
        qsort(corpus.programs.items, corpus.programs.count, sizeof(const char *), compare_names);
    return &corpus;
}

const char *corpus_program_at(size_t index)
{
    const struct texts *programs = &find_corpus()->programs;
    return index < programs->count ? programs->items[index] : NULL;
}

bool check_corpus(struct evac_error *error)
{
    const struct corpus *corpus = find_corpus();
    return corpus->programs.count > 0 ||
           FAIL(error, "the corpus is missing: %s: %s; set " CORPUS_VARIABLE " to its folder",
                corpus->folder, corpus->cause ? strerror(corpus->cause) : "no " SUFFIX " files");
}

static const char *path_of(const char *program)
{
    return format_text("%s/%s" SUFFIX, find_corpus()->folder, program);
}

bool corpus_checksum(const char *program, uint32_t *checksum, struct evac_error *error)
{
    if (!check_corpus(error))
        return false;
    AUTO_CLOSE FILE *file = fopen(path_of(program), "rbe");
    unsigned char block[16384];
    *checksum = 0;
    while (file && !feof(file) && !ferror(file)) {
        size_t bytes = fread(block, 1, sizeof block, file);
        *checksum = (uint32_t)crc32(*checksum, block, (unsigned)bytes);
    }
    return (file && !ferror(file)) ||
           FAIL(error, "cannot read %s: %s", path_of(program), strerror(errno));
}

void export_corpus(void)
{
    const struct corpus *corpus = find_corpus();
    if (corpus->programs.count > 0)
        require_memory(setenv(CORPUS_VARIABLE, corpus->folder, 1) == 0);
}

static bool parse(const char *name, void *snapshot, struct evac_error *error)
{
    const struct corpus *corpus = find_corpus();
    if (texts_contain(&corpus->programs, name))
        return read_snapshot(path_of(name), snapshot, error);
    if (same_text(name, "-"))
        return read_snapshot("/dev/stdin", snapshot, error);
    if (access(name, F_OK) == 0 || errno != ENOENT)
        return read_snapshot(name, snapshot, error);
    if (!check_corpus(error))
        return FAIL(error, "there is no file '%s', and %s", name, error->message);
    return FAIL(error, "'%s' is neither a file nor a program of the corpus, which has %s", name,
                join_texts(&corpus->programs, ", "));
}

static void pass_vectors(struct array_pass *pass, void *parsed)
{
    struct snapshot *snapshot = parsed;
    PASS_VECTOR(pass, snapshot->pauses);
    FOR_EACH (pause, snapshot->pauses) {
        PASS_VECTOR(pass, pause->classes);
        PASS_VECTOR(pass, pause->regions);
        PASS_VECTOR(pass, pause->objects);
        PASS_VECTOR(pass, pause->references);
        PASS_VECTOR(pass, pause->roots);
    }
}

static void release(void *snapshot)
{
    snapshot_release(snapshot);
}

const struct snapshot *load_snapshot(const char *name, struct evac_error *error)
{
    static const struct file_parser parser = {"snapshot", sizeof(struct snapshot), parse,
                                              pass_vectors, release};
    return parse_once(&parser, unescape_path(name), error);
}
