#include "base/process.h"

#include "base/signal_cause.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;
static volatile sig_atomic_t running_child;
static volatile sig_atomic_t exits_on_interrupt;
static volatile sig_atomic_t guard, guard_pipe; /* see guard_scratch_folder() */
static uint64_t oom_kills;                      /* when the latest child started */

/*
 * A child starts with the default action for these, and so does this process. With SIGCHLD ignored,
 * the kernel discards a child's exit status. The others report a fault, which must end the process.
 * Signals from the terminal stay as they are, for nohup and for background jobs.
 */
static const int default_signals[] = {SIGCHLD, SIGABRT, SIGBUS, SIGFPE,  SIGILL,
                                      SIGPIPE, SIGSEGV, SIGSYS, SIGTRAP, SIGXFSZ};

/*
 * Otherwise the next file to be opened would become that stream. The placeholder is opened the
 * wrong way round, so that using the stream still fails.
 */
static void occupy_if_closed(int descriptor)
{
    if (fcntl(descriptor, F_GETFD) < 0 &&
        open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) != descriptor) {
        perror("evacbench: a standard stream is closed, and /dev/null cannot stand in");
        exit(EXIT_FAILED);
    }
}

void reset_inherited_state(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        occupy_if_closed(descriptor);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (size_t i = 0; i < COUNT_OF(default_signals); i++)
        signal(default_signals[i], SIG_DFL);
    signal(SIGXFSZ, SIG_IGN); /* past ulimit -f, a write then fails as on a full disk */
}

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    interrupted = 1;
    if (running_child > 0)
        kill(running_child, SIGKILL);
    if (exits_on_interrupt) {
        static const char message[] = "evacbench: interrupted\n";
        remove_guarded_folder();
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
        _exit(EXIT_INTERRUPTED);
    }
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

void exit_on_interrupt(bool is_wanted)
{
    exits_on_interrupt = is_wanted;
}

FILE *open_scratch_file(void)
{
    FILE *file = open_descriptor(memfd_create("evacbench", MFD_CLOEXEC), "w+");
    if (!file) {
        perror("evacbench: cannot make a scratch file");
        exit(EXIT_FAILED);
    }
    return file;
}

void close_file_at(FILE **file)
{
    if (*file)
        fclose(*file);
}

const char *read_excerpt(FILE *file, size_t limit)
{
    AUTO_FREE char *text = allocate(limit, 1);
    return format_text("%.*s", (int)fread(text, 1, limit, file), text);
}

bool flush_scratch_file(FILE *file, struct evac_error *error)
{
    return (fflush(file) == 0 && !ferror(file)) ||
           FAIL(error, "cannot write a scratch file in memory: %s", strerror(errno));
}

const char *make_scratch_folder(struct evac_error *error)
{
    const char *parent = or_empty(getenv("TMPDIR"));
    char path[PATH_MAX]; /* if the name is cut short, it is no template, and mkdtemp() fails */
    snprintf(path, sizeof path, "%s/evacbench-XXXXXX", *parent ? parent : P_tmpdir);
    if (mkdtemp(path))
        return keep_text(path);
    error_format(error, "cannot make the scratch folder %s: %s", path, strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_scratch_folder(const char *path)
{
    if (path)
        nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void lock_folder(const char *path)
{
    enum { STEP_MS = 10, LONGEST_MS = 60000 };
    int folder = open(path, O_RDONLY | O_DIRECTORY);
    for (int waited = 0; folder >= 0 && waited < LONGEST_MS; waited += STEP_MS) {
        if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return;
        poll(NULL, 0, STEP_MS);
    }
}

/* The guard reads a pipe to its end. Its own session keeps the signals of a terminal away. */
bool guard_scratch_folder(const char *path, struct evac_error *error)
{
    int ends[2];
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    if (pid == 0) {
        setsid();
        close(ends[1]);
        for (char byte; read(ends[0], &byte, 1) < 0 && errno == EINTR;)
            continue;
        lock_folder(path);
        remove_scratch_folder(path);
        _exit(EXIT_DONE);
    }
    close(ends[0]);
    guard_pipe = ends[1];
    guard = pid;
    return true;
}

void remove_guarded_folder(void)
{
    if (!guard)
        return;
    close(guard_pipe);
    waitpid(guard, NULL, 0);
    guard = 0;
}

/* These return 0 or an errno. */
static int spawn_with_default_signals(const struct child *child,
                                      const posix_spawn_file_actions_t *actions, pid_t *pid)
{
    sigset_t defaults;
    sigemptyset(&defaults);
    for (size_t i = 0; i < COUNT_OF(default_signals); i++)
        sigaddset(&defaults, default_signals[i]);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int cause = posix_spawnp(pid, child->program, actions, &attributes,
                             (char *const *)child->arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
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
        cause = spawn_with_default_signals(child, &actions, pid);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* Waits for this child alone: the process may have inherited others across exec. */
static int wait_for(pid_t pid, int *status, struct rusage *usage)
{
    running_child = pid;
    if (interrupted) /* before the handler could know the child */
        kill(pid, SIGKILL);
    pid_t ended;
    do
        ended = wait4(pid, status, 0, usage);
    while (ended < 0 && errno == EINTR);
    running_child = 0;
    return ended == pid ? 0 : errno;
}

enum child_outcome start_child(const struct child *child, pid_t *pid, struct evac_error *error)
{
    if (child->input && !flush_scratch_file(child->input, error))
        return CHILD_FAILED;
    oom_kills = count_oom_kills();
    int cause;
    do
        cause = spawn(child, pid);
    while (should_retry(cause));
    if (cause != 0) {
        error_format(error, "cannot start %s: %s", child->program, strerror(cause));
        return cause == ENOENT ? CHILD_NOT_FOUND : CHILD_FAILED;
    }
    return CHILD_SUCCEEDED;
}

enum child_outcome run_child(const struct child *child, struct evac_error *error)
{
    pid_t pid;
    enum child_outcome start = start_child(child, &pid, error);
    return start == CHILD_SUCCEEDED ? finish_child(child, pid, error) : start;
}

enum child_outcome finish_child(const struct child *child, pid_t pid, struct evac_error *error)
{
    struct rusage usage;
    int status = 0, cause = wait_for(pid, &status, &usage);
    if (child->output)
        rewind(child->output);
    if (child->errors)
        rewind(child->errors);
    if (cause != 0) {
        error_format(error, "cannot tell how %s ended: %s", child->program, strerror(cause));
        return CHILD_FAILED;
    }

    if (WIFSIGNALED(status))
        error_format(error, "the process ended on a signal: %s",
                     describe_signal(WTERMSIG(status), &usage, oom_kills));
    else
        error_format(error, "the process exited with status %d", WEXITSTATUS(status));
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE)
        return CHILD_REFUSED;
    return status == 0 ? CHILD_SUCCEEDED : CHILD_FAILED;
}
