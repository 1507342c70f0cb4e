#include "base/path.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { ESCAPE_BYTES = sizeof "\\xNN" - 1 };

static bool is_escape(const char *at)
{
    return at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
           isxdigit((unsigned char)at[3]);
}

static const char *escape_with(const char *path, const char *further_bytes)
{
    bool is_text = is_utf8(path);
    AUTO_FREE char *text = allocate(strlen(path) + 1, ESCAPE_BYTES);
    for (char *end = text; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        if ((byte > 127 && !is_text) || is_escape(path) || strchr(further_bytes, byte))
            end += snprintf(end, ESCAPE_BYTES + 1, "\\x%02x", byte);
        else
            *end++ = *path;
    }
    return keep_text(text);
}

const char *escape_path(const char *path)
{
    return escape_with(path, "");
}

const char *unescape_path(const char *text)
{
    AUTO_FREE char *path = allocate(strlen(text) + 1, 1);
    for (char *end = path; *text; text += is_escape(text) ? ESCAPE_BYTES : 1)
        *end++ = (char)(is_escape(text) ? strtol((char[]){text[2], text[3], 0}, NULL, 16) : *text);
    return keep_text(path);
}

const char *folder_of(const char *path)
{
    return format_text("%.*s", (int)(basename(path) - path), path);
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* A missing file in a folder with a comma counts, so that the error names what was typed. */
static bool is_one_path(const char *text)
{
    return exists(text) ||
           (strchr(text, ',') && !strchr(basename(text), ',') && exists(folder_of(text)));
}

/* Takes the longest run of items that is one path, or else one item. Returns where it ends. */
static const char *take_path(const char *list, struct texts *paths)
{
    for (const char *end = strchr(list, '\0');; end = memrchr(list, ',', (size_t)(end - list))) {
        const char *typed = format_text("%.*s", (int)(end - list), list);
        const char *path = is_one_path(typed) ? typed : trim_spaces(typed);
        if (is_one_path(path) || !strchr(path, ',')) {
            APPEND(*paths, escape_with(path, ", "));
            return end;
        }
    }
}

const char *escape_path_list(const char *list)
{
    AUTO_FREE struct texts paths = {0};
    while (*(list = take_path(list, &paths)))
        list++;
    return join_texts(&paths, ",");
}

static bool is_in_proc(const char *path)
{
    struct statfs system;
    return statfs(format_text("%s.", folder_of(path)), &system) == 0 &&
           system.f_type == PROC_SUPER_MAGIC;
}

const char *follow_links(const char *path)
{
    enum { MOST_LINKS = 40 }; /* the kernel's limit */
    for (int links = 0; links < MOST_LINKS && !is_in_proc(path); links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0)
            break;
        path = format_text("%s%.*s", *target == '/' ? "" : folder_of(path), (int)length, target);
    }
    return path;
}

bool names_open_file(const char *path)
{
    struct stat status;
    path = follow_links(path);
    return is_in_proc(path) && lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

int descriptor_named(const char *path)
{
    char folder[PATH_MAX], own[PATH_MAX];
    path = follow_links(path);
    bool is_own = names_open_file(path) && realpath(format_text("%s.", folder_of(path)), folder) &&
                  realpath("/proc/self/fd", own) && same_text(folder, own);
    return is_own ? (int)strtol(basename(path), NULL, 10) : -1;
}

const char *path_with_suffix(const char *path, const char *suffix)
{
    size_t folder = strlen(folder_of(path));
    size_t room = min_size(folder + NAME_MAX, PATH_MAX - 1) - strlen(suffix);
    return format_text("%.*s%s", (int)max_size(room, folder), path, suffix);
}

int open_for_reading(const char *path)
{
    if (same_text(path, "-"))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0 || (errno != ENXIO && errno != EACCES))
        return descriptor;
    int cause = errno, inherited = descriptor_named(path);
    errno = cause;
    return inherited < 0 ? -1 : fcntl(inherited, F_DUPFD_CLOEXEC, 0);
}
