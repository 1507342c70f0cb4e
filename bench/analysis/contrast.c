#include "analysis/contrast.h"

#include "analysis/pairs/mean_ratio.h"
#include "analysis/pairs/partners.h"
#include "results/result_set.h"
#include "stats/ratio.h"

/* The cases of one run and benchmark that have one value of the parameter. */
struct slice {
    const char *value;
    struct cases cases;
};

struct slices {
    VECTOR_MEMBERS(struct slice);
};

/* How the cases of a contrast were measured. */
enum origin {
    ONE_RUN,     /* partners are in one result, and their forks took turns */
    SHARDS,      /* they are in one result, but perhaps in different shards */
    SEVERAL_RUNS /* they are in different results */
};

static void slices_release(struct slices *slices)
{
    FOR_EACH (slice, *slices)
        free(slice->cases.items);
    free(slices->items);
}

static const char *value_of(const struct bench_case *one_case, const struct parameter *parameter)
{
    return spell_value(parameter, param_value(&one_case->params, parameter));
}

static struct slices slice_cases(const struct contrast_request *request, const struct cases *cases)
{
    struct slices slices = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering keys = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        if (!is_gated(&request->gate, one_case))
            continue;
        const char *value = value_of(one_case, request->parameter);
        size_t number = text_number(&keys, format_text("%s\n%s\n%s\n%s", one_case->benchmark->name,
                                                       or_empty(one_case->experiment),
                                                       or_empty(one_case->source), value));
        if (number >= slices.count)
            APPEND(slices, {.value = value});
        APPEND(slices.items[number].cases, one_case);
    }
    return slices;
}

static bool may_pair(const struct slice *base, const struct slice *changed, enum origin origin)
{
    const struct bench_case *a = base->cases.items[0], *b = changed->cases.items[0];
    return !same_text(base->value, changed->value) && a->benchmark == b->benchmark &&
           same_or_both_null(a->experiment, b->experiment) &&
           (origin == SEVERAL_RUNS || same_or_both_null(a->source, b->source));
}

/* "tuned", "pages=small", "tuned, without=fifo". */
static const char *label_of(const struct parameter *parameter, const struct partners *partners,
                            enum side side)
{
    const char *label = value_of(partners->cases[side], parameter);
    if (!parameter->is_contested || same_text(label, "auto"))
        label = format_text("%s=%s", option_name(parameter), label);
    if (partners->options[side])
        append_text(&label, ", ", "%s", partners->options[side]);
    return label;
}

/* The one with the pair's labels and metric among the groups from `first` on, or else a new one. */
static struct contrast_group *group_for(struct contrast *contrast, size_t first,
                                        const struct partners *partners,
                                        const struct metric *metric)
{
    struct contrast_group wanted = {.metric = metric,
                                    .benchmark = partners->cases[SIDE_NEW]->benchmark,
                                    .experiment = partners->cases[SIDE_NEW]->experiment};
    for (enum side side = 0; side < SIDES; side++) {
        wanted.values[side] = value_of(partners->cases[side], contrast->parameter);
        wanted.labels[side] = label_of(contrast->parameter, partners, side);
        wanted.sources[side] = partners->cases[side]->source;
    }
    for (size_t i = first; i < contrast->groups.count; i++) {
        struct contrast_group *group = &contrast->groups.items[i];
        if (group->metric == metric &&
            same_text(group->labels[SIDE_BASE], wanted.labels[SIDE_BASE]) &&
            same_text(group->labels[SIDE_NEW], wanted.labels[SIDE_NEW]))
            return group;
    }
    APPEND(contrast->groups, wanted);
    return &contrast->groups.items[contrast->groups.count - 1];
}

