/* Result files keep all that they hold, and damage to one does no harm. */
#include "support/testing.h"

#include "base/process.h"
#include "benchmarks/registry.h"
#include "results/result_file.h"
#include "results/trial_messages.h"

#include <glob.h>
#include <jansson.h>
#include <unistd.h>
#include <zlib.h>

static size_t read_chunk(void *buffer, size_t bytes, void *file)
{
    return (size_t)gzread(file, buffer, (unsigned)bytes);
}

static json_t *load_json(const char *path)
{
    gzFile file = gzopen(path, "r");
    json_t *json = json_load_callback(read_chunk, file, 0, NULL);
    gzclose(file);
    assert_non_null(json);
    return json;
}

/* The result's JSON, once it has been saved. */
static json_t *saved(const struct result *result)
{
    char path[] = "/tmp/evacbench-test-XXXXXX";
    struct evac_error error;
    close(mkstemp(path));
    assert_succeeds(result_save(result, path, &error), error);
    json_t *json = load_json(path);
    unlink(path);
    return json;
}

static struct result *read_text(const char *text, struct evac_error *error)
{
    AUTO_CLOSE FILE *file = fmemopen((char *)text, strlen(text), "r");
    return result_read_file(file, "text", error);
}

/* With ' for ". */
static struct result *read_case(const char *members, struct evac_error *error)
{
    const char *text = format_text("{'format': 1, 'cases': [{%s}]}", members);
    return read_text(replace_character(text, '\'', '"'), error);
}

static json_t *first_case(const json_t *result)
{
    return json_array_get(json_object_get(result, "cases"), 0);
}

static void assert_same_member(const json_t *a, const json_t *b, const char *key)
{
    if (!json_equal(json_object_get(a, key), json_object_get(b, key)))
        fail_msg("'%s' has changed", key);
}

/* Types count too: the first release tells 1 from 1.0 when it matches hosts and cases. */
static void released_files_survive_loading_and_saving(void **state)
{
    glob_t found;
    assert_int_equal(glob("tests/fixtures/format-1/*.json*", 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        struct evac_error error;
        const struct result *result = result_load(*path, &error);
        assert_succeeds(result, error);
        json_auto_t *before = load_json(*path), *after = saved(result);
        if (!json_equal(before, after))
            fail_msg("%s has changed", *path);
    }
    globfree(&found);
}

static void unknown_benchmarks_parameters_and_metrics_are_kept(void **state)
{
    static const char members[] =
        "'benchmark': 'later', 'params': {'stride': 2, 'skew': 1.0, 'mode': 'x'}, 'samples': "
        "[{'fork': 0, 'later_ns': 7, 'hit_fraction': 1.0, 'mine': {'a': 1, 'b': null}}]";
    struct evac_error error;
    const struct result *result = read_case(members, &error);
    assert_succeeds(result, error);
    json_auto_t *after = saved(result);
    json_auto_t *before =
        json_loads(replace_character(format_text("{%s}", members), '\'', '"'), 0, NULL);
    assert_same_member(before, first_case(after), "benchmark");
    assert_same_member(before, first_case(after), "params");
    assert_same_member(before, first_case(after), "samples");
}

static void forks_are_renumbered_or_refused(void **state)
{
    struct evac_error error;
    const struct result *result =
        read_case("'benchmark': 'copy', 'params': {}, 'samples': "
                  "[{'fork': -1}, {'fork': 5}, {'fork': 5}, {'fork': 1e18}]",
                  &error);
    assert_succeeds(result, error);
    assert_int_equal(forks_done(result->cases.items[0]), 3);
    const struct bench_case *one_case = result->cases.items[0];
    const size_t counts[] = {1, 2, 1, 0};
    for (uint64_t fork = 0; fork < COUNT_OF(counts); fork++) {
        struct samples samples = fork_samples(one_case, fork);
        assert_int_equal(samples.count, counts[fork]);
        FOR_EACH (sample, samples)
            assert_int_equal(sample->fork, fork);
    }

    assert_null(read_case(
        "'benchmark': 'copy', 'params': {}, 'samples': [{'fork': 1}, {'fork': 0}]", &error));
    assert_contains(error.message, "damaged: case 1 has samples out of the order of their forks");
}

static void too_many_parameters_are_refused(void **state)
{
    const char *params = NULL;
    for (int i = 0; i <= MAX_PARAMS; i++)
        append_text(&params, ", ", "'p%d': 1", i);
    struct evac_error error;
    assert_null(read_case(format_text("'benchmark': 'copy', 'params': {%s}, 'samples': []", params),
                          &error));
    assert_contains(error.message, "too many params");
}

static void text_that_is_not_utf8_is_saved_with_question_marks(void **state)
{
    struct result *result = result_create(&(struct texts){0}, NULL);
    result->label = "Gr\xf6sse";
    record_warning(result, NULL, (struct warning){"k\xff", "Gr\u00f6sse"});
    json_auto_t *json = saved(result);
    assert_string_equal(json_string_value(json_object_get(json, "label")), "Gr?sse");
    assert_string_equal(json_string_value(json_object_get(json_object_get(json, "warnings"), "k?")),
                        "Gr\u00f6sse");
}

static void a_reply_that_is_cut_short_is_no_reply(void **state)
{
    struct trial_reply sent = {.measured.verified = ANSWER_YES}, received;
    APPEND(sent.measured.samples, {0});
    sample_set(sent.measured.samples.items, PAUSE_METRIC(PAUSE_NS), 42);
    AUTO_CLOSE FILE *file = tmpfile();
    assert_true(trial_reply_write(file, &sent));
    trial_reply_release(&sent);
    long length = ftell(file);

    rewind(file);
    assert_true(trial_reply_read(file, &received));
    assert_near(sample_value(received.measured.samples.items, PAUSE_METRIC(PAUSE_NS)), 42, 0);
    trial_reply_release(&received);

    assert_int_equal(ftruncate(fileno(file), length - 1), 0);
    rewind(file);
    assert_false(trial_reply_read(file, &received));
    assert_int_equal(received.measured.verified, ANSWER_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_files_survive_loading_and_saving),
        cmocka_unit_test(unknown_benchmarks_parameters_and_metrics_are_kept),
        cmocka_unit_test(forks_are_renumbered_or_refused),
        cmocka_unit_test(too_many_parameters_are_refused),
        cmocka_unit_test(text_that_is_not_utf8_is_saved_with_question_marks),
        cmocka_unit_test(a_reply_that_is_cut_short_is_no_reply),
    };
    register_builtins();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
