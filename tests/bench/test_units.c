#include "support/testing.h"

#include "base/units.h"

static void quantities_read_as_people_type_them(void **state)
{
    static const struct {
        const char *text;
        enum unit unit;
        double value;
    } rows[] = {
        {"128m", UNIT_BYTES, 134217728},
        {"128MiB", UNIT_BYTES, 134217728},
        {"128 MB", UNIT_BYTES, 134217728},
        {"1.5G", UNIT_BYTES, 1610612736},
        {"4096", UNIT_BYTES, 4096},
        {"1t", UNIT_BYTES, 1099511627776},
        {"20ms", UNIT_NS, 2e7},
        {"0.5s", UNIT_NS, 5e8},
        {"2min", UNIT_NS, 120e9},
        {"5%", UNIT_FRACTION, 0.05},
        {"1e-4", UNIT_FRACTION, 0.0001},
        {"1e5", UNIT_COUNT, 100000},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        double value, again;
        assert_true(parse_quantity(rows[i].text, rows[i].unit, &value));
        assert_near(value, rows[i].value, 0);
        assert_true(parse_quantity(spell_quantity(value, rows[i].unit), rows[i].unit, &again));
        assert_near(again, value, 0);
    }
}

static void nonsense_is_refused(void **state)
{
    static const char *const sizes[] = {"",     "M",   "-1M", "12Q",   "1.5.2G",
                                        "0x10", "inf", "nan", "1e999", "8M8"};
    double value;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (parse_quantity(sizes[i], UNIT_BYTES, &value))
            fail_msg("'%s' was read as %g", sizes[i], value);
    assert_false(parse_quantity("2.5", UNIT_COUNT, &value));
    assert_false(parse_quantity("20", UNIT_NS, &value));
}

static void quantities_show_three_digits(void **state)
{
    assert_string_equal(show_quantity(131400000, UNIT_NS), "131 ms");
    assert_string_equal(show_quantity(1536, UNIT_BYTES), "1.50 KiB");
    assert_string_equal(show_quantity(0.1049, UNIT_FRACTION), "10.5%");
    assert_string_equal(show_quantity(NAN, UNIT_NS), "-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_read_as_people_type_them),
        cmocka_unit_test(nonsense_is_refused),
        cmocka_unit_test(quantities_show_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
