#include "analysis/findings/jdk_8228609.h"

#include "analysis/scoring.h"
#include "import/logs/gc_log.h"
#include "model/summary.h"
#include "policy/cost_model.h"

#include <stdlib.h>

enum { FIXED_IN = 14 };

/* Both are 0 if the version is unknown. */
struct java_version {
    long feature;
    long update;
};

/* As in 1.8.0_392-b08, 11.0.30+7 and 25+36. */
static struct java_version parse_version(const char *text)
{
    char *rest;
    struct java_version version = {strtol(text + (starts_with(text, "1.") ? 2 : 0), &rest, 10), 0};
    if (starts_with(rest, ".0.") || starts_with(rest, ".0_"))
        version.update = strtol(rest + 3, NULL, 10);
    return version;
}

unsigned logged_release(const struct bench_case *one_case)
{
    return (unsigned)parse_version(or_empty(one_case->jvm_version)).feature;
}

/*
 * Which updates added the guard is not known. JDK 8u60 and the first releases of 11 and 13 lack it,
 * 11.0.30 has it, and the other releases had no late updates.
 */
static bool may_wrap(struct java_version version)
{
    return version.feature != 11 || version.update < 30;
}

static bool may_skip(struct java_version version)
{
    if (version.feature == 11 || version.feature == 13)
        return version.update > 0;
    return version.feature == 0 || (version.feature == 8 && version.update > 60);
}

static bool some_pause_has(const struct bench_case *one_case, const struct metric *metric)
{
    return !isnan(case_median(one_case, metric));
}

/* NULL if the JVM may have the bug. */
static const char *why_absent(const struct bench_case *one_case, struct java_version version)
{
    if (same_text(one_case->log_format, "balanced"))
        return "it is G1's, and this is OpenJ9";
    if (version.feature >= FIXED_IN)
        return format_text("JDK %ld has the fix", version.feature);
    if (jvm_has_8228609_fix(one_case))
        return "a JVM that logs Copied Bytes has the fix";
    if (some_pause_has(one_case, PAUSE_METRIC(MERGE_HEAP_ROOTS_NS)))
        return "its phases are those of JDK 14 or later, which has the fix";
    return NULL;
}

/* Why the models could not be compared. Sets the flag, if one would help. */
static const char *what_is_missing(const struct bench_case *one_case, struct bug_verdict *verdict)
{
    if (same_text(one_case->log_format, "print-details"))
        return "JDK 7 and 8 have the bug, but no flag of theirs logs the copied bytes";
    if (!some_pause_has(one_case, PAUSE_METRIC(USED_BYTES)) ||
        !some_pause_has(one_case, PAUSE_METRIC(OBJECT_COPY_NS)) ||
        !some_pause_has(one_case, PAUSE_METRIC(EDEN_REGIONS))) {
        verdict->flag = GC_LOG_FLAGS;
        return "the log lacks the bytes or the copy times, which " GC_LOG_FLAGS " would add";
    }
    if (one_case->coarse_times)
        return "the copy times are too short for the digits that the log prints";
    if (one_case->scores.models.count == 1)
        return "that takes all the models, so leave out --model";
    if (isnan(verdict->copied_error))
        return "fewer than six pauses have both a copy time and copied bytes";
    return "some pauses lack their used or reclaimed bytes; give --region-size if the log has lost "
           "its start";
}

static const char *percent(double error)
{
    return format_text("%.0f%%", 100 * error);
}

/* The errors of the models that the JVM may have run, against that of the fix. */
static const char *say_errors(const struct bug_verdict *verdict)
{
    const char *wrapping = percent(verdict->used_error);
    const char *skipping = percent(verdict->used_guarded_error);
    const char *own = isnan(verdict->used_guarded_error) ? wrapping : skipping;
    if (!isnan(verdict->used_error) && !same_text(own, wrapping))
        own = format_text("%s on a late update of JDK 8, 11 or 13 and %s on other JDKs before 14",
                          skipping, wrapping);
    return format_text("G1 mispredicts its copy time by %s, against %s with the fix", own,
                       percent(verdict->copied_error));
}

static struct bug_verdict conclude(struct bug_verdict verdict, enum bug_effect effect,
                                   const char *evidence)
{
    static const char *const claims[] = {
        [BUG_HURTING] = ("The bug of JDK-8228609 is hurting this JVM, unless its vendor backported "
                         "the fix"),
        [BUG_NOT_HURTING] = "The bug of JDK-8228609 is not hurting this JVM",
        [BUG_NOT_IN_THIS_JVM] = "The bug of JDK-8228609 is not in this JVM",
        [BUG_CANNOT_TELL] = "Cannot tell whether the bug of JDK-8228609 is hurting this JVM",
    };
    verdict.effect = effect;
    verdict.sentence = format_text("%s: %s.", claims[effect], evidence);
    return verdict;
}

struct bug_verdict diagnose_8228609(const struct bench_case *one_case)
{
    const struct scores *scores = &one_case->scores;
    struct java_version version = parse_version(or_empty(one_case->jvm_version));
    struct bug_verdict verdict = {.used_error = NAN,
                                  .used_guarded_error = NAN,
                                  .copied_error = model_median_error(scores, copied_model.name)};
    const char *absent = why_absent(one_case, version);
    if (absent)
        return conclude(verdict, BUG_NOT_IN_THIS_JVM, absent);

    if (may_wrap(version))
        verdict.used_error = model_median_error(scores, used_model.name);
    if (may_skip(version))
        verdict.used_guarded_error = model_median_error(scores, used_guarded_model.name);
    bool has_wrapping = !isnan(verdict.used_error),
         has_skipping = !isnan(verdict.used_guarded_error);
    if (!scores->jdk_8228609) {
        const char *missing = what_is_missing(one_case, &verdict);
        return conclude(verdict, BUG_CANNOT_TELL, missing);
    }
    if (has_wrapping != may_wrap(version) || has_skipping != may_skip(version))
        return conclude(verdict, BUG_CANNOT_TELL,
                        "this result has no score for 'used-guarded', so replay it");

    int hurt = (has_wrapping && fix_predicts_better(one_case, used_model.name)) +
               (has_skipping && fix_predicts_better(one_case, used_guarded_model.name));
    if (hurt == 0 || hurt == has_wrapping + has_skipping)
        return conclude(verdict, hurt ? BUG_HURTING : BUG_NOT_HURTING, say_errors(&verdict));
    verdict.flag = one_case->jvm_version ? NULL : "-showversion";
    return conclude(verdict, BUG_CANNOT_TELL,
                    format_text("%s. %s", say_errors(&verdict),
                                verdict.flag
                                    ? "The log has no version, which -showversion would print"
                                    : format_text("It is not known whether %s is a late update",
                                                  one_case->jvm_version)));
}
