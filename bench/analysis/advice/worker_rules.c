/* The rules on the workers and their CPUs. */
#include "analysis/advice/evidence.h"

#include "analysis/findings/wording.h"
#include "platform/clock.h"

#define FEW_THREADS_SHARE 0.5 /* of the JVM's default */
#define STARVED_SHARE 0.6     /* of the CPU time that the workers' phases call for */
#define KERNEL_SHARE 0.4      /* of a pause's CPU time */

/* HotSpot logs user and system time in steps of 10 ms each. */
#define CPU_ROUNDING_NS (20.0 * NS_PER_MS)

static double default_threads(const struct evidence *evidence, double cpus)
{
    if (evidence->is_openj9)
        return fmin(cpus, 64);
    return cpus <= 8 ? cpus : 8 + floor((cpus - 8) * 5 / 8);
}

static const char *threads_flag(const struct evidence *evidence, double threads)
{
    return format_text("%s%.0f",
                       evidence->is_openj9 ? "-Xgcthreads" : "-XX:ParallelGCThreads=", threads);
}

/* The part of a pause that its workers share; all of it, if the log has no phases. */
static double parallel_ns(const struct evidence *evidence, const struct stop *stop)
{
    return fmin(stop_value(evidence, stop, PAUSE_METRIC(EVACUATE_NS)), stop->duration_ns);
}

struct diagnosis diagnose_few_threads(const struct evidence *evidence)
{
    double threads = evidence->jvm->workers, cpus = evidence->jvm->cpus;
    double wanted = cpus > 1 ? default_threads(evidence, cpus) : 2;
    struct diagnosis found = {0};
    if (!(threads >= 1 && threads <= FEW_THREADS_SHARE * wanted))
        return found;
    double parallel = 0;
    FOR_EACH (stop, evidence->jvm->stops) {
        if (!is_evacuation_stop(stop) || isnan(stop->duration_ns))
            continue;
        parallel += parallel_ns(evidence, stop);
        add_cost(&found.cost, parallel_ns(evidence, stop) * (1 - threads / wanted));
    }

    const char *flag = threads_flag(evidence, wanted);
    found.cause = threads == 1 ? "one GC thread" : "too few GC threads";
    found.evidence = isnan(cpus)
                         ? "The log does not say how many CPUs the JVM has."
                         : format_text("The JVM has %s and %s.", say_count((size_t)cpus, "CPU"),
                                       say_count((size_t)threads, "GC thread"));
    if (is_logged(evidence, PAUSE_METRIC(EVACUATE_NS)))
        append_text(&found.evidence, " ", "Work that threads can share is %s of the pauses.",
                    say_number(parallel / evidence->evacuation_ns, UNIT_FRACTION));
    found.remedy = cpus > 1    ? format_text("Try %s.", flag)
                   : cpus == 1 ? format_text("Give it a second CPU, and try %s.", flag)
                               : format_text("If it has two or more, try %s.", flag);
    found.test =
        (struct snapshot_test){"test that", format_text("--workers %.0f,%.0f", threads, wanted)};
    return found;
}

/* Idle workers may sleep. So without the time that they were idle, only one need have worked. */
static double cpu_called_for(const struct evidence *evidence, const struct stop *stop)
{
    double idle = stop_value(evidence, stop, PAUSE_METRIC(TERMINATION_NS));
    double working = parallel_ns(evidence, stop) - idle;
    return fmax(stop->duration_ns, stop->workers * working);
}

struct diagnosis diagnose_starvation(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    double called_for = 0, received = 0, real = 0, workers = NAN;
    FOR_EACH (stop, evidence->jvm->stops) {
        double cpu = stop->user_ns + stop->system_ns, due = cpu_called_for(evidence, stop);
        /* When evacuation fails, workers sleep on locks. */
        if (!is_evacuation_stop(stop) || stop->evacuation_failed ||
            !(cpu + CPU_ROUNDING_NS < STARVED_SHARE * due))
            continue;
        add_cost(&found.cost, stop->duration_ns * (1 - cpu / due));
        called_for += due;
        received += cpu;
        real += stop->duration_ns;
        workers = fmax(workers, stop->workers);
    }
    if (found.cost.stops == 0)
        return found;

    double cpus = evidence->jvm->cpus;
    double fitting = workers > cpus ? cpus : fmax(2, ceil(received / real));
    found.cause = "CPU starvation";
    found.evidence =
        format_text("In %zu of %s, the GC threads got %s of CPU time, where their work "
                    "called for %s.",
                    found.cost.stops, say_count(evidence->evacuations, "pause"),
                    say_number(received, UNIT_NS), say_number(called_for, UNIT_NS));
    if (workers > cpus) {
        append_text(&found.evidence, " ", "There are %.0f of them for %s.", workers,
                    say_count((size_t)cpus, "CPU"));
        found.remedy = format_text("Try %s.", threads_flag(evidence, fitting));
        found.test = (struct snapshot_test){
            "test that", format_text("--workers %.0f,%.0f --oversubscribe", fitting, workers)};
        return found;
    }
    found.remedy = "Look for a container's CPU limit, other busy processes or swapping.";
    if (fitting < workers)
        append_text(&found.remedy, " ", "If the JVM can have no more CPU, try %s.",
                    threads_flag(evidence, fitting));
    return found;
}

struct diagnosis diagnose_kernel_time(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    double system = 0, cpu = 0;
    FOR_EACH (stop, evidence->jvm->stops) {
        double own_cpu = stop->user_ns + stop->system_ns;
        if (!(stop->system_ns > CPU_ROUNDING_NS && stop->system_ns >= KERNEL_SHARE * own_cpu))
            continue;
        add_cost(&found.cost, stop->duration_ns * stop->system_ns / own_cpu);
        system += stop->system_ns;
        cpu += own_cpu;
    }
    /* One or two are the heap's first use, which does not recur. */
    if (found.cost.stops < 3)
        return found;
    found.cause = "time in the kernel";
    found.evidence =
        format_text("In %s, %s of the CPU time was system time, as when the heap's "
                    "pages are first touched.",
                    say_count(found.cost.stops, "stop"), say_number(system / cpu, UNIT_FRACTION));
    found.remedy =
        format_text("Try an -Xms as large as -Xmx%s, and check that nothing is swapped out.",
                    evidence->is_openj9 ? "" : " with -XX:+AlwaysPreTouch");
    return found;
}
