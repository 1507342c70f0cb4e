#include "analysis/counted/count_findings.h"

#include "analysis/findings/questions.h"
#include "analysis/findings/wording.h"
#include "analysis/gate.h"
#include "model/common_parameters.h"
#include "model/summary.h"
#include "trial/engine_parameters.h"

/* "24.1 on tree", or "from 24.1 on tree to 80.2 on list". */
static const char *say_range(const struct cases *cases, const struct metric *metric)
{
    if (cases->count == 0)
        return "";
    const struct bench_case *least = cases->items[0], *most = least;
    FOR_EACH_VALUE (one_case, *cases) {
        if (case_median(one_case, metric) < case_median(least, metric))
            least = one_case;
        if (case_median(one_case, metric) > case_median(most, metric))
            most = one_case;
    }
    const char *low = show_quantity(case_median(least, metric), metric_unit(metric));
    if (least == most)
        return low;
    struct params naming = telling_parameters(cases);
    return format_text("from %s on %s to %s on %s", low, say_case(least, &naming),
                       show_quantity(case_median(most, metric), metric_unit(metric)),
                       say_case(most, &naming));
}

/* For the cases of one benchmark. */
static const char *say_range_by_engine(const struct cases *cases, const struct metric *metric)
{
    AUTO_FREE struct texts engines = {0};
    FOR_EACH_VALUE (one_case, *cases)
        texts_include(&engines, or_empty(engine_name_of(one_case)));
    const char *text = NULL;
    FOR_EACH_VALUE (engine, engines) {
        AUTO_FREE struct cases own = {0};
        FOR_EACH_VALUE (one_case, *cases)
            if (same_text(or_empty(engine_name_of(one_case)), engine))
                APPEND(own, one_case);
        append_text(&text, "; ", "%s%s%s", engine, *engine ? " " : "", say_range(&own, metric));
    }
    return text;
}

static bool all_copy_objects(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (!isfinite(case_median(one_case, &instructions_per_object_metric)))
            return false;
    return true;
}

void find_in_counts(const struct cases *cases, struct findings *findings)
{
    AUTO_FREE struct cases counted = counted_cases(cases);
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases own = main_cases(&counted, benchmark_at(i));
        if (own.count == 0)
            continue;
        bool is_per_object = all_copy_objects(&own);
        ADD_FINDING(findings, "Instructions%s in %s: %s.", is_per_object ? " per object" : "",
                    benchmark_at(i)->name,
                    say_range_by_engine(&own, is_per_object ? &instructions_per_object_metric
                                                            : &instructions_metric));
    }
    if (counted.count > 0)
        ADD_FINDING(findings, LIMITS_OF_COUNTING);
}

void add_limits_of_counting(const struct comparison *comparison, struct findings *findings)
{
    FOR_EACH (judgement, comparison->judgements) {
        if (is_counted(judgement->subject)) {
            ADD_FINDING(findings, LIMITS_OF_COUNTING);
            return;
        }
    }
}
