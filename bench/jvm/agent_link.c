#include "jvm/agent_link.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 20, ENDING_MS = 3000 };

/* The Makefile turns the shared object into a string's initializer. */
static const char agent_image[] = {
#include "agent.so.inc"
};

static bool write_library(const char *path, struct evac_error *error)
{
    FILE *file = open_file(path, "we");
    bool written = file && fwrite(agent_image, sizeof agent_image - 1, 1, file) == 1;
    return (file && fclose(file) == 0 && written) ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

static bool check_folder(const char *folder, struct evac_error *error)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && disk.f_flag & ST_NOEXEC)
        return FAIL(error,
                    "a JVM cannot load the agent from %s, which is mounted noexec: set TMPDIR",
                    folder);
    return !strpbrk(folder, "=\"\n") ||
           FAIL(error, "a JVM cannot load the agent from %s, for the = or \" in it: set TMPDIR",
                folder);
}

static bool listen_in_folder(struct agent_link *link, struct evac_error *error)
{
    int folder = open(link->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct sockaddr_un address = agent_address(folder);
    link->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool listens = (folder >= 0 && link->listener >= 0 &&
                    bind(link->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                    listen(link->listener, 1) == 0) ||
                   FAIL(error, "cannot make a socket in %s: %s", link->folder, strerror(errno));
    if (folder >= 0)
        close(folder);
    return listens;
}

bool open_agent_link(struct agent_link *link, struct evac_error *error)
{
    link->folder = make_scratch_folder(error);
    if (!link->folder)
        return false;
    char whole_path[PATH_MAX]; /* the JVM may have another working directory */
    if (realpath(link->folder, whole_path))
        link->folder = keep_text(whole_path);
    link->library = format_text("%s/" AGENT_LIBRARY, link->folder);
    return guard_scratch_folder(link->folder, error) && check_folder(link->folder, error) &&
           write_library(link->library, error) && listen_in_folder(link, error);
}

static bool has_program_ended(struct agent_link *link)
{
    if (link->program && waitpid(link->program, &link->program_status, WNOHANG) != 0)
        link->program = 0;
    return !link->program;
}

const char *await_program_end(struct agent_link *link)
{
    for (int waited = 0; waited < ENDING_MS && !has_program_ended(link); waited += POLL_MS)
        poll(NULL, 0, POLL_MS);
    if (link->program) {
        kill(link->program, SIGKILL);
        waitpid(link->program, &link->program_status, 0);
        link->program = 0;
    }
    return WIFSIGNALED(link->program_status)
               ? format_text("signal: %s", strsignal(WTERMSIG(link->program_status)))
               : format_text("exit status %d", WEXITSTATUS(link->program_status));
}

void close_agent_link(struct agent_link *link)
{
    if (link->listener > 0)
        close(link->listener);
    if (link->channel > 0)
        close(link->channel);
    else if (link->program)
        kill(link->program, SIGKILL);
    await_program_end(link);
    remove_guarded_folder();
    remove_scratch_folder(link->folder);
}

/* The word that the JVM's options follow. It may come after a wrapper such as taskset. */
static size_t launcher_position(const struct texts *command)
{
    for (size_t i = 0; i < command->count; i++)
        if (same_text(command->items[i], "java") || ends_with(command->items[i], "/java"))
            return i;
    return 0;
}

bool start_with_agent(struct agent_link *link, const struct texts *command,
                      struct evac_error *error)
{
    AUTO_FREE struct texts words = {0};
    size_t launcher = launcher_position(command);
    for (size_t i = 0; i < command->count; i++) {
        APPEND(words, command->items[i]);
        if (i == launcher)
            APPEND(words, format_text("-agentpath:%s", link->library));
    }
    APPEND(words, NULL);
    struct child child = {.program = words.items[0], .arguments = words.items};
    enum child_outcome outcome = start_child(&child, &link->program, error);
    if (outcome == CHILD_NOT_FOUND)
        error_format(error,
                     "there is no program '%s': capture needs a JDK, %d or later (Debian: "
                     "default-jdk-headless)",
                     child.program, OLDEST_CAPTURED_JDK);
    return outcome == CHILD_SUCCEEDED;
}

static bool is_readable(int descriptor)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, POLL_MS) > 0;
}

/* In a JVM that was running, the agent has connected by the time that it is loaded. */
bool accept_agent(struct agent_link *link, struct agent_order order)
{
    while (!is_readable(link->listener))
        if (was_interrupted() || has_program_ended(link))
            return false;
    link->channel = accept4(link->listener, NULL, NULL, SOCK_CLOEXEC);
    return link->channel > 0 && send(link->channel, &order, sizeof order, MSG_NOSIGNAL) > 0;
}

bool receive_report(struct agent_link *link, struct agent_report *report)
{
    while (!was_interrupted())
        if (is_readable(link->channel))
            return recv(link->channel, report, sizeof *report, 0) == (ssize_t)sizeof *report;
    return false;
}

/* If the program has ended, the next receive_report() tells. */
void let_agent_save(const struct agent_link *link)
{
    send(link->channel, "", 1, MSG_NOSIGNAL);
}
