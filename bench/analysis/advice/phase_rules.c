/* The rules on where a pause's time goes. */
#include "analysis/advice/evidence.h"

#include "analysis/findings/jdk_8228609.h"
#include "analysis/findings/wording.h"

/* Shares of the pauses' time. */
#define CARDS_SHARE 0.2
#define REFERENCES_SHARE 0.25
#define COPYING_SHARE 0.5

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

/* Log Buffers stands for Update RS, and from JDK 14 is part of Merge Heap Roots. */
static double card_ns(const struct evidence *evidence, const struct stop *stop)
{
    return or_zero(fmax(stop_value(evidence, stop, PAUSE_METRIC(MERGE_HEAP_ROOTS_NS)),
                        stop_value(evidence, stop, PAUSE_METRIC(LOG_BUFFERS_NS)))) +
           or_zero(stop_value(evidence, stop, PAUSE_METRIC(SCAN_HEAP_ROOTS_NS)));
}

static double eden_bytes(const struct evidence *evidence, const struct stop *stop)
{
    double bytes =
        stop_value(evidence, stop, PAUSE_METRIC(EDEN_REGIONS)) * evidence->jvm->region_bytes;
    return bytes > 0 ? bytes : stop->heap_before_bytes - stop->heap_after_bytes;
}

/* A mixed pause also scans the cards that lead into its old regions, which no write need have made.
 */
struct diagnosis diagnose_old_writes(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    AUTO_FREE struct numbers cards = {0};
    double young_ns = 0, eden_sum = 0, edens = 0;
    FOR_EACH (stop, evidence->jvm->stops) {
        if (stop->kind > STOP_CONCURRENT_START || stop->evacuation_failed ||
            isnan(stop->duration_ns))
            continue;
        young_ns += stop->duration_ns;
        add_cost(&found.cost, card_ns(evidence, stop));
        double scanned = stop_value(evidence, stop, PAUSE_METRIC(SCANNED_CARDS));
        if (!isnan(scanned))
            APPEND(cards, scanned);
        if (eden_bytes(evidence, stop) > 0) {
            eden_sum += eden_bytes(evidence, stop);
            edens++;
        }
    }
    double share = found.cost.total_ns / young_ns;
    if (evidence->is_openj9 || !(share >= CARDS_SHARE))
        return found;
    found.cause = "heavy old-to-young writes";
    found.evidence = format_text("Finding and scanning the cards of old objects takes %s of the "
                                 "young pauses",
                                 say_number(share, UNIT_FRACTION));
    if (cards.count > 0)
        append_text(&found.evidence, ", ", "with a median of %s cards",
                    say_number(round(quantile(&cards, 0.5)), UNIT_COUNT));
    append_text(&found.evidence, "", ".");
    /* G1 would spend the time saved on a larger eden. The mean one keeps the number of pauses. */
    found.remedy = format_text(
        "Try -XX:MaxTenuringThreshold=0%s, so that no survivor keeps its card for later pauses. "
        "The old generation will fill faster.",
        edens > 0 ? format_text(" -XX:MaxNewSize=%s", spell_jvm_size(eden_sum / edens)) : "");
    found.test = (struct snapshot_test){"see whether JDK 26's two card tables would help",
                                        "--card-tables one,two"};
    return found;
}

struct diagnosis diagnose_references(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    FOR_EACH (stop, evidence->jvm->stops)
        add_cost(&found.cost, stop_value(evidence, stop, PAUSE_METRIC(REFERENCE_PROCESSING_NS)));
    double share = found.cost.total_ns / evidence->evacuation_ns;
    if (!(share >= REFERENCES_SHARE))
        return found;
    found.cause = "slow reference processing";
    found.evidence =
        format_text("Soft, weak, final and phantom references take %s of the "
                    "evacuation pauses, and up to %s.",
                    say_number(share, UNIT_FRACTION), say_number(found.cost.worst_ns, UNIT_NS));
    found.remedy =
        evidence->newest_jdk < 11
            ? "Try -XX:+ParallelRefProcEnabled."
            : "Make fewer of them, and do not turn off -XX:+ParallelRefProcEnabled, which "
              "is the default from JDK 11.";
    append_text(&found.remedy, " ", "%s shows their kinds.",
                evidence->newest_jdk <= 8 ? "-XX:+PrintReferenceGC" : "-Xlog:gc+ref*=debug");
    return found;
}

