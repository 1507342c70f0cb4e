#include "support/testing.h"

#include "analysis/pause_series.h"
#include "analysis/scoring.h"
#include "benchmarks/benchmarks.h"
#include "platform/random.h"
#include "policy/cost_model.h"
#include "policy/sequence.h"
#include "trial/policy_run.h"

static void the_predictor_matches_g1(void **state)
{
    static const double samples[] = {10, 20, 10, 20, 10};
    static const double means[] = {10, 13, 12.1, 14.47, 13.129};
    static const double predictions[] = {20, 22.75, 18.15, 18.0875, 15.4474};
    static const double constant_predictions[] = {2, 1.75, 1.5, 1.25, 1};
    struct sequence sequence = {0}, constant = {0};
    assert_near(sequence_predict(&sequence, 0.5), 0, 0);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        sequence_add(&sequence, samples[i]);
        sequence_add(&constant, 1);
        assert_near(sequence.mean, means[i], 1e-9);
        assert_near(sequence_predict(&sequence, 0.5), predictions[i], 5e-5);
        assert_near(sequence_predict(&constant, 0.5), constant_predictions[i], 1e-12);
    }
}

/* Every pause copies 1000 bytes in 2000 ns. */
static struct bench_case *series(size_t pauses, int used, int reclaimed)
{
    struct bench_case *one_case = case_create(&cost_model_benchmark, &(struct params){0});
    set_param(&one_case->params, &confidence_parameter, number_value(50));
    for (size_t i = 0; i < pauses; i++) {
        struct sample pause = {.is_pause = true};
        sample_set(&pause, PAUSE_METRIC(OBJECT_COPY_NS), 2000);
        sample_set(&pause, PAUSE_METRIC(COPIED_BYTES), 1000);
        sample_set(&pause, PAUSE_METRIC(USED_BYTES), used);
        sample_set(&pause, PAUSE_METRIC(EAGER_RECLAIMED_BYTES), reclaimed);
        APPEND(one_case->samples, pause);
    }
    return one_case;
}

static struct model_score score(const struct bench_case *one_case, const char *model)
{
    FOR_EACH (found, one_case->scores.models)
        if (same_text(found->model, model))
            return *found;
    fail_msg("%s has no score", model);
    return (struct model_score){0};
}

static void used_is_off_by_copied_over_its_denominator(void **state)
{
    static const struct {
        int used, reclaimed;
        double signed_error;
        const char *best;
    } rows[] = {
        {1000, 0, 0, "tie"},        {1020, 0, 1000 / 1020.0 - 1, "tie"}, {2000, 0, -0.5, "copied"},
        {1000, 900, 9, "copied"},   {1000, 1000, -1, "copied"}, /* no sample at all */
        {1000, 1001, -1, "copied"},                             /* wraps */
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct bench_case *one_case = series(25, rows[i].used, rows[i].reclaimed);
        score_case(one_case, NULL);
        assert_near(score(one_case, "copied").with_margin.p95_error, 0, 1e-9);
        assert_near(score(one_case, "used").with_margin.median_signed_error, rows[i].signed_error,
                    1e-3);
        assert_near(score(one_case, "used").with_margin.median_error, fabs(rows[i].signed_error),
                    1e-3);
        assert_near(score(one_case, "used").with_margin.underpredicted, rows[i].signed_error < 0,
                    0);
        assert_near(score(one_case, "used").with_margin.scored_pauses, 20, 0);
        assert_string_equal(one_case->scores.best_model, rows[i].best);
        assert_string_equal(one_case->scores.jdk_8228609, rows[i].best);
    }
}

static void a_model_never_sees_the_pause_that_it_predicts(void **state)
{
    struct bench_case *one_case = series(6, 1000, 0);
    struct sample *last = &one_case->samples.items[5];
    sample_set(last, PAUSE_METRIC(OPTIONAL_OBJECT_COPY_NS), 6000);
    score_case(one_case, NULL);
    assert_near(sample_value(last, prediction_metric("copied")), 2000, 0);
    assert_near(score(one_case, "copied").with_margin.median_error, 0.75, 1e-9);
}

