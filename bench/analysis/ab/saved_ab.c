#include "analysis/ab/saved_ab.h"

#include "analysis/ab/ab_tests.h"
#include "results/result_set.h"

static struct gate gate_for(const struct comparison *saved, const struct judgement *judgement,
                            const struct gate_changes *changes)
{
    struct gate gate = changes->gate;
    gate.metric = gate.metric ? gate.metric : judgement->metric;
    if (changes->sets_thresholds)
        return gate;
    /* The first release stored one threshold for all. */
    gate.threshold = saved->threshold;
    if (!isnan(judgement->threshold)) {
        gate.threshold = gate.count_threshold = judgement->threshold;
        gate.min_time_ns = fmax(judgement->min_time_ns, 0);
    }
    const struct pooled_judgement *pool = pool_of(saved, judgement);
    if (!changes->sets_pooled_threshold)
        gate.pooled_threshold = pool ? pool->threshold : gate.threshold;
    return gate;
}

struct comparison *judge_saved_ab(struct result *const sides[SIDES],
                                  const struct gate_changes *changes)
{
    const struct comparison *saved = sides[SIDE_BASE]->comparison;
    AUTO_INDEX struct case_index before = index_cases(&sides[SIDE_BASE]->cases, NULL);
    AUTO_INDEX struct case_index after = index_cases(&sides[SIDE_NEW]->cases, NULL);
    AUTO_RELEASE(ab_tests_release) struct ab_tests tests = {0};
    FOR_EACH (judgement, saved->judgements) {
        struct bench_case *subject = judgement->subject;
        struct ab_case measured = {
            .sides = {find_case(&before, subject), find_case(&after, subject)}};
        if (measured.sides[SIDE_BASE] && measured.sides[SIDE_NEW])
            measured.pairs = (unsigned)forks_done(measured.sides[SIDE_BASE]);
        else
            measured = (struct ab_case){{subject, subject}, .why_missing = judgement->reason};
        APPEND(tests.cases, measured);
    }

    /* Under --metric, a case that had several metrics has one. */
    AUTO_RELEASE(text_numbering_release) struct text_numbering known = {0};
    FOR_EACH (judgement, saved->judgements) {
        struct gate gate = gate_for(saved, judgement, changes);
        const char *identity =
            format_text("%s\n%s\n%s", or_empty(judgement->group), gate.metric->key,
                        case_identity(judgement->subject, NULL));
        if (text_number(&known, identity) == tests.of_cases.count)
            APPEND(tests.of_cases, {&tests.cases.items[judgement - saved->judgements.items],
                                    .group = judgement->group, .gate = gate});
    }

    struct gate overall = changes->gate;
    overall.is_strict |= saved->strict;
    overall.threshold = changes->sets_thresholds ? overall.threshold : saved->threshold;
    struct comparison *comparison = conclude_ab_tests(&tests, &overall);
    comparison->sides = saved->sides;
    FOR_EACH_VALUE (note, saved->notes)
        if (!same_text(note, SHARDS_POOLED_APART))
            APPEND(comparison->notes, note);
    if (!sides[SIDE_BASE]->complete)
        APPEND(comparison->notes, "The run was cut short, or lacks a shard.");
    return comparison;
}
