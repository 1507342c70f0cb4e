#include "sweep/conditions.h"

#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "model/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

/* Forks that differ by more than this share of their median make a noisy case. */
#define NOISY_SPREAD 0.25

/* Equal counts differ by up to about 200 instructions. */
enum { FEW_INSTRUCTIONS = 200000 };

/* The descriptor stays open, and the lock held, until the process ends. */
static bool another_run_is_going(void)
{
    static const char path[] = "/tmp/evacbench.lock";
    int lock = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (lock < 0)
        lock = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    return lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static void warn_of_host(struct result *result, const struct machine *machine)
{
    const struct host *host = result->host;
    const char *governor = host->governor;
    if (another_run_is_going())
        warn(result, NULL, "overlap", "another evacbench is running, and each disturbs the other");
    if (!result->build->optimised)
        warn(result, NULL, "slow-build",
             "this build is unoptimised or has a sanitizer: its times mean little");
    if (governor && !same_text(governor, "performance"))
        warn(result, NULL, "governor",
             "the CPU governor is '%s', so clock speeds vary; 'performance' is steadier", governor);
    if (host->numa_balancing > 0 && machine->topology->memory_nodes.count > 1)
        warn(result, NULL, "numa-balancing",
             "automatic NUMA balancing may unmap and move pages; sysctl kernel.numa_balancing=0 "
             "stops it");
}

static void warn_of_case(struct result *result, struct bench_case *one_case,
                         const struct machine *machine)
{
    if (!machine->topology->is_this_machine)
        warn(result, one_case, "made-up-topology",
             "the topology comes from a file or an HWLOC_ variable, not from this machine: "
             "nothing is pinned or bound");
    if (mixes_cores_unasked(&one_case->params, machine->topology))
        warn(result, one_case, "mixed-cores",
             "cases with more workers than the %u performance CPUs also use efficiency cores; "
             "--cores chooses a kind, or all",
             topology_of_kind(machine->topology, 0).cpu_count);
    const char *cores = param_text(&one_case->params, &cores_parameter);
    if (param_count(&one_case->params, &workers_parameter) >
        machine_with_cores(machine, cores).allowed_cpus)
        warn(result, one_case, "oversubscribed",
             "there are more workers than CPUs, so times include the scheduler's");
    if (machine->cgroup.cpus > 0 && machine->cgroup.cpus < machine->allowed_cpus)
        warn(result, one_case, "cpu-quota",
             "the cgroup has a quota of %.3g CPUs, and throttling can stretch a pause",
             machine->cgroup.cpus);
}

void warn_of_conditions(struct result *result, const struct machine *machine)
{
    AUTO_FREE struct cases timed = timed_cases(&result->cases); /* none of this moves a count */
    if (timed.count > 0)
        warn_of_host(result, machine);
    FOR_EACH_VALUE (one_case, timed)
        warn_of_case(result, one_case, machine);
}

void warn_of_outcome(struct result *result, struct bench_case *one_case)
{
    if (is_counted(one_case)) {
        if (case_median(one_case, &instructions_metric) < FEW_INSTRUCTIONS)
            warn(result, one_case, "few-instructions",
                 "some cases have under %d instructions, so waking a thread or calling malloc() "
                 "can move them by 0.1%%: give them a larger input",
                 FEW_INSTRUCTIONS);
        return;
    }
    const struct benchmark *benchmark = one_case->benchmark;
    struct estimate headline = case_estimate(one_case, case_headline(one_case));
    /* A score judges the noise of its set as a whole. */
    if (!benchmark->is_series && !result->score &&
        headline.high - headline.low > NOISY_SPREAD * headline.value)
        warn(result, one_case, "noisy",
             "in some cases, marked ~ in the tables, forks differ by over %.0f%%: "
             "use more --forks or a quieter machine",
             100 * NOISY_SPREAD);
    if (benchmark->warn_of_summary)
        benchmark->warn_of_summary(result, one_case);
}
