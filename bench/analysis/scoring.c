#include "analysis/scoring.h"

#include "base/vector.h"
#include "model/samples.h"
#include "model/summary.h"
#include "policy/cost_model.h"

#include <stdlib.h>
#include <string.h>

/* A model wins only if its median error is this much lower, and a sign test on pauses agrees. */
#define TIE_MARGIN 0.05
#define SIGN_TEST_LEVEL 0.05

static void predict(const struct cost_model *model, const void *state,
                    const struct pause_record *record, double sigma, json_t *sample)
{
    set_number(object_member(sample, "predicted_ns"), model->name,
               round(model->predict_ns(state, record_copy_work(record), sigma)));
    set_number(object_member(sample, "predicted_without_margin_ns"), model->name,
               round(model->predict_ns(state, record_copy_work(record), 0)));
}

/* A model as it goes through a case. */
struct contender {
    const struct cost_model *model;
    void *state;
    enum metric_id missing; /* an input that some pause lacks, or METRIC_COUNT */
};

/* A rotation has taken the first pause's PLAB lines, and left its later ones. */
static bool starts_in_mid_pause(const json_t *samples)
{
    return get_count(json_array_get(samples, 0), "used_bytes") == 0 &&
           get_count(json_array_get(samples, 1), "used_bytes") > 0;
}

static void run_models(struct contender *contenders, size_t count, json_t *samples, double sigma)
{
    uint64_t fork = 0;
    size_t seen = 0, i;
    json_t *sample;
    json_array_foreach (samples, i, sample) {
        if (get_count(sample, "fork") != fork) {
            fork = get_count(sample, "fork");
            seen = 0;
        }
        struct pause_record record;
        /* The cheap tests first. */
        bool counts =
            get_count(sample, "copied_bytes") > 0 && !(i == 0 && starts_in_mid_pause(samples));
        if (counts) {
            sample_to_record(sample, &record);
            counts = record_shows_cost(&record);
        }
        json_object_set(sample, "scored", json_boolean(counts && seen >= TRAINING_PAUSES));
        for (struct contender *one = contenders; counts && one < contenders + count; one++) {
            if (seen == 0)
                memset(one->state, 0, one->model->state_bytes);
            if (cost_model_missing_input(one->model, &record) != METRIC_COUNT) {
                one->missing = cost_model_missing_input(one->model, &record);
                continue;
            }
            if (seen > 0)
                predict(one->model, one->state, &record, sigma, sample);
            one->model->learn(one->state, record_copy_work(&record), &record);
        }
        seen += counts;
    }
}

/* (predicted - actual) / actual, for each scored pause. Free it. */
static double *signed_errors(const json_t *samples, const char *predictions, const char *model,
                             size_t *count)
{
    double *errors = allocate(json_array_size(samples), sizeof *errors);
    size_t i;
    json_t *sample;
    *count = 0;
    json_array_foreach (samples, i, sample) {
        if (get_flag(sample, "scored"))
            errors[(*count)++] =
                get_number(json_object_get(sample, predictions), model) / sample_copy_ns(sample) -
                1;
    }
    return errors;
}

static void set_score(json_t *score, const json_t *samples, const char *predictions,
                      const char *model, bool can_score)
{
    size_t count, under = 0;
    double *errors = signed_errors(can_score ? samples : NULL, predictions, model, &count);
    double signed_quartiles[] = {quantile(errors, count, 0.25), quantile(errors, count, 0.5),
                                 quantile(errors, count, 0.75)};
    for (size_t i = 0; i < count; i++) {
        under += errors[i] < 0;
        errors[i] = fabs(errors[i]);
    }
    set_number(score, "median_error", quantile(errors, count, 0.5));
    set_number(score, "p95_error", quantile(errors, count, 0.95));
    set_number(score, "underpredicted", count ? (double)under / (double)count : NAN);
    set_number(score, "p25_signed_error", signed_quartiles[0]);
    set_number(score, "median_signed_error", signed_quartiles[1]);
    set_number(score, "p75_signed_error", signed_quartiles[2]);
    set_count(score, "scored_pauses", count);
    free(errors);
}

