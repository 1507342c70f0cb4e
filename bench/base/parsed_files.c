#include "base/parsed_files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * The store is a series of entries, each of whole pages: a header, a key, the parser's struct and
 * its arrays. Different builds walk the same store, so a change to the header needs a new name.
 * No lock is needed, as a process waits while its one child runs.
 */
#define STORE_NAME "evacbench-parsed-files-1"
#define STORE_VARIABLE "EVACBENCH_PARSED_FILES_FD"

struct entry_header {
    uint64_t entry_bytes;
    uint64_t key_bytes;
};

struct array_pass {
    char *mapped;  /* the entry; NULL while it is being written */
    size_t entry;  /* its offset in the store */
    size_t length; /* passed so far */
    int cause;     /* the errno of a failed write */
};

struct mapped_file {
    const char *key;
    const void *parsed;
};

static int store = -1;
static uint64_t written_bytes;
static VECTOR_OF(struct mapped_file) mapped_files;

/* A script between two processes may have closed the descriptor, or reused its number. */
static int inherited_store(void)
{
    const char *number = or_empty(getenv(STORE_VARIABLE));
    char target[64] = "";
    bool is_open = readlink(format_text("/proc/self/fd/%s", number), target, sizeof target - 1) > 0;
    return is_open && starts_with(target, "/memfd:" STORE_NAME " ") ? (int)strtol(number, NULL, 10)
                                                                    : -1;
}

static bool open_store(void)
{
    if (store >= 0 || (store = inherited_store()) >= 0)
        return true;
    if ((store = memfd_create(STORE_NAME, 0)) < 0)
        return false;
    require_memory(setenv(STORE_VARIABLE, format_text("%d", store), 1) == 0);
    return true;
}

/* Tells this program's file from any other, and from what a rebuild puts in its place. */
static const char *program_identity(void)
{
    static const char *identity;
    if (identity)
        return identity;
    struct stat status;
    int program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    if (program >= 0 && fstat(program, &status) == 0)
        identity =
            format_text("%ju %ju %jd.%09ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                        (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    else
        identity = format_text("process %d", (int)getpid());
    if (program >= 0)
        close(program);
    return identity;
}

static void write_at(struct array_pass *pass, size_t offset, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes && pass->cause == 0;) {
        ssize_t written =
            pwrite(store, data + done, bytes - done, (off_t)(pass->entry + offset + done));
        if (written < 0)
            pass->cause = errno;
        else
            done += (size_t)written;
    }
}

void *pass_array(struct array_pass *pass, void *items, size_t bytes)
{
    size_t offset = round_up(pass->length, _Alignof(max_align_t));
    pass->length = offset + bytes;
    if (pass->mapped)
        return pass->mapped + offset;
    write_at(pass, offset, items, bytes);
    return items;
}

/* The entry's size, or 0 if there is none. `*offset` is where it is, or where it is to go. */
static size_t find_entry(const char *key, size_t *offset)
{
    size_t key_bytes = strlen(key);
    AUTO_FREE char *stored = allocate(key_bytes + 1, 1);
    struct entry_header header;
    for (*offset = 0; pread(store, &header, sizeof header, (off_t)*offset) == sizeof header &&
                      header.entry_bytes > 0;
         *offset += header.entry_bytes)
        if (header.key_bytes == key_bytes &&
            pread(store, stored, key_bytes, (off_t)(*offset + sizeof header)) > 0 &&
            same_text(stored, key))
            return header.entry_bytes;
    return 0;
}

/* Returns the entry's size, or 0 and sets errno. The header goes last, to mark it as whole. */
static size_t write_entry(const struct file_parser *parser, void *parsed, const char *key,
                          size_t offset)
{
    struct entry_header header = {.key_bytes = strlen(key)};
    struct array_pass pass = {.entry = offset, .length = sizeof header + header.key_bytes};
    if (ftruncate(store, (off_t)offset) != 0) /* drops what a failed writer left */
        return 0;
    write_at(&pass, sizeof header, key, header.key_bytes);
    pass_array(&pass, parsed, parser->struct_bytes);
    parser->pass_vectors(&pass, parsed);
    header.entry_bytes = round_up(pass.length, (size_t)sysconf(_SC_PAGESIZE));
    if (pass.cause == 0 && ftruncate(store, (off_t)(offset + header.entry_bytes)) != 0)
        return 0;
    write_at(&pass, 0, (const char *)&header, sizeof header);
    errno = pass.cause;
    return pass.cause == 0 ? header.entry_bytes : 0;
}

/* The mapping is private, so only the pages whose pointers are set here get copied. */
static const void *map_entry(const struct file_parser *parser, const char *key, size_t offset,
                             size_t bytes)
{
    char *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE, store, (off_t)offset);
    if (mapped == MAP_FAILED)
        return NULL;
    struct array_pass pass = {mapped, .length = sizeof(struct entry_header) + strlen(key)};
    void *parsed = pass_array(&pass, NULL, parser->struct_bytes);
    parser->pass_vectors(&pass, parsed);
    mprotect(mapped, bytes, PROT_READ);
    APPEND(mapped_files, {key, parsed});
    return parsed;
}

static bool fail_to_keep(const char *path, struct evac_error *error)
{
    if (errno == EFBIG)
        return FAIL(error, "cannot keep %s for the forks: %s (see ulimit -f)", path,
                    strerror(errno));
    return FAIL(error, "out of memory in which to keep %s for the forks: %s", path,
                strerror(errno));
}

const void *parse_once(const struct file_parser *parser, const char *path, struct evac_error *error)
{
    const char *key = format_text("%s %s %s", program_identity(), parser->name, path);
    FOR_EACH (file, mapped_files)
        if (same_text(file->key, key))
            return file->parsed;
    if (!open_store()) {
        fail_to_keep(path, error);
        return NULL;
    }

    size_t offset, bytes = find_entry(key, &offset);
    if (bytes == 0) {
        AUTO_FREE void *fresh = allocate(1, parser->struct_bytes);
        if (parser->parse(path, fresh, error) && !(bytes = write_entry(parser, fresh, key, offset)))
            fail_to_keep(path, error);
        parser->release(fresh);
        if (bytes == 0)
            return NULL;
        written_bytes += bytes;
    }
    const void *parsed = map_entry(parser, key, offset, bytes);
    if (!parsed)
        fail_to_keep(path, error);
    return parsed;
}

uint64_t parsed_files_bytes(void)
{
    return written_bytes;
}

bool is_parsed_files_store(int descriptor)
{
    return descriptor == store;
}