/* Too high a prediction shrinks eden, and costs the pauses that a full one would have saved. Too
 * low a one costs the time over the goal. */
struct diagnosis diagnose_misprediction(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    if (diagnose_8228609(evidence->one_case).effect != BUG_HURTING)
        return found;
    AUTO_FREE struct numbers edens = {0};
    FOR_EACH (stop, evidence->jvm->stops)
        if (is_evacuation_stop(stop) && eden_bytes(evidence, stop) > 0)
            APPEND(edens, eden_bytes(evidence, stop));
    double usual = quantile(&edens, 0.5), largest = quantile(&edens, 1);
    bool has_shrunk = usual < largest / 2;
    FOR_EACH (stop, evidence->jvm->stops)
        if (is_evacuation_stop(stop))
            add_cost(&found.cost, has_shrunk ? stop->duration_ns * (1 - usual / largest)
                                             : stop->duration_ns - evidence->goal_ns);
    found.cause = "the bug of JDK-8228609";
    found.remedy = "Move to JDK 14 or later.";
    if (has_shrunk) {
        found.evidence =
            format_text("It keeps eden at a median of %s, though that has been %s.",
                        say_number(usual, UNIT_BYTES), say_number(largest, UNIT_BYTES));
        append_text(&found.remedy, " ",
                    "Until then, try -Xmn%s, which takes eden's size out of G1's hands.",
                    spell_jvm_size(largest / 2));
    } else {
        found.evidence = format_text("%s overran the goal.", say_count(found.cost.stops, "pause"));
    }
    return found;
}

/* For pauses over the goal: each is to copy less. */
static const char *say_smaller_collections(const struct evidence *evidence,
                                           const struct stop *longest)
{
    double eden = eden_bytes(evidence, longest) * evidence->goal_ns / longest->duration_ns;
    if (longest->kind == STOP_MIXED && !evidence->is_openj9)
        return "The longest is mixed: try -XX:G1MixedGCCountTarget=16, for fewer old regions in "
               "each.";
    if (!(eden > 0))
        return format_text("Try a smaller eden, with %s.",
                           evidence->is_openj9 ? "-Xmn" : "-XX:MaxNewSize");
    return format_text("Try %s%s: a smaller eden makes pauses shorter, but more frequent.",
                       evidence->is_openj9 ? "-Xmn" : "-XX:MaxNewSize=", spell_jvm_size(eden));
}

struct diagnosis diagnose_survivors(const struct evidence *evidence)
{
    struct diagnosis found = {0};
    const struct stop *longest = NULL;
    AUTO_FREE struct numbers copied = {0};
    FOR_EACH (stop, evidence->jvm->stops) {
        double copy_ns = stop_value(evidence, stop, PAUSE_METRIC(OBJECT_COPY_NS));
        double bytes = stop_value(evidence, stop, PAUSE_METRIC(COPIED_BYTES));
        add_cost(&found.cost, copy_ns);
        if (!isnan(bytes))
            APPEND(copied, bytes);
        if (copy_ns > 0 && (!longest || stop->duration_ns > longest->duration_ns))
            longest = stop;
    }
    double share = found.cost.total_ns / evidence->stopped_ns;
    if (!longest || !(share >= COPYING_SHARE))
        return found;
    found.cause = "much survives each pause";
    found.evidence =
        format_text("Copying is %s of the time stopped", say_number(share, UNIT_FRACTION));
    if (copied.count > 0)
        append_text(&found.evidence, ", ", "with a median of %s a pause",
                    say_number(quantile(&copied, 0.5), UNIT_BYTES));
    append_text(&found.evidence, "", ".");
    if (longest->duration_ns > evidence->goal_ns) {
        found.remedy = say_smaller_collections(evidence, longest);
    } else if (isnan(evidence->jvm->heap_limit_bytes)) {
        found.remedy = "Try a larger -Xms and -Xmx: a larger eden makes pauses rarer.";
    } else {
        const char *size = spell_jvm_size(2 * evidence->heap_bytes);
        found.remedy = format_text(
            "Try -Xms%s -Xmx%s: a larger eden makes pauses rarer, though no shorter.", size, size);
    }
    return found;
}