static void score_model(const struct cost_model *model, enum metric_id missing, json_t *one_case)
{
    json_t *samples = samples_of(one_case);
    json_t *score = object_member(object_member(one_case, "scores"), model->name);

    set_score(score, samples, "predicted_ns", model->name, missing == METRIC_COUNT);
    set_score(object_member(score, "without_margin"), samples, "predicted_without_margin_ns",
              model->name, missing == METRIC_COUNT);
    if (missing != METRIC_COUNT)
        json_object_set_new(score, "reason",
                            json_sprintf("some pauses lack %s", metric_infos[missing].key));
    else if (get_count(score, "scored_pauses") == 0)
        set_text(score, "reason", "fewer than six pauses have both a copy time and copied bytes");
}

static double median_error(const json_t *one_case, const char *model)
{
    return get_number(json_object_get(json_object_get(one_case, "scores"), model), "median_error");
}

static bool clearly_beats(const json_t *one_case, const char *model, const char *rival)
{
    size_t count, wins = 0, losses = 0;
    double *ours = signed_errors(samples_of(one_case), "predicted_ns", model, &count);
    double *theirs = signed_errors(samples_of(one_case), "predicted_ns", rival, &count);
    for (size_t i = 0; i < count; i++) {
        wins += fabs(ours[i]) < fabs(theirs[i]);
        losses += fabs(ours[i]) > fabs(theirs[i]);
    }
    free(ours);
    free(theirs);
    return median_error(one_case, rival) - median_error(one_case, model) >= TIE_MARGIN &&
           2 * binomial_tail(losses, wins + losses) < SIGN_TEST_LEVEL;
}

/* The model with the least error, and those it does not clearly beat. NULL without a contest. */
static json_t *leading_models(const json_t *one_case, size_t *contenders)
{
    const char *best = NULL, *name;
    json_t *scores = json_object_get(one_case, "scores"), *score;
    *contenders = 0;
    json_object_foreach (scores, name, score) {
        if (isnan(median_error(one_case, name)))
            continue;
        ++*contenders;
        if (!best || median_error(one_case, name) < median_error(one_case, best))
            best = name;
    }
    if (*contenders < 2 || get_flag(one_case, "coarse_times"))
        return NULL;
    json_t *leaders = json_pack("[s]", best);
    json_object_foreach (scores, name, score)
        if (name != best && !isnan(median_error(one_case, name)) &&
            !clearly_beats(one_case, best, name))
            json_array_append_new(leaders, json_string(name));
    return leaders;
}

static void set_verdicts(json_t *one_case)
{
    size_t contenders;
    json_t *leaders = leading_models(one_case, &contenders);
    bool is_tie = json_array_size(leaders) == contenders;
    set_text(one_case, "best_model",
             !leaders ? NULL
             : is_tie ? "tie"
                      : json_string_value(json_array_get(leaders, 0)));
    json_object_set_new(one_case, "leading_models", leaders ? leaders : json_null());

    bool has_both =
        leaders && !isnan(median_error(one_case, "used") + median_error(one_case, "copied"));
    set_text(one_case, "jdk_8228609",
             !has_both                                   ? NULL
             : clearly_beats(one_case, "copied", "used") ? "copied"
             : clearly_beats(one_case, "used", "copied") ? "used"
                                                         : "tie");
}

