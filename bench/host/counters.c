#include "host/counters.h"

#include "base/allocation.h"
#include "host/reference_loop.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

const struct perf_event hardware_events[HARDWARE_COUNTERS] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_OP_READ << 8 |
                             PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
};

struct reading {
    uint64_t values[COUNTER_KINDS];
    uint64_t idle_ns; /* for which the group was enabled, but not on the hardware */
};

struct thread {
    CACHE_ALIGNED int descriptors[HARDWARE_COUNTERS]; /* -1 where refused */
    int leader;
    int open_errno;
    struct reading start;
    struct reading used;
    bool missed_time;
    uint64_t reference_ns;
};

struct counters {
    struct pool *pool;
    const struct perf_event *events;
    struct thread *threads; /* the caller's is last */
};

/* Each thread opens its own group: `inherit` would miss threads that already exist. */
static void open_own(void *context, unsigned index)
{
    const struct counters *counters = context;
    struct thread *self = &counters->threads[index];
    self->leader = -1;
    for (size_t i = 0; i < HARDWARE_COUNTERS; i++) {
        struct perf_event_attr event = {
            .size = sizeof event,
            .type = counters->events[i].type,
            .config = counters->events[i].config,
            .read_format =
                PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
            .exclude_kernel = 1,
            .exclude_hv = 1,
        };
        self->descriptors[i] =
            (int)syscall(SYS_perf_event_open, &event, 0, -1, self->leader, PERF_FLAG_FD_CLOEXEC);
        if (self->descriptors[i] < 0)
            self->open_errno = errno;
        else if (self->leader < 0)
            self->leader = self->descriptors[i];
    }
}

static struct reading read_own(const struct thread *self)
{
    struct {
        uint64_t count, enabled_ns, running_ns, values[HARDWARE_COUNTERS];
    } group = {0};
    bool has_group = self->leader >= 0 && read(self->leader, &group, sizeof group) > 0;
    struct reading reading = {.idle_ns = group.enabled_ns - group.running_ns};
    for (size_t i = 0, next = 0; i < HARDWARE_COUNTERS; i++)
        reading.values[i] =
            has_group && self->descriptors[i] >= 0 ? group.values[next++] : NOT_MEASURED;

    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    reading.values[COUNTER_CPU_NS] = thread_cpu_ns();
    reading.values[COUNTER_PAGE_FAULTS] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    reading.values[COUNTER_CONTEXT_SWITCHES] = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    reading.values[COUNTER_PREEMPTIONS] = (uint64_t)usage.ru_nivcsw;
    return reading;
}

static void start_own(void *context, unsigned index)
{
    struct thread *self = &((struct counters *)context)->threads[index];
    self->start = read_own(self);
}

static void stop_own(void *context, unsigned index)
{
    const struct counters *counters = context;
    struct thread *self = &counters->threads[index];
    self->used = read_own(self);
    if (index < counters->pool->size)
        self->reference_ns = time_reference_loop();
    bool counted_throughout = self->used.idle_ns == self->start.idle_ns;
    self->missed_time |= !counted_throughout;
    for (size_t i = 0; i < COUNTER_KINDS; i++) {
        uint64_t *value = &self->used.values[i];
        bool known = *value != NOT_MEASURED && (counted_throughout || i >= HARDWARE_COUNTERS);
        *value = known ? *value - self->start.values[i] : NOT_MEASURED;
    }
}

struct counters *counters_open(struct pool *pool, const struct perf_event events[HARDWARE_COUNTERS])
{
    /* Four descriptors a worker soon pass the usual soft limit of 1024. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    struct counters *counters = allocate(1, sizeof *counters);
    *counters =
        (struct counters){pool, events, allocate_aligned(pool->size + 1, sizeof(struct thread))};
    pool_run(pool, open_own, counters);
    open_own(counters, pool->size);
    return counters;
}

void counters_close(struct counters *counters)
{
    if (!counters)
        return;
    for (unsigned index = 0; index <= counters->pool->size; index++)
        for (size_t i = 0; i < HARDWARE_COUNTERS; i++)
            if (counters->threads[index].descriptors[i] >= 0)
                close(counters->threads[index].descriptors[i]);
    free(counters->threads);
    free(counters);
}

const char *counters_unavailable(const struct counters *counters)
{
    for (unsigned index = 0; index <= counters->pool->size; index++) {
        int cause = counters->threads[index].open_errno;
        if (cause == EACCES || cause == EPERM)
            return "perf_event_open is not permitted: it needs kernel.perf_event_paranoid at 2 or "
                   "less, and in a container CAP_PERFMON";
        if (cause == EMFILE || cause == ENFILE)
            return "the workers ran out of file descriptors: raise 'ulimit -Hn'";
        if (cause != 0)
            return "the processor, or its hypervisor, does not offer them";
        if (counters->threads[index].missed_time)
            return "they did not count throughout: another profiler has them, or the core is of "
                   "another kind";
    }
    return NULL;
}

void counters_start(struct counters *counters)
{
    pool_run(counters->pool, start_own, counters);
    start_own(counters, counters->pool->size);
}

void counters_stop(struct counters *counters)
{
    stop_own(counters, counters->pool->size);
    pool_run(counters->pool, stop_own, counters);
}

uint64_t counter_of_worker(const struct counters *counters, enum counter counter, unsigned worker)
{
    return counters->threads[worker].used.values[counter];
}

uint64_t counter_total(const struct counters *counters, enum counter counter)
{
    uint64_t total = 0;
    for (unsigned index = 0; index <= counters->pool->size; index++) {
        uint64_t count = counters->threads[index].used.values[counter];
        if (count == NOT_MEASURED)
            return NOT_MEASURED;
        total += count;
    }
    return total;
}

uint64_t mean_reference_ns(const struct counters *counters)
{
    uint64_t mean = 0;
    for (unsigned worker = 0; worker < counters->pool->size; worker++)
        mean += counters->threads[worker].reference_ns / counters->pool->size;
    return mean;
}
