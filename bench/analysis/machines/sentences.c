#include "analysis/machines/sentences.h"

#include "analysis/machines/matches.h"
#include "model/common_parameters.h"
#include "results/result_set.h"

#include <ctype.h>
#include <inttypes.h>

/* To three digits. */
static const char *show_number(double value)
{
    return format_text("%.*f", value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3, value);
}

static const char *show_figure(struct estimate figure, const char *unit)
{
    return format_text("%s %s (%s to %s)", show_number(figure.value), unit, show_number(figure.low),
                       show_number(figure.high));
}

static const char *show_interval(struct estimate ratio)
{
    return isnan(ratio.low) ? "no interval" : format_text("%.2f to %.2f", ratio.low, ratio.high);
}

static const char *show_ratio(struct estimate ratio)
{
    return format_text("%.2f times (%s)", ratio.value, show_interval(ratio));
}

static const struct score_figures *figures_of(const struct result *result)
{
    const struct score_figures *figures = result->score ? result->score->figures : NULL;
    bool has_both = figures && figures->one_core.value > 0 && figures->whole_machine.value > 0;
    return result->complete && has_both ? figures : NULL;
}

/* `name` is NULL where there is only one result. */
static void add_caveats(const struct result *result, const char *name, struct findings *findings)
{
    static const char *const keys[] = {"restricted", "noisy", "small-set", "no-huge-pages",
                                       "unpinned"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *text = or_empty(warning_text(result, keys[i]));
        if (*text && name)
            ADD_FINDING(findings, "%s: %s.", name, text);
        else if (*text)
            ADD_FINDING(findings, "%c%s.", toupper((unsigned char)*text), text + 1);
    }
}

void add_machine_score_findings(const struct result *result, struct findings *findings)
{
    const struct machine_score *score = result->score;
    const struct score_figures *figures = figures_of(result);
    if (score && !figures)
        ADD_FINDING(findings, "There is no score: the run was cut short.");
    if (!score || !figures)
        return;
    ADD_FINDING(findings, "%s: %s on one core, and %s on %s %" PRIu64 " CPU%s.",
                score->restricted ? "Restricted score" : "Score",
                show_figure(figures->one_core, SCORE_UNIT),
                show_figure(figures->whole_machine, SCORE_UNIT),
                score->restricted ? "its" : "the whole machine's", score->workers,
                score->workers == 1 ? "" : "s");
    add_caveats(result, NULL, findings);
    ADD_FINDING(findings, "A load from memory takes %s and an atomic %s; a bare copy reaches %s.",
                show_figure(figures->load_latency_ns, "ns"), show_figure(figures->atomic_ns, "ns"),
                show_figure(figures->bandwidth_gb_per_second, "GB/s"));
    ADD_FINDING(findings,
                "The score (version %" PRIu64 ") is the live data that g1 evacuates in a second of "
                "real programs' pauses. Higher is better. A repeat should fall within the "
                "intervals.",
                score->version);
}

/* The runs are independent, so their margins add as squares. */
static struct estimate ratio_of_figures(struct estimate over, struct estimate under)
{
    double ratio = over.value / under.value;
    double margin = exp(hypot(log(over.high / over.value), log(under.high / under.value)));
    return (struct estimate){ratio, ratio / margin, ratio * margin, over.coverage};
}

static bool excludes_one(struct estimate ratio)
{
    return ratio.low > 1 || ratio.high < 1;
}

/* One of the ratios may be missing. */
static const char *describe_speeds(const char *other, const char *reference, struct estimate core,
                                   struct estimate machine)
{
    if (isnan(core.value) || isnan(machine.value)) {
        bool has_core = !isnan(core.value);
        struct estimate ratio = has_core ? core : machine;
        return format_text("%s is %.2f times %s per %s (%s)%s. They share no case on %s.", other,
                           ratio.value, reference, has_core ? "core" : "machine",
                           show_interval(ratio),
                           excludes_one(ratio) ? "" : ": cannot tell which is faster",
                           has_core ? "all their CPUs" : "one core");
    }
    const char *text = format_text(
        "%s is %.2f times %s per core and %.2f times per machine (%s, and %s).", other, core.value,
        reference, machine.value, show_interval(core), show_interval(machine));
    const char *unclear = excludes_one(core) ? NULL : "per core";
    if (!excludes_one(machine))
        append_text(&unclear, " or ", "per machine");
    if (unclear)
        append_text(&text, " ", "Cannot tell which is faster %s.", unclear);
    return text;
}

