#include "support/testing.h"

#include "analysis/pause_series.h"
#include "analysis/scoring.h"
#include "platform/random.h"
#include "policy/cost_model.h"
#include "policy/sequence.h"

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
static json_t *series(size_t pauses, int used, int reclaimed)
{
    json_t *one_case = json_pack("{s{si} s[]}", "params", "confidence", 50, "samples");
    for (size_t i = 0; i < pauses; i++)
        json_array_append_new(samples_of(one_case),
                              json_pack("{si si si si si}", "fork", 0, "object_copy_ns", 2000,
                                        "copied_bytes", 1000, "used_bytes", used,
                                        "eager_reclaimed_bytes", reclaimed));
    return one_case;
}

static double score(const json_t *one_case, const char *model, const char *key)
{
    return get_number(json_object_get(json_object_get(one_case, "scores"), model), key);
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
        json_t *one_case = series(25, rows[i].used, rows[i].reclaimed);
        score_case(one_case, NULL);
        assert_near(score(one_case, "copied", "p95_error"), 0, 1e-9);
        assert_near(score(one_case, "used", "median_signed_error"), rows[i].signed_error, 1e-3);
        assert_near(score(one_case, "used", "median_error"), fabs(rows[i].signed_error), 1e-3);
        assert_near(score(one_case, "used", "underpredicted"), rows[i].signed_error < 0, 0);
        assert_near(score(one_case, "used", "scored_pauses"), 20, 0);
        assert_string_equal(get_text(one_case, "best_model"), rows[i].best);
        assert_string_equal(get_text(one_case, "jdk_8228609"), rows[i].best);
        json_decref(one_case);
    }
}

static void a_model_never_sees_the_pause_that_it_predicts(void **state)
{
    json_t *one_case = series(6, 1000, 0);
    json_t *last = json_array_get(samples_of(one_case), 5);
    set_count(last, "optional_object_copy_ns", 6000);
    score_case(one_case, NULL);
    assert_near(get_number(json_object_get(last, "predicted_ns"), "copied"), 2000, 0);
    assert_near(score(one_case, "copied", "median_error"), 0.75, 1e-9);
    json_decref(one_case);
}

static void failed_and_empty_pauses_neither_train_nor_score(void **state)
{
    json_t *one_case = series(20, 1000, 0), *samples = samples_of(one_case);
    json_object_set(json_array_get(samples, 2), "evacuation_failed", json_true());
    set_count(json_array_get(samples, 2), "object_copy_ns", 999999);
    set_count(json_array_get(samples, 7), "copied_bytes", 0);
    set_count(json_array_get(samples, 8), "object_copy_ns", 0);
    for (size_t i = 14; i < 20; i++) /* a second fork trains again */
        set_count(json_array_get(samples, i), "fork", 1);
    set_count(json_array_get(samples, 10), "used_bytes", UINT64_MAX);
    score_case(one_case, NULL);
    assert_near(score(one_case, "copied", "scored_pauses"), (14 - 3 - 5) + 1, 0);
    assert_near(score(one_case, "copied", "p95_error"), 0, 1e-9);
    assert_true(isnan(score(one_case, "used", "median_error")));
    assert_null(get_text(one_case, "jdk_8228609"));
    json_decref(one_case);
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

static void work_has_no_score_without_object_counts(void **state)
{
    json_t *one_case = series(20, 1000, 0);
    score_case(one_case, NULL);
    assert_true(isnan(score(one_case, "work", "median_error")));
    assert_contains(
        get_text(json_object_get(json_object_get(one_case, "scores"), "work"), "reason"),
        "copied_objects");
    json_decref(one_case);
}

/* Against every window of a timeline of whole ticks. */
static void utilisation_is_that_of_the_worst_window(void **state)
{
    struct pause_series pauses = {.samples = json_array()};
    struct random random = {1};
    static bool is_paused[2000];
    int end = 0;
    for (int length = 30; end < 1500; length = 1 + (int)random_below(&random, 20)) {
        end += (int)random_below(&random, 70);
        memset(&is_paused[end], true, length);
        end += length;
        json_array_append_new(pauses.samples,
                              json_pack("{si si}", "pause_ns", length, "end_ns", end));
    }
    for (int window = 1; window <= end; window += 1 + window / 4) {
        int worst = 0;
        for (int tick = 0, paused = 0; tick < end; tick++) {
            paused += is_paused[tick] - (tick >= window && is_paused[tick - window]);
            worst = paused > worst ? paused : worst;
        }
        assert_near(series_utilisation(pauses, window), 1 - (double)worst / window, 1e-12);
    }
    json_decref(pauses.samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_predictor_matches_g1),
        cmocka_unit_test(used_is_off_by_copied_over_its_denominator),
        cmocka_unit_test(a_model_never_sees_the_pause_that_it_predicts),
        cmocka_unit_test(failed_and_empty_pauses_neither_train_nor_score),
        cmocka_unit_test(rate_blends_rates_and_split_keeps_mixed_pauses_apart),
        cmocka_unit_test(work_finds_planted_costs_and_shrugs_off_an_outlier),
        cmocka_unit_test(work_has_no_score_without_object_counts),
        cmocka_unit_test(utilisation_is_that_of_the_worst_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