void score_case(json_t *one_case, const char *only)
{
    double sigma = get_number(params_of(one_case), "confidence") / 100;
    size_t i;
    json_t *sample;
    json_object_del(one_case, "scores");
    json_array_foreach (samples_of(one_case), i, sample) {
        json_object_del(sample, "predicted_ns");
        json_object_del(sample, "predicted_without_margin_ns");
    }
    VECTOR_OF(struct contender) contenders = {0};
    for (i = 0; cost_model_at(i); i++) {
        const struct cost_model *model = cost_model_at(i);
        if (!only || same_text(only, model->name))
            APPEND(contenders,
                   ((struct contender){model, allocate(1, model->state_bytes), METRIC_COUNT}));
    }
    run_models(contenders.items, contenders.count, samples_of(one_case), sigma);
    for (i = 0; i < contenders.count; i++) {
        score_model(contenders.items[i].model, contenders.items[i].missing, one_case);
        free(contenders.items[i].state);
    }
    free(contenders.items);
    set_verdicts(one_case);
}

void score_cases(json_t *cases)
{
    for (size_t i = 0; i < json_array_size(cases); i++)
        score_case(json_array_get(cases, i),
                   get_text(params_of(json_array_get(cases, i)), "model"));
}

bool jvm_has_8228609_fix(const json_t *one_case)
{
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(one_case, "estimated"), i, name)
        if (same_text(json_string_value(name), "copied_bytes"))
            return false;
    return !isnan(case_estimate(one_case, "copied_bytes").median);
}

char *describe_leaders(const json_t *one_case)
{
    char *text = NULL;
    size_t i;
    json_t *name;
    if (same_text(get_text(one_case, "best_model"), "tie"))
        return format_text("a tie");
    json_array_foreach (json_object_get(one_case, "leading_models"), i, name)
        append_text(&text, ", ", "%s", or_empty(json_string_value(name)));
    return text;
}

void add_score_cells(const json_t *one_case, json_t *row)
{
    const char *name;
    json_t *score;
    json_object_foreach (json_object_get(one_case, "scores"), name, score) {
        char *heading = format_text("%s error", name);
        set_text(row, heading,
                 show_quantity(get_number(score, "median_error"), UNIT_FRACTION).text);
        free(heading);
    }
    char *leaders = describe_leaders(one_case);
    set_text(row, "best", leaders ? leaders : "-");
    free(leaders);
}

static int count_cases(const json_t *cases, const char *key, const char *verdict)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++)
        count += same_text(get_text(json_array_get(cases, i), key), verdict);
    return count;
}

void add_score_findings(const json_t *cases, json_t *findings)
{
    int ties = count_cases(cases, "best_model", "tie"),
        mended = count_cases(cases, "jdk_8228609", "copied");
    int worsened = count_cases(cases, "jdk_8228609", "used"),
        unchanged = count_cases(cases, "jdk_8228609", "tie");
    json_array_append_new(
        findings,
        json_sprintf(
            "Errors are medians of |predicted - actual| / actual copy time, with the safety "
            "margin. The best are "
            "within %.0f points of the least error, or not told apart from it by a sign test.",
            100 * TIE_MARGIN));
    if (ties > 0)
        json_array_append_new(findings, json_sprintf("The models tie in %d of %zu cases.", ties,
                                                     json_array_size(cases)));
    if (mended + worsened + unchanged > 0)
        json_array_append_new(findings,
                              json_sprintf("JDK-8228609: 'copied' predicts better than 'used' in "
                                           "%d cases, worse in %d, and as well in %d.",
                                           mended, worsened, unchanged));
}

const struct bench_metric series_metrics[] = {
    {"pause_ns", UNIT_NS, "pause", NULL, NULL},
    {"copied_bytes", UNIT_BYTES, "copied", NULL, NULL},
    {"eager_reclaimed_bytes", UNIT_BYTES, "reclaimed", NULL, NULL},
    {"waste_fraction", UNIT_FRACTION, "waste", "used bytes that hold no copy",
     sample_waste_fraction},
    {"object_copy_ns", UNIT_NS, NULL, NULL, NULL},
    {"eden_regions", UNIT_COUNT, NULL, NULL, NULL},
    {0},
};
