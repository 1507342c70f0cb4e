#include "base/signal_cause.h"

#include <signal.h>

uint64_t count_oom_kills(void)
{
    static const char key[] = "oom_kill ";
    FILE *file = open_file("/proc/vmstat", "re");
    if (!file)
        return 0;
    uint64_t count = 0;
    for (char line[128]; fgets(line, sizeof line, file);)
        if (starts_with(line, key))
            count = strtoull(line + strlen(key), NULL, 10);
    fclose(file);
    return count;
}

static double in_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* SIGXCPU comes at the soft limit and SIGKILL at the hard one. `ulimit -t` sets both. */
static const char *cause_of_kill(const struct rusage *usage, uint64_t oom_kills)
{
    const double slack = 0.8; /* the kernel holds whole ticks against the limit, not exact time */
    double used = in_seconds(usage->ru_utime) + in_seconds(usage->ru_stime);
    struct rlimit cpu;
    if (count_oom_kills() > oom_kills)
        return "probably out of memory: the kernel's OOM killer acted while it ran";
    if (getrlimit(RLIMIT_CPU, &cpu) == 0 && cpu.rlim_max != RLIM_INFINITY &&
        used >= slack * (double)cpu.rlim_max)
        return format_text("it reached the CPU time limit of %ju s; see ulimit -t",
                           (uintmax_t)cpu.rlim_max);
    return "probably by a user or a job scheduler";
}

static const char *cause_of(int signal_number, const struct rusage *usage, uint64_t oom_kills)
{
    switch (signal_number) {
    case SIGKILL:
        return cause_of_kill(usage, oom_kills);
    case SIGXCPU:
        return "see ulimit -t";
    case SIGXFSZ:
        return "see ulimit -f";
    case SIGSYS:
        return "a seccomp filter, as of a container, forbids a system call";
    case SIGILL:
        return "it may be built for another processor";
    case SIGSEGV:
    case SIGFPE:
        return "it crashed";
    case SIGBUS:
        return "it crashed, or a page that it had mapped could not be supplied";
    case SIGINT:
    case SIGTERM:
    case SIGHUP:
    case SIGQUIT:
        return "sent by a terminal, a user or a job scheduler";
    default:
        return NULL;
    }
}

const char *describe_signal(int signal_number, const struct rusage *usage, uint64_t oom_kills)
{
    const char *cause = cause_of(signal_number, usage, oom_kills);
    return cause ? format_text("%s (%s)", strsignal(signal_number), cause)
                 : keep_text(strsignal(signal_number));
}
