#include "base/output.h"

#include "base/parsed_files.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A device does not count unless it is named as a descriptor: all may write to /dev/null. */
bool is_standard_output(const char *path)
{
    struct stat named, standard;
    return path && (same_text(path, "-") || descriptor_named(path) == STDOUT_FILENO ||
                    (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                     !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev &&
                     named.st_ino == standard.st_ino));
}

bool is_stream(const char *path)
{
    struct stat status;
    return is_standard_output(path) || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
                                        (!S_ISREG(status.st_mode) || names_open_file(path)));
}

/* The open descriptor to write a stream through, so as to share its position; or -1. */
static int descriptor_of(const char *path)
{
    return is_standard_output(path) ? STDOUT_FILENO : descriptor_named(path);
}

static struct output *innermost;

/* For an exit in the middle of writing, as when memory runs out. */
static __attribute__((destructor)) void remove_temporaries(void)
{
    for (const struct output *output = innermost; output; output = output->outer)
        if (output->temporary)
            unlink(output->temporary);
}

static bool release(struct output *output, int cause, struct evac_error *error)
{
    innermost = output->outer;
    if (cause != 0)
        error_format(error, "cannot write %s: %s", output->path, strerror(cause));
    if (output->temporary)
        unlink(output->temporary);
    return cause == 0;
}

/* Renaming would replace a read-only file, which its owner meant to keep. */
static int open_beside(struct output *output)
{
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    if (exists && S_ISDIR(status.st_mode))
        return EISDIR;
    if (exists && access(output->path, W_OK) != 0)
        return errno;
    output->temporary = path_with_suffix(output->path, format_text(".%d.tmp", (int)getpid()));
    if (!(output->file = open_file(output->temporary, "we")))
        return errno;
    if (exists)
        fchmod(fileno(output->file), status.st_mode & 0777);
    return 0;
}

bool output_open(struct output *output, const char *path, struct evac_error *error)
{
    if (*path == '\0')
        return FAIL(error, "the output's name is empty");
    int cause = 0;
    if (is_stream(path)) {
        *output = (struct output){.path = path};
        fflush(stdout);
        int descriptor = descriptor_of(path);
        output->file = descriptor < 0 ? open_file(path, "ae")
                                      : open_descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "w");
        cause = output->file ? 0 : errno;
    } else {
        *output =
            (struct output){.path = follow_links(path)}; /* write through a link, not over it */
        cause = open_beside(output);
    }
    output->outer = innermost;
    innermost = output;
    if (cause != 0)
        release(output, cause, error);
    return cause == 0;
}

bool output_commit(struct output *output, struct evac_error *error)
{
    int cause = 0;
    if (fflush(output->file) != 0 || ferror(output->file) ||
        (output->temporary && fsync(fileno(output->file)) != 0))
        cause = errno ? errno : EIO;
    if (fclose(output->file) != 0 && cause == 0)
        cause = errno;
    if (cause == 0 && output->temporary && rename(output->temporary, output->path) != 0)
        cause = errno;
    return release(output, cause, error);
}

void output_discard(struct output *output)
{
    fclose(output->file);
    release(output, 0, NULL);
}

static bool check_stream(const char *path, struct evac_error *error)
{
    int descriptor = descriptor_of(path);
    if (descriptor < 0)
        return access(path, W_OK) == 0 || FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (is_parsed_files_store(descriptor)) /* it took a number that the user had left closed */
        return FAIL(error, "cannot write %s: %s", path, strerror(EBADF));
    return descriptor == STDOUT_FILENO || (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY ||
           FAIL(error, "cannot write %s: it is open only for reading", path);
}

bool check_writable(const char *path, struct evac_error *error)
{
    struct output output;
    if (is_stream(path)) /* opening a pipe would end its reader's input */
        return check_stream(path, error);
    if (!output_open(&output, path, error))
        return false;
    output_discard(&output);
    return true;
}

/* 0 if it is there afterwards, or else an errno. */
static int make_one_directory(const char *path)
{
    if (mkdir(path, 0777) == 0)
        return 0;
    int cause = errno == EEXIST ? ENOTDIR : errno;
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? 0 : cause;
}

bool make_directory(const char *path, struct evac_error *error)
{
    int cause = *path ? 0 : ENOENT;
    for (const char *end = path; cause == 0 && *end;) {
        end = strchrnul(end + 1, '/');
        cause = make_one_directory(format_text("%.*s", (int)(end - path), path));
    }
    return cause == 0 || FAIL(error, "cannot make the folder %s: %s", path, strerror(cause));
}