static void add_pairs(struct contrast *contrast, const struct gate *gate, const struct slice *base,
                      const struct slice *changed, enum origin origin)
{
    bool took_turns = origin == ONE_RUN || (origin == SHARDS && contrast->parameter->is_contested);
    AUTO_FREE struct partner_list list =
        find_partners(contrast->parameter, &base->cases, &changed->cases);
    size_t first = contrast->groups.count;
    FOR_EACH (partners, list) {
        enum pairing pairing = took_turns ? PAIRED_FORKS : SEPARATE_RUNS;
        struct judgement pair = judge_any_heaps(gate, partners->cases, pairing, contrast->level);
        pair.subject = partners->cases[SIDE_NEW];
        struct contrast_group *group = group_for(contrast, first, partners, pair.metric);
        group->pairing = pairing;
        APPEND(group->pairs, pair);
    }
}

static void judge_mean(struct contrast_group *group, const struct gate *gate, double level)
{
    double thresholds = 0;
    FOR_EACH (pair, group->pairs)
        thresholds += threshold_for(gate, pair->cases[SIDE_BASE]);
    group->mean = mean_ratio(group->pairs.items, group->pairs.count, level);
    if (is_counted(group->pairs.items[0].subject) && isnan(group->mean.low)) /* a count repeats */
        group->mean.low = group->mean.high = group->mean.value;
    group->verdict =
        isnan(group->mean.low)
            ? VERDICT_MISSING
            : verdict_of(group->mean, thresholds / (double)group->pairs.count, group->metric);
}

static size_t count_unpaired(const struct contrast *contrast, const struct slices *slices)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering paired = {0};
    FOR_EACH (group, contrast->groups)
        FOR_EACH (pair, group->pairs)
            for (enum side side = 0; side < SIDES; side++)
                text_number(&paired, format_text("%p", (void *)pair->cases[side]));
    size_t unpaired = 0;
    FOR_EACH (slice, *slices)
        FOR_EACH_VALUE (one_case, slice->cases)
            unpaired += !same_text(slice->value, "auto") &&
                        find_text_number(&paired, format_text("%p", (void *)one_case)) == SIZE_MAX;
    return unpaired;
}

static void add_notes(struct contrast *contrast)
{
    AUTO_FREE struct texts followers = {0};
    size_t other_heaps = 0;
    FOR_EACH (group, contrast->groups) {
        FOR_EACH (pair, group->pairs) {
            if (is_counted(pair->subject))
                texts_include(&contrast->notes, LIMITS_OF_COUNTING);
            other_heaps += copied_different_heaps(pair->cases);
            struct params differing = other_differences(contrast->parameter, pair->cases);
            FOR_EACH (param, differing)
                texts_include(&followers, option_name(param->parameter));
        }
    }
    if (followers.count > 0)
        APPEND(contrast->notes,
               format_text("Along with %s, pairs differ in: %s.", option_name(contrast->parameter),
                           join_texts(&followers, ", ")));
    if (other_heaps > 0)
        APPEND(
            contrast->notes,
            format_text("The two sides copied different heaps in %zu %s, so the work differs too.",
                        other_heaps, other_heaps == 1 ? "pair" : "pairs"));
    if (contrast->unpaired > 0)
        APPEND(contrast->notes,
               format_text("Left out for want of a partner: %zu %s.", contrast->unpaired,
                           contrast->unpaired == 1 ? "case" : "cases"));
}

/* NULL if that baseline makes no pair. */
static struct contrast *contrast_against(const struct contrast_request *request,
                                         const struct slices *slices, const char *baseline,
                                         enum origin origin)
{
    struct contrast draft = {
        .parameter = request->parameter,
        .baseline = baseline,
        .threshold = request->gate.threshold,
        .level = DESCRIPTIVE_LEVEL,
        .strict = request->gate.is_strict,
    };
    FOR_EACH (base, *slices)
        if (same_text(base->value, baseline))
            FOR_EACH (changed, *slices)
                if (may_pair(base, changed, origin))
                    add_pairs(&draft, &request->gate, base, changed, origin);
    if (draft.groups.count == 0)
        return NULL;
    bool are_all_counted = true;
    FOR_EACH (group, draft.groups) {
        judge_mean(group, &request->gate, draft.level);
        FOR_EACH (pair, group->pairs)
            are_all_counted &= is_counted(pair->subject);
    }
    if (are_all_counted)
        draft.threshold = request->gate.count_threshold;
    draft.unpaired = count_unpaired(&draft, slices);
    add_notes(&draft);
    struct contrast *contrast = allocate_lasting(sizeof *contrast);
    *contrast = draft;
    return contrast;
}

