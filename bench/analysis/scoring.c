#include "analysis/scoring.h"

#include "model/summary.h"
#include "policy/cost_model.h"
#include "stats/distributions.h"
#include "trial/policy_run.h"

/* The first pauses of a fork train the models, but are not scored. */
enum { TRAINING_PAUSES = 5 };

/* A model wins only if its median error is this much lower, and a sign test on pauses agrees. */
#define TIE_MARGIN 0.05
#define SIGN_TEST_LEVEL 0.05

/* Families of metrics, with a member for each model. */
#define WITH_MARGIN "predicted_ns"
#define WITHOUT_MARGIN "predicted_without_margin_ns"

#define TIE "tie"

const struct metric *prediction_metric(const char *model)
{
    return member_metric(WITH_MARGIN, model);
}

double prediction_error(const struct sample *sample, const struct metric *prediction)
{
    if (sample->scored != ANSWER_YES)
        return NAN;
    return sample_value(sample, prediction) / sample_copy_ns(sample) - 1;
}

/* A cost model as it goes through a case's pauses. */
struct predictor {
    const struct cost_model *model;
    const struct metric *with_margin;
    const struct metric *without_margin;
    void *state;
    enum metric_id missing; /* an input that some pause lacks, or METRIC_COUNT */
};

struct predictors {
    VECTOR_MEMBERS(struct predictor);
};

/* `seen` counts the earlier pauses of this fork that showed a cost. */
static void predict_and_learn(struct predictor *predictor, struct sample *sample,
                              const struct pause_record *record, size_t seen, double sigma)
{
    const struct cost_model *model = predictor->model;
    void *state = predictor->state;
    if (seen == 0)
        memset(state, 0, model->state_bytes);
    enum metric_id missing = cost_model_missing_input(model, record);
    if (missing != METRIC_COUNT) {
        predictor->missing = missing;
        return;
    }
    struct copy_work work = record_copy_work(record);
    if (seen > 0) {
        sample_set(sample, predictor->with_margin, round(model->predict_ns(state, work, sigma)));
        sample_set(sample, predictor->without_margin, round(model->predict_ns(state, work, 0)));
    }
    model->learn(state, work, record);
}

/* A rotated log can start in the middle of a pause, after the lines that give its used bytes. */
static bool starts_in_mid_pause(const struct samples *samples)
{
    return samples->count > 1 &&
           !(sample_value(&samples->items[0], PAUSE_METRIC(USED_BYTES)) > 0) &&
           sample_value(&samples->items[1], PAUSE_METRIC(USED_BYTES)) > 0;
}

/* A stored case has predictions already, perhaps by other models than are scored now. */
static void drop_predictions(struct measurements *measurements)
{
    size_t kept = 0;
    FOR_EACH (measurement, *measurements) {
        const char *key = measurement->metric->key;
        if (!starts_with(key, WITH_MARGIN ".") && !starts_with(key, WITHOUT_MARGIN "."))
            measurements->items[kept++] = *measurement;
    }
    measurements->count = kept;
}

static void run_predictors(const struct predictors *predictors, const struct samples *samples,
                           double sigma)
{
    size_t seen = 0;
    FOR_EACH (sample, *samples) {
        bool is_first = sample == samples->items;
        if (!is_first && sample->fork != sample[-1].fork)
            seen = 0;
        drop_predictions(&sample->measurements);
        struct pause_record record = sample_record(sample);
        bool shows_cost = record_shows_cost(&record) && !(is_first && starts_in_mid_pause(samples));
        sample->scored = answer_of(shows_cost && seen >= TRAINING_PAUSES);
        if (!shows_cost)
            continue;
        FOR_EACH (predictor, *predictors)
            predict_and_learn(predictor, sample, &record, seen, sigma);
        seen++;
    }
}

static struct prediction_errors errors_of(const struct samples *samples,
                                          const struct metric *prediction)
{
    AUTO_FREE struct numbers errors = {0};
    AUTO_FREE struct numbers magnitudes = {0};
    double too_low = 0;
    FOR_EACH (sample, *samples) {
        if (sample->scored != ANSWER_YES)
            continue;
        double error = prediction_error(sample, prediction);
        APPEND(errors, error);
        APPEND(magnitudes, fabs(error));
        too_low += error < 0;
    }
    return (struct prediction_errors){
        .median_error = quantile(&magnitudes, 0.5),
        .p95_error = quantile(&magnitudes, 0.95),
        .underpredicted = errors.count > 0 ? too_low / (double)errors.count : NAN,
        .p25_signed_error = quantile(&errors, 0.25),
        .median_signed_error = quantile(&errors, 0.5),
        .p75_signed_error = quantile(&errors, 0.75),
        .scored_pauses = errors.count,
    };
}

static struct model_score score_of(const struct predictor *predictor, struct samples samples)
{
    struct model_score score = {.model = predictor->model->name};
    if (predictor->missing != METRIC_COUNT) {
        score.reason = format_text("some pauses lack %s", pause_metrics[predictor->missing].key);
        samples.count = 0; /* all models are scored on the same pauses, or not at all */
    }
    score.with_margin = errors_of(&samples, predictor->with_margin);
    score.without_margin = errors_of(&samples, predictor->without_margin);
    if (!score.reason && score.with_margin.scored_pauses == 0)
        score.reason = "fewer than six pauses have both a copy time and copied bytes";
    return score;
}

double model_median_error(const struct scores *scores, const char *model)
{
    FOR_EACH (score, scores->models)
        if (same_text(score->model, model))
            return score->with_margin.median_error;
    return NAN;
}

