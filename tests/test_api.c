/* The public header, and nothing else of the library. */
#include "support/testing.h"

#include "evac/evac.h"

static void a_list_survives_a_pause(void **state)
{
    struct evac_error error;
    struct evac_heap *heap = evac_create("tuned", 16 << 20, 0, &error);
    assert_succeeds(heap, error);
    int node = evac_define_class(heap, 1, sizeof(long));
    long root = evac_add_root(heap, NULL);
    for (long i = 0; i < 1000; i++) {
        struct evac_object *head = evac_new(heap, node);
        *(long *)evac_payload(heap, head) = i;
        evac_store(heap, head, 0, evac_root(heap, root));
        evac_set_root(heap, root, head);
        assert_non_null(evac_new_byte_array(heap, 100));
        assert_non_null(evac_new_reference_array(heap, 3));
    }
    uint64_t value;
    assert_false(evac_metric(heap, "copied_bytes", &value));

    struct evac_object *before = evac_root(heap, root);
    assert_succeeds(evac_pause(heap, &error), error);
    assert_ptr_not_equal(evac_root(heap, root), before);
    long expected = 1000;
    for (struct evac_object *at = evac_root(heap, root); at; at = evac_load(at, 0))
        assert_int_equal(*(long *)evac_payload(heap, at), --expected);
    assert_int_equal(expected, 0);
    assert_true(evac_metric(heap, "copied_bytes", &value));
    assert_int_equal(value, 1000 * 32);
    assert_false(evac_metric(heap, "optional_object_copy_ns", &value));
    assert_false(evac_metric(heap, "no_such_metric", &value));

    assert_null(evac_new(heap, node + 1));
    assert_null(evac_new_byte_array(heap, 32 << 20));
    evac_destroy(heap);
}

static void bad_requests_name_their_cause(void **state)
{
    struct evac_error error;
    assert_null(evac_create("zgc", 16 << 20, 1, &error));
    assert_contains(error.message, "zgc");
    assert_null(evac_create("g1", 1000, 1, &error));
    assert_contains(error.message, "1000 bytes");
    assert_null(evac_create("g1", (size_t)2 << 40, 1, &error));
    assert_contains(error.message, "1 TiB");
    assert_null(evac_create("g1", 16 << 20, 1025, &error));
    assert_contains(error.message, "1024");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_survives_a_pause),
        cmocka_unit_test(bad_requests_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
