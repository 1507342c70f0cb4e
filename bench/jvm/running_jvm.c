#include "jvm/running_jvm.h"

#include "jvm/agent/protocol.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first line of the file that has `word`, without its end; NULL if there is none. */
static const char *line_with(const char *path, const char *word)
{
    AUTO_CLOSE FILE *file = open_file(path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; file && read_line(file, &line, &capacity);)
        if (strstr(line, word))
            return format_text("%.*s", (int)strcspn(line, "\n"), line);
    return NULL;
}

static const char *text_after(const char *path, const char *word)
{
    const char *line = line_with(path, word);
    return line ? strstr(line, word) + strlen(word) : NULL;
}

/* HotSpot is HOME/lib/server/libjvm.so, and up to JDK 8 HOME/jre/lib/ARCH/server/libjvm.so. */
static const char *find_home(pid_t pid)
{
    const char *mapping = line_with(format_text("/proc/%d/maps", pid), "/libjvm.so");
    const char *path = mapping ? strchr(mapping, '/') : NULL, *end = NULL;
    for (const char *at = path; at && (at = strstr(at, "/lib/")); at++)
        end = at;
    if (!end)
        return NULL;
    const char *home = format_text("%.*s", (int)(end - path), path);
    return ends_with(home, "/jre") ? format_text("%.*s", (int)(strlen(home) - strlen("/jre")), home)
                                   : home;
}

static bool check_owner(pid_t pid, struct evac_error *error)
{
    const char *status = format_text("/proc/%d/status", pid);
    const char *users = text_after(status, "Uid:"), *group = text_after(status, "Tgid:");
    if (!users || !group || strtol(group, NULL, 10) != pid)
        return FAIL(error, "there is no process %d", pid);
    char *effective;
    (void)strtoul(users, &effective, 10);
    unsigned long user = strtoul(effective, NULL, 10);
    return user == geteuid() ||
           FAIL(error, "process %d belongs to another user: run capture as user %lu", pid, user);
}

/* Unless the JVM listens already, jcmd wakes it with SIGQUIT, which by default ends a process. */
static bool check_attachable(pid_t pid, struct evac_error *error)
{
    const char *status = format_text("/proc/%d/status", pid);
    if (strchr(or_empty(text_after(status, "State:")), 'T'))
        return FAIL(error, "process %d is stopped", pid);
    unsigned long long caught = strtoull(or_empty(text_after(status, "SigCgt:")), NULL, 16);
    return caught >> (SIGQUIT - 1) & 1 ||
           access(format_text("/proc/%d/root/tmp/.java_pid%d", pid, pid), F_OK) == 0 ||
           FAIL(error, "the JVM of process %d takes no attach requests, or is still starting", pid);
}

const char *check_running_jvm(pid_t pid, struct evac_error *error)
{
    if (!check_owner(pid, error))
        return NULL;
    const char *home = find_home(pid);
    if (!home) {
        error_format(error, "process %d is not a JVM", pid);
        return NULL;
    }
    const char *version = text_after(format_text("%s/release", home), "JAVA_VERSION=\"");
    if (version && strtol(version, NULL, 10) < OLDEST_CAPTURED_JDK) {
        error_format(error, "process %d runs on JDK %.*s, and capture needs %d or later", pid,
                     (int)strcspn(version, "\""), version, OLDEST_CAPTURED_JDK);
        return NULL;
    }
    if (!check_attachable(pid, error))
        return NULL;
    const char *jcmd = format_text("%s/bin/jcmd", home);
    return access(jcmd, X_OK) == 0 ? jcmd : "jcmd";
}

static bool check_visible(pid_t pid, const char *library, struct evac_error *error)
{
    struct stat ours, theirs;
    return (stat(library, &ours) == 0 &&
            stat(format_text("/proc/%d/root%s", pid, library), &theirs) == 0 &&
            ours.st_ino == theirs.st_ino) ||
           FAIL(error,
                "process %d cannot see %s: run capture in its container, or set TMPDIR to a "
                "folder that both see",
                pid, library);
}

bool load_agent(const char *jcmd, pid_t pid, const char *library, struct evac_error *error)
{
    enum { QUOTED_BYTES = 300 };
    if (!check_visible(pid, library, error))
        return false;
    const char *command[] = {jcmd, format_text("%d", pid), "JVMTI.agent_load",
                             format_text("\"%s\"", library), NULL};
    AUTO_CLOSE FILE *output = open_scratch_file();
    struct child child = {
        .program = jcmd, .arguments = command, .output = output, .errors = output};
    if (run_child(&child, error) == CHILD_NOT_FOUND)
        return FAIL(error, "--pid needs a JDK's jcmd, and there is none beside that JVM or in "
                           "PATH (Debian: default-jdk-headless)");
    const char *answer = read_excerpt(output, QUOTED_BYTES);
    return strstr(answer, "return code: 0") ||
           FAIL(error, "the JVM did not load the agent; jcmd said:\n%s", answer);
}
