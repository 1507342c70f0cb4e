#include "base/process.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t running_child;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    interrupted = 1;
    if (running_child > 0)
        kill(running_child, SIGKILL);
    errno = saved;
}

void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN); /* a reader that leaves must not cost the results */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        sigaction(SIGHUP, &action, NULL);
}

bool was_interrupted(void)
{
    return interrupted;
}

FILE *open_scratch_file(void)
{
    int descriptor = memfd_create("evacbench", MFD_CLOEXEC);
    FILE *file;
    do
        file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    while (!file && should_retry(errno));
    if (!file) {
        perror("evacbench: cannot make a scratch file");
        exit(EXIT_FAILED);
    }
    return file;
}

bool flush_scratch_file(FILE *file, struct evac_error *error)
{
    return (fflush(file) == 0 && !ferror(file)) ||
           FAIL(error, "cannot write a scratch file in memory: %s", strerror(errno));
}

char *make_scratch_folder(struct evac_error *error)
{
    const char *parent = or_empty(getenv("TMPDIR"));
    char *path = format_text("%s/evacbench-XXXXXX", *parent ? parent : P_tmpdir);
    if (mkdtemp(path))
        return path;
    error_format(error, "cannot make the scratch folder %s: %s", path, strerror(errno));
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_scratch_folder(char *path)
{
    if (path)
        nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(path);
}

static int spawn(const struct child *child, pid_t *pid)
{
    FILE *const streams[] = {child->input, child->output, child->errors};
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause != 0)
        return cause;
    for (int descriptor = 0; cause == 0 && descriptor < 3; descriptor++) {
        if (!streams[descriptor])
            continue;
        rewind(streams[descriptor]);
        cause = posix_spawn_file_actions_adddup2(&actions, fileno(streams[descriptor]), descriptor);
    }
    if (cause == 0 && child->directory)
        cause = posix_spawn_file_actions_addchdir_np(&actions, child->directory);
    if (cause == 0)
        cause = posix_spawnp(pid, child->program, &actions, NULL, (char *const *)child->arguments,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

enum child_outcome run_child(const struct child *child, struct evac_error *error)
{
    if (child->input && !flush_scratch_file(child->input, error))
        return CHILD_FAILED;
    pid_t pid;
    int cause, status = 0;
    do
        cause = spawn(child, &pid);
    while (should_retry(cause));
    if (cause != 0) {
        error_format(error, "cannot start %s: %s", child->program, strerror(cause));
        return cause == ENOENT ? CHILD_NOT_FOUND : CHILD_FAILED;
    }
    running_child = pid;
    if (interrupted) /* before the handler could know the child */
        kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    running_child = 0;
    if (child->output)
        rewind(child->output);
    if (child->errors)
        rewind(child->errors);

    if (WIFSIGNALED(status))
        error_format(error, "the process ended on a signal: %s%s", strsignal(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? " (out of memory?)" : "");
    else
        error_format(error, "the process exited with status %d", WEXITSTATUS(status));
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE)
        return CHILD_REFUSED;
    return status == 0 ? CHILD_SUCCEEDED : CHILD_FAILED;
}