/* In order of appearance, but within a run the value that cases leave out comes first. */
static struct texts baseline_candidates(const struct parameter *parameter,
                                        const struct slices *slices, enum origin origin)
{
    struct texts values = {0};
    FOR_EACH (slice, *slices)
        if (origin != SEVERAL_RUNS && !has_param(&slice->cases.items[0]->params, parameter))
            texts_include(&values, slice->value);
    FOR_EACH (slice, *slices)
        texts_include(&values, slice->value);
    return values;
}

/* The value as the cases spell it: "128M" for "128MiB", a path for its file's name. */
static const char *find_value(const struct parameter *parameter, const struct texts *values,
                              const char *typed)
{
    double number;
    if (texts_contain(values, typed))
        return typed;
    if (parse_quantity(typed, parameter->unit, &number) &&
        texts_contain(values, spell_value(parameter, number_value(number))))
        return spell_value(parameter, number_value(number));
    FOR_EACH_VALUE (value, *values)
        if (parameter->is_path && same_text(basename(value), typed))
            return value;
    return NULL;
}

static void explain_single_value(const struct parameter *parameter, const char *value,
                                 const struct cases *cases, struct evac_error *error)
{
    const char *others = NULL;
    struct params varying = varying_parameters(cases);
    FOR_EACH (param, varying)
        append_text(&others, ", ", "%s", option_name(param->parameter));
    error_format(error, "--contrast: every case has %s=%s; %s%s", option_name(parameter), value,
                 others ? "these vary: " : "no parameter varies", or_empty(others));
}

static struct contrast *make_contrast(const struct contrast_request *request,
                                      const struct cases *cases, enum origin origin,
                                      struct evac_error *error)
{
    const struct parameter *parameter = request->parameter;
    if (parameter == &instrument_parameter) {
        error_format(error, "--contrast instrument: a count cannot be set against a time");
        return NULL;
    }
    AUTO_RELEASE(slices_release) struct slices slices = slice_cases(request, cases);
    AUTO_FREE struct texts values = baseline_candidates(parameter, &slices, origin);
    if (values.count == 0) {
        error_format(error, "no case has the metric '%s'",
                     request->gate.metric ? request->gate.metric->key : "of its benchmark");
        return NULL;
    }
    if (values.count == 1) {
        explain_single_value(parameter, values.items[0], cases, error);
        return NULL;
    }
    const char *asked =
        request->baseline ? find_value(parameter, &values, request->baseline) : NULL;
    if (request->baseline && !asked) {
        error_format(error, "--baseline: no case has %s=%s; there are %s", option_name(parameter),
                     request->baseline, join_texts(&values, ", "));
        return NULL;
    }
    FOR_EACH_VALUE (value, values) {
        if (asked && !same_text(value, asked))
            continue;
        struct contrast *contrast = contrast_against(request, &slices, value, origin);
        if (contrast)
            return contrast;
    }
    error_format(error, "--contrast: no two cases differ in %s alone%s", option_name(parameter),
                 asked ? format_text(", with one at %s", asked) : "");
    return NULL;
}

struct contrast *contrast_cases(const struct contrast_request *request, const struct cases *cases,
                                bool is_sharded, struct evac_error *error)
{
    return make_contrast(request, cases, is_sharded ? SHARDS : ONE_RUN, error);
}

/* Whether some run has two values for one benchmark. */
static bool varies_within_a_run(const struct contrast_request *request, const struct cases *cases)
{
    AUTO_RELEASE(slices_release) struct slices slices = slice_cases(request, cases);
    FOR_EACH (one, slices)
        FOR_EACH (other, slices)
            if (may_pair(one, other, ONE_RUN))
                return true;
    return false;
}