static void failed_and_empty_pauses_neither_train_nor_score(void **state)
{
    struct bench_case *one_case = series(20, 1000, 0);
    struct sample *samples = one_case->samples.items;
    samples[2].evacuation_failed = true;
    sample_set(&samples[2], PAUSE_METRIC(OBJECT_COPY_NS), 999999);
    sample_set(&samples[7], PAUSE_METRIC(COPIED_BYTES), 0);
    sample_set(&samples[8], PAUSE_METRIC(OBJECT_COPY_NS), 0);
    for (size_t i = 14; i < 20; i++) /* a second fork trains again */
        samples[i].fork = 1;
    sample_set(&samples[10], PAUSE_METRIC(USED_BYTES), NAN);
    score_case(one_case, NULL);
    assert_near(score(one_case, "copied").with_margin.scored_pauses, (14 - 3 - 5) + 1, 0);
    assert_near(score(one_case, "copied").with_margin.p95_error, 0, 1e-9);
    assert_true(isnan(score(one_case, "used").with_margin.median_error));
    assert_null(one_case->scores.jdk_8228609);
}

static void scoring_again_leaves_nothing_of_the_other_models(void **state)
{
    struct bench_case *one_case = series(25, 2000, 0);
    score_case(one_case, NULL);
    score_case(one_case, "used");
    const struct sample *last = &one_case->samples.items[24];
    assert_near(sample_value(last, prediction_metric("used")), 1000, 0);
    assert_true(isnan(sample_value(last, prediction_metric("copied"))));
    assert_int_equal(one_case->scores.models.count, 1);
    assert_null(describe_leaders(one_case));
}

static void teach(const struct cost_model *model, void *state, struct copy_work work, double ns)
{
    struct pause_record record;
    record_clear(&record);
    record.values[METRIC_OBJECT_COPY_NS] = (uint64_t)ns;
    model->learn(state, work, &record);
}

static void rate_blends_rates_and_split_keeps_mixed_pauses_apart(void **state)
{
    const struct copy_work young = {.bytes = 1200}, mixed = {.bytes = 1200, .is_mixed = true};
    double rate = 0;
    teach(&rate_model, &rate, young, 1200);
    teach(&rate_model, &rate, young, 400);
    assert_near(rate_model.predict_ns(&rate, young, 0.5), 600, 1e-9);

    void *split = calloc(1, copied_split_model.state_bytes);
    teach(&copied_split_model, split, young, 1000);
    for (int pauses = 0; pauses <= 3; pauses++) {
        assert_near(copied_split_model.predict_ns(split, mixed, 0), pauses < 3 ? 1000 : 5000, 1e-9);
        teach(&copied_split_model, split, mixed, 5000);
    }
    assert_near(copied_split_model.predict_ns(split, young, 0), 1000, 1e-9);
    free(split);
}

static struct copy_work random_work(struct random *random)
{
    double objects = 1e5 * pow(10, 1.5 * random_fraction(random));
    return (struct copy_work){
        objects * (double)(16 + random_below(random, 30) * random_below(random, 30)), objects,
        objects * (double)random_below(random, 8)};
}

/* Costs far from the ones that it starts with. */
static double planted_ns(struct copy_work work)
{
    return 40 * work.objects + 9 * work.slots + 0.1 * work.bytes;
}

static void work_finds_planted_costs_and_shrugs_off_an_outlier(void **state)
{
    void *fit = calloc(1, work_model.state_bytes);
    struct random random = {1};
    for (int pause = 0; pause < 300; pause++) {
        struct copy_work work = random_work(&random);
        if (pause >= 40)
            assert_near(work_model.predict_ns(fit, work, 0) / planted_ns(work), 1,
                        pause >= 100 && pause < 110 ? 0.3 : 0.08);
        teach(&work_model, fit, work, planted_ns(work) * (pause == 99 ? 50 : 1));
    }
    free(fit);
}