bool clearly_beats(const struct bench_case *one_case, const char *model, const char *rival,
                   double level)
{
    const struct metric *ours = prediction_metric(model), *theirs = prediction_metric(rival);
    size_t wins = 0, losses = 0;
    FOR_EACH (sample, one_case->samples) {
        double lead = fabs(prediction_error(sample, theirs)) - fabs(prediction_error(sample, ours));
        wins += lead > 0;
        losses += lead < 0;
    }
    const struct scores *scores = &one_case->scores;
    return model_median_error(scores, rival) - model_median_error(scores, model) >= TIE_MARGIN &&
           2 * binomial_tail(losses, wins + losses) < level;
}

bool fix_predicts_better(const struct bench_case *one_case, const char *model)
{
    return clearly_beats(one_case, copied_model.name, model, SIGN_TEST_LEVEL);
}

/* The better of the two models that JDK-8228609 changed between, or NULL. */
static const char *verdict_on_8228609(const struct bench_case *one_case)
{
    const char *used = used_model.name, *copied = copied_model.name;
    if (isnan(model_median_error(&one_case->scores, used) +
              model_median_error(&one_case->scores, copied)))
        return NULL;
    if (fix_predicts_better(one_case, used))
        return copied;
    return clearly_beats(one_case, used, copied, SIGN_TEST_LEVEL) ? used : TIE;
}

static void rank_models(struct bench_case *one_case)
{
    struct scores *scores = &one_case->scores;
    AUTO_FREE struct texts scored = {0};
    FOR_EACH (score, scores->models)
        if (!isnan(score->with_margin.median_error))
            APPEND(scored, score->model);
    if (scored.count < 2 || one_case->coarse_times)
        return;
    const char *best = scored.items[0];
    FOR_EACH_VALUE (model, scored)
        if (model_median_error(scores, model) < model_median_error(scores, best))
            best = model;

    APPEND(scores->leading_models, best);
    FOR_EACH_VALUE (model, scored)
        if (model != best && !clearly_beats(one_case, best, model, SIGN_TEST_LEVEL))
            APPEND(scores->leading_models, model);
    scores->best_model = scores->leading_models.count == scored.count ? TIE : best;
    scores->jdk_8228609 = verdict_on_8228609(one_case);
}

void score_case(struct bench_case *one_case, const char *only)
{
    AUTO_FREE struct predictors predictors = {0};
    const struct cost_model *model;
    for (size_t i = 0; (model = cost_model_at(i)); i++)
        if (!only || same_text(only, model->name))
            APPEND(predictors, {model, prediction_metric(model->name),
                                member_metric(WITHOUT_MARGIN, model->name),
                                allocate(1, model->state_bytes), METRIC_COUNT});
    double sigma = param_number(&one_case->params, &confidence_parameter) / 100;
    run_predictors(&predictors, &one_case->samples, sigma);

    free(one_case->scores.models.items);
    free(one_case->scores.leading_models.items);
    one_case->scores = (struct scores){0};
    FOR_EACH (predictor, predictors) {
        APPEND(one_case->scores.models, score_of(predictor, one_case->samples));
        free(predictor->state);
    }
    rank_models(one_case);
}

void score_cases(const struct cases *cases)
{
    FOR_EACH_VALUE (one_case, *cases)
        score_case(one_case, param_text(&one_case->params, &model_parameter));
}

bool jvm_has_8228609_fix(const struct bench_case *one_case)
{
    const struct metric *copied = PAUSE_METRIC(COPIED_BYTES);
    return !texts_contain(&one_case->estimated, copied->key) &&
           !isnan(case_median(one_case, copied));
}

const char *describe_leaders(const struct bench_case *one_case)
{
    const struct scores *scores = &one_case->scores;
    if (same_text(scores->best_model, TIE))
        return "a tie";
    return scores->leading_models.count > 0 ? join_texts(&scores->leading_models, ", ") : NULL;
}

void add_score_findings(const struct cases *cases, struct texts *findings)
{
    int ties = 0, mended = 0, worsened = 0, unchanged = 0;
    FOR_EACH_VALUE (one_case, *cases) {
        ties += same_text(one_case->scores.best_model, TIE);
        mended += same_text(one_case->scores.jdk_8228609, copied_model.name);
        worsened += same_text(one_case->scores.jdk_8228609, used_model.name);
        unchanged += same_text(one_case->scores.jdk_8228609, TIE);
    }
    APPEND(*findings,
           format_text("Errors are medians of |predicted - actual| / actual copy time, with the "
                       "safety margin. The best are within %.0f points of the least error, or not "
                       "told apart from it by a sign test.",
                       100 * TIE_MARGIN));
    if (ties > 0)
        APPEND(*findings, format_text("The models tie in %d of %zu cases.", ties, cases->count));
    if (mended + worsened + unchanged > 0)
        APPEND(*findings, format_text("JDK-8228609: 'copied' predicts better than 'used' in %d "
                                      "cases, worse in %d, and as well in %d.",
                                      mended, worsened, unchanged));
}

const struct column series_columns[] = {
    {PAUSE_METRIC(PAUSE_NS), "pause"},
    {PAUSE_METRIC(COPIED_BYTES), "copied"},
    {PAUSE_METRIC(EAGER_RECLAIMED_BYTES), "reclaimed"},
    {&waste_fraction_metric, "waste"},
    {PAUSE_METRIC(OBJECT_COPY_NS), NULL},
    {PAUSE_METRIC(EDEN_REGIONS), NULL},
    {0},
};
