#include "analysis/comparison.h"

#include "host/records.h"
#include "model/summary.h"
#include "results/result_file.h"

#include <stdlib.h>

/* Under --metric, cases that have no such thing are none of the gate's business. */
static json_t *gated_cases(const struct gate *gate, const json_t *result)
{
    json_t *index = index_cases(cases_in(result), NULL), *one_case;
    const char *identity;
    void *next;
    json_object_foreach_safe (index, next, identity, one_case)
        if (gate->metric && isnan(case_estimate(one_case, gate->metric).median))
            json_object_del(index, identity);
    return index;
}

static void note_circumstances(json_t *notes, const json_t *base, const json_t *changed)
{
    char *differences =
        host_differences(json_object_get(base, "host"), json_object_get(changed, "host"));
    if (differences)
        json_array_append_new(notes, json_sprintf("THE HOST CHANGED, so a difference may be the "
                                                  "machine's and not the build's: %s.",
                                                  differences));
    free(differences);
    if (json_is_false(json_object_get(base, "complete")) ||
        json_is_false(json_object_get(changed, "complete")))
        json_array_append_new(notes, json_string("A run was cut short, or lacks a shard."));
}

struct comparison compare_results(const struct gate *gate, const json_t *base,
                                  const json_t *changed)
{
    json_t *before = gated_cases(gate, base), *after = gated_cases(gate, changed), *one_case;
    json_t *all = json_copy(before);
    json_object_update_missing(all, after);
    size_t common = json_object_size(before) + json_object_size(after) - json_object_size(all);

    struct comparison comparison = {
        .gate = *gate,
        .judgements = allocate(json_object_size(all), sizeof(struct judgement)),
        .notes = json_array(),
    };
    comparison.gate.allows_for_drift = true;
    const char *identity;
    json_object_foreach (all, identity, one_case)
        comparison.judgements[comparison.count++] = judge(
            &comparison.gate, json_object_get(before, identity), json_object_get(after, identity),
            false, GATE_LEVEL / (double)max_size(common, 1));
    note_circumstances(comparison.notes, base, changed);
    json_decref(all);
    json_decref(before);
    json_decref(after);
    return comparison;
}

void comparison_release(struct comparison *comparison)
{
    free(comparison->judgements);
    json_decref(comparison->cases);
    json_decref(comparison->notes);
}

size_t count_verdicts(const struct comparison *comparison, enum verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++)
        count += comparison->judgements[i].verdict == verdict;
    return count;
}

enum exit_status gate_status(const struct comparison *comparison, struct evac_error *error)
{
    size_t missing = count_verdicts(comparison, VERDICT_MISSING);
    if (missing == comparison->count) {
        if (comparison->gate.metric)
            error_format(error, "no case with equal parameters has the metric '%s' on both sides",
                         comparison->gate.metric);
        else
            error_format(
                error,
                "no case is on both sides with equal parameters, the same heap and two forks "
                "or more, so nothing was compared");
        return EXIT_USAGE;
    }
    bool is_open = missing + count_verdicts(comparison, VERDICT_INCONCLUSIVE) > 0;
    return count_verdicts(comparison, VERDICT_SLOWER) > 0 || (comparison->gate.is_strict && is_open)
               ? EXIT_REGRESSION
               : EXIT_DONE;
}
