#include "host/cpu_use.h"

#include "base/process.h"

#include <ctype.h>
#include <math.h>
#include <sched.h>
#include <sys/times.h>
#include <unistd.h>

/* The columns of a line "cpuN ..." in /proc/stat. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMNS };

struct cpu_use read_cpu_use(void)
{
    double tick = 1 / (double)sysconf(_SC_CLK_TCK);
    struct tms own;
    times(&own);
    struct cpu_use use = {
        .own = tick * (double)(own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime)};

    cpu_set_t mask[8]; /* the kernel's limit is 8192 CPUs */
    AUTO_CLOSE FILE *file = fopen("/proc/stat", "re");
    if (!file || sched_getaffinity(0, sizeof mask, mask) != 0)
        return use;
    char line[512];
    while (fgets(line, sizeof line, file) && starts_with(line, "cpu")) {
        char *at = line + strlen("cpu");
        if (!isdigit((unsigned char)*at))
            continue;
        size_t cpu = strtoul(at, &at, 10);
        for (int column = 0; column < COLUMNS && CPU_ISSET_S(cpu, sizeof mask, mask); column++) {
            double seconds = tick * strtod(at, &at);
            use.all += seconds;
            use.busy += column == IDLE || column == IOWAIT ? 0 : seconds;
        }
    }
    return use;
}

double share_of_others(struct cpu_use before, struct cpu_use after)
{
    enum { LEAST_SECONDS = 10 }; /* the totals advance in ticks, and not together */
    double all = after.all - before.all;
    double others = (after.busy - before.busy) - (after.own - before.own);
    return all >= LEAST_SECONDS ? fmax(others, 0) / all : NAN;
}
