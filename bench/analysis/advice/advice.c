/* Asks every rule, keeps the causes that matter, and puts them in words. */
#include "analysis/advice/advice.h"

#include "analysis/advice/evidence.h"
#include "analysis/findings/wording.h"
#include "import/logs/gc_log.h"
#include "platform/clock.h"

/* A cause matters if it has this share of the time stopped... */
#define MATERIAL_SHARE 0.1
/* ...and also costs this share of the run, or this much in each stop that it touches. */
#define MATERIAL_RUN_SHARE 0.01
#define MATERIAL_STOP_NS (10.0 * NS_PER_MS)

#define HEALTHY_STOPPED_SHARE 0.1

enum {
    MOST_CAUSES = 3,
    FEWEST_PAUSES = 3, /* to call a log healthy */
};

static struct diagnosis (*const rules[])(const struct evidence *) = {
    diagnose_small_heap,    diagnose_humongous_churn, diagnose_explicit_collections,
    diagnose_metaspace,     diagnose_few_threads,     diagnose_starvation,
    diagnose_old_writes,    diagnose_kernel_time,     diagnose_references,
    diagnose_misprediction,
};

struct diagnoses {
    VECTOR_MEMBERS(struct diagnosis);
};

/* One or two pauses span no time to speak of. */
static double share_of_run(const struct evidence *evidence, double ns)
{
    return evidence->jvm->stops.count >= FEWEST_PAUSES ? ns / evidence->span_ns : NAN;
}

static bool matters(const struct evidence *evidence, struct cost cost)
{
    return cost.worst_ns > evidence->goal_ns ||
           (cost.stops > 0 && cost.total_ns >= MATERIAL_SHARE * evidence->stopped_ns &&
            (share_of_run(evidence, cost.total_ns) >= MATERIAL_RUN_SHARE ||
             cost.total_ns >= MATERIAL_STOP_NS * (double)cost.stops));
}

/* The costliest first; of equals, the earlier rule. */
static struct diagnoses find_causes(const struct evidence *evidence)
{
    struct diagnoses causes = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct diagnosis found = rules[i](evidence);
        /* A heap that runs out is never healthy, however quickly it recovers. */
        if (!found.cause || !(rules[i] == diagnose_small_heap || matters(evidence, found.cost)))
            continue;
        APPEND(causes, found);
        size_t at = causes.count - 1;
        for (; at > 0 && causes.items[at - 1].cost.total_ns < found.cost.total_ns; at--)
            causes.items[at] = causes.items[at - 1];
        causes.items[at] = found;
    }
    return causes;
}

/* What keeps the log from being healthy, whatever the cause; NULL if nothing does. */
static const char *say_symptoms(const struct evidence *evidence)
{
    const char *symptoms = NULL;
    double share = share_of_run(evidence, evidence->stopped_ns);
    if (evidence->longest_ns > evidence->goal_ns)
        append_text(&symptoms, "", "the longest stop is over the %sgoal of %s",
                    evidence->jvm->pause_goal_ns > 0 ? "" : "default ",
                    say_number(evidence->goal_ns, UNIT_NS));
    if (share >= HEALTHY_STOPPED_SHARE)
        append_text(&symptoms, ", and ", "the JVM is stopped for %s of the time",
                    say_number(share, UNIT_FRACTION));
    return symptoms;
}

static void add_all_clear(const struct evidence *evidence, struct findings *findings)
{
    if (evidence->evacuations < FEWEST_PAUSES) {
        ADD_FINDING(findings, "Nothing to try, but %s too few to judge by.",
                    evidence->evacuations == 1 ? "one pause is" : "the pauses are");
        return;
    }
    ADD_FINDING(findings,
                "This log looks healthy: no stop is over %s, %sand the heap never ran out. There "
                "is nothing to try.",
                say_number(evidence->goal_ns, UNIT_NS),
                isnan(evidence->span_ns)
                    ? ""
                    : format_text("under %s of the time is stopped, ",
                                  say_number(HEALTHY_STOPPED_SHARE, UNIT_FRACTION)));
}

static void add_cause(const struct evidence *evidence, const struct diagnosis *found, size_t rank,
                      struct findings *findings)
{
    static const char *const leads[MOST_CAUSES] = {"Likely cause", "Second cause", "Third cause"};
    ADD_FINDING(findings, "%s: %s. %s %s", leads[rank], found->cause, found->evidence,
                found->remedy);
    if (found->test.options && !evidence->is_openj9)
        ADD_FINDING(findings,
                    "To %s%s: evacbench capture -o app.snapshot --pid PID && "
                    "evacbench run programs --snapshot app.snapshot --engine g1 %s",
                    found->test.purpose, evidence->oldest_jdk >= 17 ? "" : " (on JDK 17 or later)",
                    found->test.options);
    else if (rank == 0)
        ADD_FINDING(findings,
                    "A snapshot from 'evacbench capture' cannot test that. Log a run with the "
                    "change, and give both logs to 'evacbench compare'.");
}

/* They may be many and cost nothing, which is worth saying to someone who suspects them. */
static void add_humongous_note(const struct evidence *evidence, struct findings *findings)
{
    double share = humongous_share_of_freed(evidence);
    if (share >= MATERIAL_SHARE && evidence->evacuations >= FEWEST_PAUSES &&
        !diagnose_humongous_churn(evidence).cause)
        ADD_FINDING(
            findings,
            "Humongous objects are %s of what the stops free, but set off few or none of them.",
            say_number(share, UNIT_FRACTION));
}

static bool has_cpu_times(const struct evidence *evidence)
{
    FOR_EACH (stop, evidence->jvm->stops)
        if (!isnan(stop->user_ns))
            return true;
    return false;
}

static void add_blind_spots(const struct evidence *evidence, struct findings *findings)
{
    if (evidence->is_openj9)
        return; /* its log has one level of detail */
    AUTO_FREE struct texts unchecked = {0};
    if (!is_logged(evidence, PAUSE_METRIC(SCAN_HEAP_ROOTS_NS)))
        APPEND(unchecked, "old-to-young writes");
    if (!is_logged(evidence, PAUSE_METRIC(REFERENCE_PROCESSING_NS)))
        APPEND(unchecked, "reference processing");
    if (isnan(evidence->jvm->workers))
        APPEND(unchecked, "the number of GC threads");
    if (!has_cpu_times(evidence))
        APPEND(unchecked, "CPU starvation");
    if (unchecked.count > 0)
        ADD_FINDING(findings, "Not checked, as the log lacks the lines: %s. Log with %s.",
                    say_list(&unchecked),
                    evidence->newest_jdk <= 8 ? "-XX:+PrintGCDetails" : GC_LOG_FLAGS);
}

void add_advice(const struct bench_case *one_case, struct findings *findings)
{
    struct evidence evidence = gather_evidence(one_case);
    AUTO_FREE struct diagnoses causes = find_causes(&evidence);
    const char *symptoms = say_symptoms(&evidence);
    if (causes.count == 0 && symptoms) {
        struct diagnosis survivors = diagnose_survivors(&evidence);
        if (survivors.cause)
            APPEND(causes, survivors);
        else
            ADD_FINDING(findings, "The log shows no clear cause, but %s.", symptoms);
    } else if (causes.count == 0) {
        add_all_clear(&evidence, findings);
    }
    for (size_t rank = 0; rank < min_size(causes.count, MOST_CAUSES); rank++)
        add_cause(&evidence, &causes.items[rank], rank, findings);
    add_humongous_note(&evidence, findings);
    add_blind_spots(&evidence, findings);
}