static void note_circumstances(struct contrast *contrast, const struct results *results,
                               enum origin origin)
{
    FOR_EACH_VALUE (result, *results) {
        const char *differences = host_differences(results->items[0]->host, result->host);
        if (origin == SEVERAL_RUNS && differences)
            texts_include(&contrast->notes,
                          format_text("THE HOST CHANGED, so a difference may be the machine's: %s.",
                                      differences));
        if (origin == SEVERAL_RUNS && !same_build(results->items[0]->build, result->build))
            texts_include(&contrast->notes,
                          "The build changed, so a difference may be the build's.");
        if (!result->complete)
            texts_include(&contrast->notes, "A run was cut short, or lacks a shard.");
    }
}

struct contrast *contrast_results(const struct contrast_request *request,
                                  const struct results *results, struct evac_error *error)
{
    AUTO_FREE struct cases cases = gather_cases(results);
    enum origin origin = ONE_RUN;
    FOR_EACH_VALUE (result, *results)
        if (result->sweep.shards > 1)
            origin = SHARDS;
    if (results->count > 1 && !varies_within_a_run(request, &cases))
        origin = SEVERAL_RUNS;
    struct contrast *contrast = make_contrast(request, &cases, origin, error);
    if (contrast)
        note_circumstances(contrast, results, origin);
    return contrast;
}

/* Those that not every result has. */
static struct cases unmatched_cases(const struct results *results)
{
    AUTO_FREE struct cases all = gather_cases(results);
    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    AUTO_FREE size_t *copies = allocate(all.count, sizeof *copies);
    FOR_EACH_VALUE (one_case, all)
        copies[text_number(&identities, case_identity(one_case, NULL))]++;
    struct cases unmatched = {0};
    FOR_EACH_VALUE (one_case, all)
        if (copies[find_text_number(&identities, case_identity(one_case, NULL))] < results->count)
            APPEND(unmatched, one_case);
    return unmatched;
}

/* Only the first result may have the baseline, or a long trend would be set against itself. */
static bool is_sole_difference(const struct contrast *contrast, const struct result *first)
{
    FOR_EACH (group, contrast->groups)
        FOR_EACH (pair, group->pairs)
            if (!same_text(group->sources[SIDE_BASE], first->source) ||
                !differ_only_in(contrast->parameter, pair->cases))
                return false;
    return true;
}

struct contrast *contrast_sole_difference(const struct gate *gate, const struct results *results)
{
    if (results->items[0]->score) /* the workers of two scores differ as their machines do */
        return NULL;
    AUTO_FREE struct cases cases = unmatched_cases(results);
    struct params varying = varying_parameters(&cases);
    FOR_EACH (param, varying) {
        struct contrast_request request = {param->parameter, NULL, *gate};
        struct evac_error no_pair;
        if (varies_within_a_run(&request, &cases))
            continue;
        struct contrast *contrast = make_contrast(&request, &cases, SEVERAL_RUNS, &no_pair);
        if (contrast && is_sole_difference(contrast, results->items[0])) {
            contrast->is_inferred = true;
            note_circumstances(contrast, results, SEVERAL_RUNS);
            return contrast;
        }
    }
    return NULL;
}

size_t count_pairs(const struct contrast *contrast, enum verdict verdict)
{
    size_t count = 0;
    FOR_EACH (group, contrast->groups)
        FOR_EACH (pair, group->pairs)
            count += pair->verdict == verdict;
    return count;
}

enum exit_status contrast_status(const struct contrast *contrast, struct evac_error *error)
{
    size_t passed = count_pairs(contrast, VERDICT_FASTER) + count_pairs(contrast, VERDICT_SAME);
    size_t failed =
        count_pairs(contrast, VERDICT_SLOWER) + count_pairs(contrast, VERDICT_INCONCLUSIVE);
    if (passed + failed == 0) {
        error_format(error, "no pair has two forks or more on both sides, so none was judged");
        return EXIT_USAGE;
    }
    failed += count_pairs(contrast, VERDICT_MISSING) + contrast->unpaired;
    return contrast->strict && failed > 0 ? EXIT_REGRESSION : EXIT_DONE;
}