static void compare_scores(const struct result *other, const struct result *reference,
                           struct findings *findings)
{
    const struct score_figures *b = figures_of(other), *a = figures_of(reference);
    ADD_FINDING(findings, "%s",
                describe_speeds(other->source, reference->source,
                                ratio_of_figures(b->one_core, a->one_core),
                                ratio_of_figures(b->whole_machine, a->whole_machine)));
    ADD_FINDING(
        findings, "Against %s, %s has %s the latency, %s the bandwidth and %s the atomic cost.",
        reference->source, other->source,
        show_ratio(ratio_of_figures(b->load_latency_ns, a->load_latency_ns)),
        show_ratio(ratio_of_figures(b->bandwidth_gb_per_second, a->bandwidth_gb_per_second)),
        show_ratio(ratio_of_figures(b->atomic_ns, a->atomic_ns)));
    if (!same_or_both_null(other->build->version, reference->build->version) ||
        !same_or_both_null(other->build->commit, reference->build->commit))
        ADD_FINDING(findings, "%s and %s ran different versions of evacbench, whose g1 may differ.",
                    reference->source, other->source);
}

static const struct result *first_of_version(const struct results *scores,
                                             const struct result *like)
{
    FOR_EACH_VALUE (result, *scores)
        if (!score_versions_differ(result->score, like->score))
            return result;
    return like;
}

static void add_score_comparisons(const struct results *results, struct findings *findings)
{
    AUTO_FREE struct results scores = {0};
    FOR_EACH_VALUE (result, *results)
        if (figures_of(result))
            APPEND(scores, result);
    FOR_EACH_VALUE (result, scores) {
        const struct result *first = scores.items[0];
        const struct result *reference = first_of_version(&scores, result);
        if (reference != result)
            compare_scores(result, reference, findings);
        else if (result != first)
            ADD_FINDING(findings,
                        "%s is not compared with %s: their scores have versions %" PRIu64
                        " and %" PRIu64 ".",
                        result->source, first->source, result->score->version,
                        first->score->version);
    }
    FOR_EACH_VALUE (result, *results) {
        if (figures_of(result))
            add_caveats(result, result->source, findings);
        else if (result->score)
            ADD_FINDING(findings, "%s has no score: its run was cut short.", result->source);
    }
}

/* The cases of a run share its host's drift, so their margins are averaged and not pooled. */
static struct estimate mean_speed(const struct matches *matches, const char *other,
                                  const char *reference, enum machine_part part)
{
    double count = 0, value = 0, low = 0, high = 0;
    FOR_EACH (match, *matches) {
        if (!is_known_benchmark(match->subject.benchmark) ||
            !compares_hosts(match->subject.benchmark))
            continue;
        struct estimate ratio =
            ratio_across_results(case_filling(match, other, part),
                                 case_filling(match, reference, part), &gb_per_second_metric);
        if (isnan(ratio.value))
            continue;
        count++;
        value += log(ratio.value);
        low += log(ratio.low);
        high += log(ratio.high);
    }
    if (count == 0)
        return NO_ESTIMATE;
    return (struct estimate){exp(value / count), exp(low / count), exp(high / count), NAN};
}

static bool are_different_machines(const struct host *a, const struct host *b)
{
    return !same_hardware(a, b) || usable_cpus_of(a) != usable_cpus_of(b);
}

static void add_run_comparisons(const struct results *results, struct findings *findings)
{
    AUTO_FREE struct cases cases = gather_cases(results);
    AUTO_MATCHES struct matches matches = match_cases(&cases, PARAMETERS(&workers_parameter));
    const struct result *first = NULL;
    FOR_EACH_VALUE (result, *results) {
        if (!result->host || result->score)
            continue;
        first = first ? first : result;
        if (result == first || !are_different_machines(first->host, result->host))
            continue;
        struct estimate core = mean_speed(&matches, result->source, first->source, PART_CORE);
        struct estimate all = mean_speed(&matches, result->source, first->source, PART_WHOLE);
        if (!isnan(core.value) || !isnan(all.value))
            ADD_FINDING(findings, "%s This is copying speed, over the cases that both ran.",
                        describe_speeds(result->source, first->source, core, all));
    }
}

void add_machine_comparisons(const struct results *results, struct findings *findings)
{
    if (results->count < 2)
        return;
    add_score_comparisons(results, findings);
    add_run_comparisons(results, findings);
}
