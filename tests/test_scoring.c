#include "support/testing.h"

#include "harness/scoring.h"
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
        score_case(one_case);
        assert_near(score(one_case, "copied", "p95_error"), 0, 1e-9);
        assert_near(score(one_case, "used", "median_signed_error"), rows[i].signed_error, 1e-3);
        assert_near(score(one_case, "used", "median_error"), fabs(rows[i].signed_error), 1e-3);
        assert_near(score(one_case, "used", "underpredicted"), rows[i].signed_error < 0, 0);
        assert_near(score(one_case, "used", "scored_pauses"), 20, 0);
        assert_string_equal(get_text(one_case, "best_model"), rows[i].best);
        json_decref(one_case);
    }
}

static void a_model_never_sees_the_pause_that_it_predicts(void **state)
{
    json_t *one_case = series(6, 1000, 0);
    json_t *last = json_array_get(samples_of(one_case), 5);
    set_count(last, "optional_object_copy_ns", 6000);
    score_case(one_case);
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
    score_case(one_case);
    assert_near(score(one_case, "copied", "scored_pauses"), (14 - 3 - 5) + 1, 0);
    assert_near(score(one_case, "copied", "p95_error"), 0, 1e-9);
    assert_true(isnan(score(one_case, "used", "median_error")));
    assert_null(get_text(one_case, "best_model"));
    json_decref(one_case);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_predictor_matches_g1),
        cmocka_unit_test(used_is_off_by_copied_over_its_denominator),
        cmocka_unit_test(a_model_never_sees_the_pause_that_it_predicts),
        cmocka_unit_test(failed_and_empty_pauses_neither_train_nor_score),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
