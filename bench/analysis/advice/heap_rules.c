/* The rules on what fills the heap, and on what triggers a stop. */
#include "analysis/advice/evidence.h"

#include "analysis/findings/wording.h"

/* Shares of the heap that stay in use. */
#define TIGHT_SHARE 0.5   /* from here, a heap that ran out did so because of its live data */
#define CROWDED_SHARE 0.8 /* from here, it is too small even if it has not run out */

#define HEAP_PER_LIVE_BYTE 3
#define COMPRESSED_LIMIT_BYTES (31.0 * GIB) /* a little more, and references double in size */

#define HUMONGOUS_PAUSE_SHARE 0.2

enum {
    FEWEST_FOR_A_TREND = 3, /* stops */
    FEWEST_REGIONS = 16,    /* that a larger region size must leave */
    GUESSED_OBJECT_REGIONS = 2,
};

static bool is_explicit(const struct stop *stop)
{
    return same_text(stop->cause, CAUSE_SYSTEM_GC) || same_text(stop->cause, "explicit");
}

static bool is_for_metadata(const struct stop *stop)
{
    return starts_with(or_empty(stop->cause), "Metadata GC") ||
           same_text(stop->cause, "Last ditch collection");
}

/* JDK 7 names no cause but System.gc(). Tools and metadata ask for one however empty the heap. */
static bool is_full_for_space(const struct stop *stop)
{
    if (stop->kind != STOP_FULL)
        return false;
    if (!stop->cause)
        return !(stop->heap_before_bytes < TIGHT_SHARE * stop->heap_capacity_bytes);
    return strcasestr(stop->cause, "alloc") || strstr(stop->cause, "Evacuation") ||
           strstr(stop->cause, "Compaction") || strstr(stop->cause, "Preventive") ||
           same_text(stop->cause, CAUSE_GC_LOCKER);
}

/* The most that a full collection left; without one, the least that the log's second half did. */
static double bytes_kept(const struct stops *stops, bool *is_live)
{
    double after_full = NAN, least = NAN;
    FOR_EACH (stop, *stops) {
        if (is_full_for_space(stop))
            after_full = fmax(after_full, stop->heap_after_bytes);
        if (stop >= stops->items + stops->count / 2)
            least = fmin(least, stop->heap_after_bytes);
    }
    *is_live = !isnan(after_full);
    return *is_live ? after_full : least;
}

static const char *say_larger_heap(const struct evidence *evidence, double kept_bytes)
{
    double heap = evidence->heap_bytes;
    if (isnan(heap))
        return "Try a larger -Xmx.";
    double wanted = fmax(HEAP_PER_LIVE_BYTE * kept_bytes, 2 * heap);
    if (wanted > COMPRESSED_LIMIT_BYTES && 1.25 * heap < COMPRESSED_LIMIT_BYTES)
        return "Try -Xms31g -Xmx31g: a larger heap loses compressed references.";
    const char *size = spell_jvm_size(wanted);
    return format_text("Try -Xms%s -Xmx%s, if the machine has the memory.", size, size);
}

static const char *say_shortage(size_t full, size_t failed)
{
    const char *text = NULL;
    if (full > 0)
        append_text(&text, "", "%s", say_count(full, "full collection"));
    if (failed > 0)
        append_text(&text, " and ", "%s", say_count(failed, "evacuation failure"));
    return text;
}

struct diagnosis diagnose_small_heap(const struct evidence *evidence)
{
    const struct stops *stops = &evidence->jvm->stops;
    bool is_live;
    double kept = bytes_kept(stops, &is_live), share = kept / evidence->heap_bytes;
    /* A heap whose limit is not logged may only have yet to grow. */
    bool is_crowded = !isnan(evidence->jvm->heap_limit_bytes) && share >= CROWDED_SHARE &&
                      evidence->evacuations >= FEWEST_FOR_A_TREND;
    struct diagnosis found = {0};
    size_t full = 0, failed = 0;
    FOR_EACH (stop, *stops) {
        bool ran_out = is_full_for_space(stop) || stop->evacuation_failed;
        full += is_full_for_space(stop);
        failed += stop->evacuation_failed;
        /* A crowded heap leaves a small eden, and so makes all pauses more frequent. */
        if (ran_out || (is_crowded && stop->kind != STOP_FULL))
            add_cost(&found.cost, stop->duration_ns);
    }
    if (full + failed == 0 && !is_crowded)
        return found;

    found.cause =
        share < TIGHT_SHARE ? "the heap is too small for its peaks" : "the heap is too small";
    if (full + failed > 0)
        found.evidence = format_text("It ran out of space, with %s.", say_shortage(full, failed));
    if (!isnan(share))
        append_text(&found.evidence, " ", "%s %s of %s in use (%s).",
                    is_live ? "A full collection left up to"
                            : "In the log's second half, every stop left at least",
                    say_number(kept, UNIT_BYTES), say_number(evidence->heap_bytes, UNIT_BYTES),
                    say_number(share, UNIT_FRACTION));
    found.remedy = say_larger_heap(evidence, kept);
    if (share < TIGHT_SHARE && !evidence->is_openj9)
        append_text(&found.remedy, " ", "If not, -XX:G1ReservePercent=20 keeps more of it free.");
    else if (share >= CROWDED_SHARE)
        append_text(&found.remedy, " ", "If that fills too, look for a leak.");
    return found;
}