/* Times scatter evenly within `noise` of the planted ones. */
static void teach_work_noisily(void *fit, struct copy_work work, double noise)
{
    struct random random = {1};
    for (int pause = 0; pause < 40; pause++)
        teach(&work_model, fit, work,
              planted_ns(work) * (1 + noise * (2 * random_fraction(&random) - 1)));
}

static void work_has_a_margin_as_wide_as_the_noise(void **state)
{
    struct copy_work work = {32e6, 1e6, 2e6};
    const double noises[] = {0.02, 0.3};
    for (size_t i = 0; i < COUNT_OF(noises); i++) {
        void *fit = calloc(1, work_model.state_bytes);
        teach_work_noisily(fit, work, noises[i]);
        double margin =
            work_model.predict_ns(fit, work, 1) / work_model.predict_ns(fit, work, 0) - 1;
        assert_near(margin / noises[i], 0.6, 0.3);
        free(fit);
    }
}

static void work_follows_a_change_of_speed_after_two_pauses(void **state)
{
    struct copy_work work = {32e6, 1e6, 2e6};
    void *fit = calloc(1, work_model.state_bytes);
    teach_work_noisily(fit, work, 0.02);
    teach(&work_model, fit, work, 1.4 * planted_ns(work));
    assert_near(work_model.predict_ns(fit, work, 0) / planted_ns(work), 1, 0.03);
    teach(&work_model, fit, work, 1.4 * planted_ns(work));
    assert_near(work_model.predict_ns(fit, work, 0) / planted_ns(work), 1.4, 0.03);
    free(fit);
}

static void work_has_no_score_without_object_counts(void **state)
{
    struct bench_case *one_case = series(20, 1000, 0);
    score_case(one_case, NULL);
    assert_true(isnan(score(one_case, "work").with_margin.median_error));
    assert_contains(or_empty(score(one_case, "work").reason), "copied_objects");
}

/* Against every window of a timeline of whole ticks. */
static void utilisation_is_that_of_the_worst_window(void **state)
{
    AUTO_FREE struct samples pauses = {0};
    struct random random = {1};
    static bool is_paused[2000];
    int end = 0;
    for (int length = 30; end < 1500; length = 1 + (int)random_below(&random, 20)) {
        end += (int)random_below(&random, 70);
        memset(&is_paused[end], true, length);
        end += length;
        struct sample pause = {0};
        sample_set(&pause, PAUSE_METRIC(PAUSE_NS), length);
        sample_set(&pause, &end_ns_metric, end);
        APPEND(pauses, pause);
    }
    for (int window = 1; window <= end; window += 1 + window / 4) {
        int worst = 0;
        for (int tick = 0, paused = 0; tick < end; tick++) {
            paused += is_paused[tick] - (tick >= window && is_paused[tick - window]);
            worst = paused > worst ? paused : worst;
        }
        assert_near(series_utilisation(&pauses, window), 1 - (double)worst / window, 1e-12);
    }
    FOR_EACH (pause, pauses)
        sample_release(pause);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_predictor_matches_g1),
        cmocka_unit_test(used_is_off_by_copied_over_its_denominator),
        cmocka_unit_test(a_model_never_sees_the_pause_that_it_predicts),
        cmocka_unit_test(failed_and_empty_pauses_neither_train_nor_score),
        cmocka_unit_test(scoring_again_leaves_nothing_of_the_other_models),
        cmocka_unit_test(rate_blends_rates_and_split_keeps_mixed_pauses_apart),
        cmocka_unit_test(work_finds_planted_costs_and_shrugs_off_an_outlier),
        cmocka_unit_test(work_has_a_margin_as_wide_as_the_noise),
        cmocka_unit_test(work_follows_a_change_of_speed_after_two_pauses),
        cmocka_unit_test(work_has_no_score_without_object_counts),
        cmocka_unit_test(utilisation_is_that_of_the_worst_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
