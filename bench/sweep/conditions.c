#include "sweep/conditions.h"

#include "base/console.h"
#include "model/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

/* Forks that differ by more than this share of their median make a noisy case. */
#define NOISY_SPREAD 0.25

/* The descriptor stays open, and the lock held, until the process ends. */
static bool another_run_is_going(void)
{
    static const char path[] = "/tmp/evacbench.lock";
    int lock = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (lock < 0)
        lock = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    return lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static void warn_of_host(json_t *result, const struct machine *machine)
{
    const json_t *host = json_object_get(result, "host");
    const char *governor = get_text(host, "governor");
    if (another_run_is_going())
        warn(result, NULL, "overlap", "another evacbench is running, and each disturbs the other");
    if (!get_flag(json_object_get(result, "build"), "optimised"))
        warn(result, NULL, "slow-build",
             "this build is unoptimised or has a sanitizer: its times mean little");
    if (governor && !same_text(governor, "performance"))
        warn(result, NULL, "governor",
             "the CPU governor is '%s', so clock speeds vary; 'performance' is steadier", governor);
    if (get_count(host, "numa_balancing") != 0 && machine->topology->memory_nodes.count > 1)
        warn(result, NULL, "numa-balancing",
             "automatic NUMA balancing may unmap and move pages; sysctl kernel.numa_balancing=0 "
             "stops it");
    if (json_array_size(json_object_get(host, "core_kinds")) > 1)
        warn(result, NULL, "mixed-cores",
             "the cores are of several kinds (host.core_kinds); taskset can keep to one");
}

static void warn_of_case(json_t *result, json_t *one_case, const struct machine *machine)
{
    if (!machine->topology->is_this_machine)
        warn(result, one_case, "made-up-topology",
             "the topology comes from a file or an HWLOC_ variable, not from this machine: "
             "nothing is pinned or bound");
    if (get_count(params_of(one_case), "workers") > machine->allowed_cpus)
        warn(result, one_case, "oversubscribed",
             "there are more workers than CPUs, so times include the scheduler's");
    if (machine->cgroup.cpus > 0 && machine->cgroup.cpus < machine->allowed_cpus)
        warn(result, one_case, "cpu-quota",
             "the cgroup has a quota of %.3g CPUs, and throttling can stretch a pause",
             machine->cgroup.cpus);
}

void warn_of_conditions(json_t *result, const struct machine *machine)
{
    warn_of_host(result, machine);
    const json_t *cases = json_object_get(result, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++)
        warn_of_case(result, json_array_get(cases, i), machine);
}

void warn_of_outcome(json_t *result, json_t *one_case)
{
    const struct benchmark *benchmark = benchmark_of(one_case);
    struct estimate headline = case_estimate(one_case, benchmark->metrics[0].key);
    if (!benchmark->is_series && headline.high - headline.low > NOISY_SPREAD * headline.median)
        warn(result, one_case, "noisy",
             "in some cases, marked ~ in the tables, forks differ by over %.0f%%: "
             "use more --forks or a quieter machine",
             100 * NOISY_SPREAD);
}