/* The 90th percentile, over the pauses, of the mean size of the objects that they reclaimed. */
static double regions_per_object(const struct evidence *evidence)
{
    AUTO_FREE struct numbers sizes = {0};
    FOR_EACH (stop, evidence->jvm->stops) {
        double freed = stop->humongous_regions_before - stop->humongous_regions_after;
        double objects = stop_value(evidence, stop, PAUSE_METRIC(HUMONGOUS_RECLAIMED));
        if (freed > 0 && objects > 0)
            APPEND(sizes, freed / objects);
    }
    return quantile(&sizes, 0.9);
}

/* An object is humongous from half a region on. */
static void advise_region_size(const struct evidence *evidence, struct diagnosis *found)
{
    double region = evidence->jvm->region_bytes, regions = ceil(regions_per_object(evidence));
    const char *reuse = "reuse those arrays, or split them";
    if (!(region > 0)) {
        found->remedy = format_text("Try a -XX:G1HeapRegionSize of over twice their size, or %s. "
                                    "Give --region-size to have the value worked out.",
                                    reuse);
        return;
    }
    double wanted =
        region * exp2(ceil(log2(2 * (isnan(regions) ? GUESSED_OBJECT_REGIONS : regions))));
    double largest = fmin((evidence->oldest_jdk >= 18 ? 512.0 : 32.0) * MIB,
                          exp2(floor(log2(evidence->heap_bytes / FEWEST_REGIONS))));
    if (isnan(regions))
        wanted = fmax(fmin(wanted, largest), 2 * region);
    else
        append_text(&found->evidence, " ", "Most take no more than %s of %s.",
                    say_count((size_t)regions, "region"), say_number(region, UNIT_BYTES));
    if (wanted > largest) {
        found->remedy =
            format_text("No region size that suits this JVM makes them ordinary: %s. %s", reuse,
                        say_larger_heap(evidence, NAN));
        return;
    }
    found->remedy = format_text(
        "Try -XX:G1HeapRegionSize=%s, which makes objects under %s ordinary, and pauses rarer.",
        spell_jvm_size(wanted), say_number(wanted / 2, UNIT_BYTES));
    if (isnan(regions))
        append_text(&found->remedy, " ", "The log lacks their sizes: %s gives them.",
                    evidence->newest_jdk <= 8 ? "-XX:+PrintAdaptiveSizePolicy"
                                              : "-Xlog:gc+humongous=debug");
    found->test = (struct snapshot_test){"see what that size does to one pause",
                                         format_text("--region-size %s,%s",
                                                     spell_quantity(region, UNIT_BYTES),
                                                     spell_quantity(wanted, UNIT_BYTES))};
}

struct diagnosis diagnose_humongous_churn(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    size_t triggered = 0;
    bool began_marking = false;
    FOR_EACH (stop, evidence->jvm->stops) {
        bool is_triggered = same_text(stop->cause, CAUSE_HUMONGOUS);
        if (stop->kind == STOP_CONCURRENT_START)
            began_marking = is_triggered;
        triggered += is_triggered && is_evacuation_stop(stop);
        if (is_triggered ||
            (began_marking && (stop->kind == STOP_REMARK || stop->kind == STOP_CLEANUP)))
            add_cost(&found.cost, stop->duration_ns);
    }
    if (triggered < FEWEST_FOR_A_TREND ||
        (double)triggered < HUMONGOUS_PAUSE_SHARE * (double)evidence->evacuations)
        return found;
    found.cause = "humongous churn";
    found.evidence = format_text("Allocations of over half a region set off %zu of the %zu "
                                 "evacuation pauses.",
                                 triggered, evidence->evacuations);
    advise_region_size(evidence, &found);
    return found;
}

double humongous_share_of_freed(const struct evidence *evidence)
{
    double humongous = 0, all = 0;
    FOR_EACH (stop, evidence->jvm->stops) {
        double regions = stop->humongous_regions_before - stop->humongous_regions_after;
        double freed = stop->heap_before_bytes - stop->heap_after_bytes;
        if (regions >= 0 && freed > 0) {
            humongous += fmin(regions * evidence->jvm->region_bytes, freed);
            all += freed;
        }
    }
    return evidence->jvm->region_bytes > 0 ? humongous / all : NAN;
}

static struct cost cost_of_full(const struct evidence *evidence,
                                bool (*has_cause)(const struct stop *))
{
    struct cost cost = {0};
    FOR_EACH (stop, evidence->jvm->stops)
        if (stop->kind == STOP_FULL && has_cause(stop))
            add_cost(&cost, stop->duration_ns);
    return cost;
}

static const char *say_full_collections(struct cost cost)
{
    return format_text("%s, of up to %s", say_count(cost.stops, "full collection"),
                       say_number(cost.worst_ns, UNIT_NS));
}

struct diagnosis diagnose_explicit_collections(const struct evidence *evidence)
{
    struct cost cost = cost_of_full(evidence, is_explicit);
    return (struct diagnosis){
        .cause = cost.stops > 0 ? "calls of System.gc()" : NULL,
        .evidence = format_text("They made %s.", say_full_collections(cost)),
        .remedy = evidence->is_openj9
                      ? "Remove the calls, or try -Xdisableexplicitgc."
                      : "Remove the calls, or try -XX:+ExplicitGCInvokesConcurrent.",
        .cost = cost,
    };
}

struct diagnosis diagnose_metaspace(const struct evidence *evidence)
{
    struct cost cost = cost_of_full(evidence, is_for_metadata);
    return (struct diagnosis){
        .cause = cost.stops > 0 ? "class metadata outgrows its threshold" : NULL,
        .evidence = format_text("That made %s.", say_full_collections(cost)),
        .remedy = "Try a -XX:MetaspaceSize above what the classes come to need, which 'jstat -gc' "
                  "shows as MU; and raise -XX:MaxMetaspaceSize if it is set.",
        .cost = cost,
    };
}
