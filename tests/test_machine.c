#include "support/shared_data.h"

#include "host/machine.h"

static struct topology *load_with(const char *variable, const char *value)
{
    struct evac_error error;
    setenv(variable, value, 1);
    struct topology *topology = topology_load(&error);
    unsetenv(variable);
    assert_succeeds(topology, error);
    return topology;
}

static void assert_order(const struct topology *topology, enum placement placement,
                         const unsigned *cpus, size_t count)
{
    for (unsigned worker = 0; worker < count; worker++)
        assert_int_equal(topology_place(topology, placement, worker)->cpu, cpus[worker]);
}

/* CPUs are numbered in tree order: 16 a package, 8 a node, 4 a cache, 2 a core. */
static void placements_order_a_synthetic_machine(void **state)
{
    static const unsigned compact[] = {0,  2,  4,  6,  8,  10, 12, 14, 16,
                                       18, 20, 22, 24, 26, 28, 30, 1,  3};
    static const unsigned scatter[] = {0,  16, 8,  24, 4,  20, 12, 28, 2,
                                       18, 10, 26, 6,  22, 14, 30, 1,  17};
    struct topology *topology =
        load_with("HWLOC_SYNTHETIC", "package:2 numa:2 l3:2(size=1048576) core:2 pu:2");
    assert_false(topology->is_this_machine);
    assert_order(topology, PLACEMENT_COMPACT, compact, COUNT_OF(compact));
    assert_order(topology, PLACEMENT_SCATTER, scatter, COUNT_OF(scatter));
    assert_int_equal(topology_place(topology, PLACEMENT_SCATTER, 33)->cpu, 16);
    assert_int_equal(topology_place(topology, PLACEMENT_SCATTER, 3)->node, 3);
    assert_int_equal(topology_cache_bytes(topology, PLACEMENT_COMPACT, 4), 2 * MIB);
    assert_int_equal(topology_cache_bytes(topology, PLACEMENT_SCATTER, 4), 4 * MIB);
    topology_destroy(topology);
}

static void real_machines_have_their_published_counts(void **state)
{
    static const struct {
        const char *file;
        unsigned packages, nodes, cores, cpus;
    } machines[] = {
        {SHARED_DATA "/topologies/xeon-e5-2650-2nodes.xml", 2, 2, 16, 32},
        {SHARED_DATA "/topologies/xeon-e5-2683v3-cod-4nodes.xml", 2, 4, 28, 28},
        {SHARED_DATA "/topologies/epyc-7451-8nodes.xml", 2, 8, 48, 96},
        {SHARED_DATA "/topologies/sgi-uv2000-24nodes.xml", 24, 24, 192, 384},
    };
    skip_without_shared_data();
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct topology *topology = load_with("HWLOC_XMLFILE", machines[i].file);
        assert_int_equal(topology->package_count, machines[i].packages);
        assert_int_equal(topology->memory_nodes.count, machines[i].nodes);
        assert_int_equal(topology->core_count, machines[i].cores);
        assert_int_equal(topology->cpu_count, machines[i].cpus);

        struct node_list scattered = {0}, packed = {0};
        for (unsigned worker = 0; worker < machines[i].nodes; worker++)
            node_list_add(&scattered, topology_place(topology, PLACEMENT_SCATTER, worker)->node);
        for (unsigned worker = 0; worker < machines[i].cores / machines[i].nodes; worker++)
            node_list_add(&packed, topology_place(topology, PLACEMENT_COMPACT, worker)->node);
        assert_int_equal(scattered.count, machines[i].nodes);
        assert_int_equal(packed.count, 1);
        for (unsigned worker = 0; worker < machines[i].cpus; worker++)
            assert_int_equal(topology_place(topology, PLACEMENT_SCATTER, worker)->smt_rank,
                             worker / machines[i].cores);
        topology_destroy(topology);
    }
}

static void cgroup_limits_are_the_tightest_above_the_process(void **state)
{
    struct cgroup_limits limits = read_cgroup_limits("tests/fixtures/cgroup-v2");
    assert_near(limits.cpus, 1.5, 0);
    assert_int_equal(limits.memory_bytes, GIB);

    limits = read_cgroup_limits("tests/fixtures/cgroup-v1");
    assert_near(limits.cpus, 4, 0);
    assert_int_equal(limits.memory_bytes, 0);

    limits = read_cgroup_limits("tests/fixtures/absent");
    assert_near(limits.cpus, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placements_order_a_synthetic_machine),
        cmocka_unit_test(real_machines_have_their_published_counts),
        cmocka_unit_test(cgroup_limits_are_the_tightest_above_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
