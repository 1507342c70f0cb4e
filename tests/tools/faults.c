/*
 * An LD_PRELOAD library that makes one kind of call fail in evacbench, and in no other program.
 *
 *   FAULT       allocation: the malloc family and mmap    exhaustion: that, and all later ones
 *               thread: pthread_create    kill: SIGKILL, in place of a thread
 *               affinity: sched_setaffinity    mbind
 *   FAULT_AT    which of those calls fails, from 1
 *   FAULT_FORK  in which fork, from 1; 0 is the run itself
 *
 * It makes the file `fired` when it strikes, and counts forks in the file `forks`.
 */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <numaif.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t bytes);
void *__libc_memalign(size_t alignment, size_t bytes);

static const char *fault = "";
static long calls_left;
static bool has_threads; /* written only while there are none */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_busy __attribute__((tls_model("initial-exec")));

static long number_from(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Adds a byte to the file, and returns its size. */
static long tally(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    long size = write(file, "+", 1) == 1 ? lseek(file, 0, SEEK_CUR) : -1;
    close(file);
    return size;
}

__attribute__((constructor)) static void arm(int argc, char **argv)
{
    const char *kind = getenv("FAULT");
    if (!kind || strcmp(program_invocation_short_name, "evacbench") != 0)
        return;
    bool is_fork = argc > 1 && strcmp(argv[1], "--internal-trial") == 0;
    if ((is_fork ? tally("forks") : 0) != number_from("FAULT_FORK"))
        return;
    calls_left = number_from("FAULT_AT");
    fault = kind;
}

static bool is_fault(const char *kind)
{
    return strcmp(fault, kind) == 0;
}

static bool is_due(void)
{
    pthread_mutex_lock(&lock);
    bool due = --calls_left == 0;
    pthread_mutex_unlock(&lock);
    return due && tally("fired");
}

/* Most allocations repeat a few call chains, so only a chain's 1st, 8th, 64th... call counts. */
static bool is_novel(void *const *frames, int depth)
{
    enum { CHAIN_DEPTH = 5, TABLE_BITS = 18 };
    static unsigned calls[1 << TABLE_BITS];
    uint64_t hash = 0;
    for (int i = 0; i < depth && i < CHAIN_DEPTH; i++)
        hash = (hash + (uintptr_t)frames[i]) * 0x9e3779b97f4a7c15;
    pthread_mutex_lock(&lock);
    unsigned count = ++calls[hash >> (64 - TABLE_BITS)];
    pthread_mutex_unlock(&lock);
    while (count % 8 == 0)
        count /= 8;
    return count == 1;
}

/* hwloc uses some of its allocations unchecked, which no caller can mend. */
static bool is_in_hwloc(void *const *frames, int depth)
{
    for (int i = 0; i < depth; i++) {
        Dl_info info;
        if (dladdr(frames[i], &info) && strstr(info.dli_fname, "libhwloc"))
            return true;
    }
    return false;
}

static bool has_run_out(void)
{
    pthread_mutex_lock(&lock);
    bool is_past = calls_left <= 0;
    pthread_mutex_unlock(&lock);
    return is_past && is_fault("exhaustion");
}

static __attribute__((noinline)) bool allocation_fails(void)
{
    if (is_busy || !(is_fault("allocation") || is_fault("exhaustion")))
        return false;
    is_busy = true; /* the first backtrace() allocates */
    int saved = errno;
    void *frames[32];
    int depth = backtrace(frames, 32);
    bool is_out = has_run_out();
    bool fails =
        (is_out || is_novel(frames, depth)) && !is_in_hwloc(frames, depth) && (is_out || is_due());
    errno = fails ? ENOMEM : saved;
    is_busy = false;
    return fails;
}

void *malloc(size_t bytes)
{
    return allocation_fails() ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : __libc_calloc(count, size);
}

/* glibc's reallocarray() comes here too. */
void *realloc(void *memory, size_t bytes)
{
    return allocation_fails() ? NULL : __libc_realloc(memory, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return allocation_fails() ? NULL : __libc_memalign(alignment, bytes);
}

void *mmap(void *start, size_t bytes, int protection, int flags, int file, off_t offset)
{
    return allocation_fails()
               ? MAP_FAILED
               : (void *)syscall(SYS_mmap, start, bytes, protection, flags, file, offset);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    if (is_fault("kill") && is_due())
        raise(SIGKILL);
    if (is_fault("thread") && is_due())
        return EAGAIN;
    if (!has_threads)
        has_threads = true;
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    return real(thread, attributes, start, argument);
}

static int refuse(void)
{
    errno = EPERM;
    return -1;
}

/* Only calls after the first thread's start count: hwloc's survey makes some before, and copes. */
int sched_setaffinity(pid_t thread, size_t bytes, const cpu_set_t *mask)
{
    if (is_fault("affinity") && has_threads && is_due())
        return refuse();
    return (int)syscall(SYS_sched_setaffinity, thread, bytes, mask);
}

/* The other calls succeed untried, so that a container's own refusal does not come first. */
long mbind(void *start, unsigned long bytes, int mode, const unsigned long *nodes,
           unsigned long max_node, unsigned flags)
{
    if (is_fault("mbind"))
        return is_due() ? refuse() : 0;
    return syscall(SYS_mbind, start, bytes, mode, nodes, max_node, flags);
}
/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
