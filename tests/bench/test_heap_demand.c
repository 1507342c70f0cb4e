/* The memory that a case is planned to need, where it has humongous objects. */
#include "support/testing.h"

#include "benchmarks/shape_pause.h"

static struct params params_with(uint64_t region_bytes, enum layout_kind layout)
{
    struct params params = {0};
    set_param(&params, &workers_parameter, number_value(1));
    set_param(&params, &region_size_parameter, number_value((double)region_bytes));
    set_param(&params, &layout_parameter, choice_value(&layout_parameter, layout));
    return params;
}

static struct heap_demand demand_of_array(uint32_t kind, uint32_t length,
                                          const struct params *params)
{
    struct dump_object array = {.kind = kind, .length = length};
    struct dump_shape shape = shape_of_dump((struct heap_dump){.objects = {&array, 1}});
    struct heap_demand demand = dump_demand(&shape, params);
    free(shape.large_objects.items);
    return demand;
}

static void a_huge_array_is_planned_near_its_own_size(void **state)
{
    struct params params = params_with(MIB, LAYOUT_WIDE);
    struct heap_demand demand = demand_of_array(DUMP_PRIMITIVE_ARRAY, 3328 * MIB, &params);
    assert_int_equal(demand.survivor_bytes, 0);

    struct evac_error error;
    struct machine machine;
    assert_succeeds(machine_load(&machine, &error), error);
    assert_in_range(heap_config_for(&params, demand, machine.topology).bytes, 3329 * MIB,
                    3340 * MIB);
    assert_in_range(process_bytes_for(&params, demand, machine.topology), 3329 * MIB, 3584 * MIB);
    set_param(&params, &heap_parameter, number_value(3600 * MIB));
    assert_succeeds(resolve_heap(&params, demand, &machine, &error), error);
    set_param(&params, &heap_parameter, number_value(3328 * MIB));
    assert_false(resolve_heap(&params, demand, &machine, &error));
    machine_release(&machine);
}

static void what_is_humongous_follows_the_region_size_and_the_layout(void **state)
{
    static const struct {
        uint64_t region_bytes;
        enum layout_kind layout;
        uint32_t length;
        uint64_t humongous_bytes;
    } cases[] = {
        {MIB, LAYOUT_WIDE, 65534, 0}, /* exactly half a region */
        {MIB, LAYOUT_WIDE, 65535, MIB},   {MIB, LAYOUT_COMPRESSED, 65535, 0},
        {2 * MIB, LAYOUT_WIDE, 65535, 0}, {2 * MIB, LAYOUT_COMPACT, 1 << 20, 6 * MIB},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct params params = params_with(cases[i].region_bytes, cases[i].layout);
        struct heap_demand demand = demand_of_array(DUMP_REFERENCE_ARRAY, cases[i].length, &params);
        assert_int_equal(demand.humongous_bytes, cases[i].humongous_bytes);
        assert_int_equal(demand.survivor_bytes == 0, cases[i].humongous_bytes > 0);
    }
}

static void a_shapes_humongous_arrays_do_not_survive(void **state)
{
    struct params params = params_with(MIB, LAYOUT_WIDE);
    set_param(&params, &shape_parameter, text_value("ref-array"));
    set_param(&params, &array_length_parameter, number_value(MIB));
    set_param(&params, &live_parameter, number_value(100 * MIB));
    /* Two arrays of just over 8 MiB, and one of just under 4; the rest is their nodes. */
    struct heap_demand demand = shape_pause_demand(&params, 0);
    assert_int_equal(demand.humongous_bytes, (9 + 9 + 4) * MIB);
    assert_near(demand.survivor_bytes, 80 * MIB, KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_huge_array_is_planned_near_its_own_size),
        cmocka_unit_test(what_is_humongous_follows_the_region_size_and_the_layout),
        cmocka_unit_test(a_shapes_humongous_arrays_do_not_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
