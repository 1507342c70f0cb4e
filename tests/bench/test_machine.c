#include "support/shared_data.h"

#include "heap/heap.h"
#include "host/machine.h"

#include <hwloc.h>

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
        assert_int_equal(topology->interleave_nodes.count, machines[i].nodes);
        assert_int_equal(topology->kind_count, 1);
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

/* A synthetic machine, to be changed and then given to load_edited(). */
static hwloc_topology_t start_editing(const char *description)
{
    hwloc_topology_t hwloc;
    assert_int_equal(hwloc_topology_init(&hwloc), 0);
    assert_int_equal(hwloc_topology_set_synthetic(hwloc, description), 0);
    assert_int_equal(hwloc_topology_load(hwloc), 0);
    return hwloc;
}

/* `elements` is XML to add after the objects. */
static struct topology *load_edited(hwloc_topology_t hwloc, const char *elements)
{
    char *xml;
    int length;
    assert_int_equal(hwloc_topology_export_xmlbuffer(hwloc, &xml, &length, 0), 0);
    FILE *file = tmpfile();
    assert_non_null(file);
    fprintf(file, "%.*s%s</topology>\n", (int)(strstr(xml, "</topology>") - xml), xml, elements);
    fflush(file);
    struct topology *topology =
        load_with("HWLOC_XMLFILE", format_text("/proc/self/fd/%d", fileno(file)));
    fclose(file);
    hwloc_free_xmlbuffer(hwloc, xml);
    hwloc_topology_destroy(hwloc);
    return topology;
}

static void interleaving_leaves_out_nodes_without_cpus(void **state)
{
    /* Each package has two nodes with CPUs, and one that lists the CPUs of both. */
    struct topology *topology =
        load_with("HWLOC_SYNTHETIC", "package:2 [numa] group:2 [numa] pu:2");
    assert_int_equal(topology->memory_nodes.count, 6);
    assert_int_equal(topology->interleave_nodes.count, 4);
    for (unsigned i = 0; i < 4; i++) {
        unsigned node = (unsigned)topology->interleave_nodes.ids[i];
        assert_int_equal(
            hwloc_bitmap_weight(hwloc_get_numanode_obj_by_os_index(topology->hwloc, node)->cpuset),
            2);
    }
    topology_destroy(topology);

    hwloc_topology_t hwloc = start_editing("package:1 [numa] [numa] pu:2");
    hwloc_get_numanode_obj_by_os_index(hwloc, 0)->subtype = strdup("HBM");
    topology = load_edited(hwloc, "");
    assert_int_equal(topology->interleave_nodes.count, 1);
    assert_int_equal(topology->interleave_nodes.ids[0], 1);
    topology_destroy(topology);

    /* A node whose CPUs are forbidden still has them. */
    hwloc = start_editing("package:2 [numa] pu:1");
    hwloc_bitmap_clr((hwloc_bitmap_t)hwloc_topology_get_allowed_cpuset(hwloc), 1);
    topology = load_edited(hwloc, "");
    assert_int_equal(topology->cpu_nodes.count, 1);
    assert_int_equal(topology->interleave_nodes.count, 2);
    topology_destroy(topology);
}

/* Two packages of two nodes, with a CPU each. Nodes 1 and 3 have no memory. */
static void assert_memory_nodes(const char *elements, const int expected[4])
{
    hwloc_topology_t hwloc = start_editing("package:2 numa:2 pu:1");
    hwloc_get_numanode_obj_by_os_index(hwloc, 1)->attr->numanode.local_memory = 0;
    hwloc_get_numanode_obj_by_os_index(hwloc, 3)->attr->numanode.local_memory = 0;
    struct topology *topology = load_edited(hwloc, elements);
    for (unsigned cpu = 0; cpu < 4; cpu++)
        assert_int_equal(topology_place(topology, PLACEMENT_COMPACT, cpu)->memory_node,
                         expected[cpu]);
    topology_destroy(topology);
}

static void a_node_without_memory_takes_the_nearest(void **state)
{
    assert_memory_nodes("", (int[]){0, 0, 2, 2});
    /* Distances overrule the tree. */
    assert_memory_nodes("<distances2 type=\"NUMANode\" nbobjs=\"4\" kind=\"5\" indexing=\"os\">"
                        "<indexes length=\"8\">0 1 2 3 </indexes><u64values length=\"48\">"
                        "10 30 30 20 30 10 20 30 30 20 10 30 20 30 30 10 </u64values></distances2>",
                        (int[]){0, 2, 2, 0});
}

#define KIND(cpus, infos) "<cpukind cpuset=\"" #cpus "\">" infos "</cpukind>"
#define INFO(name, value) "<info name=\"" #name "\" value=\"" #value "\"/>"
#define TURBO(mhz) INFO(FrequencyMaxMHz, mhz)
#define BASE(mhz) INFO(FrequencyBaseMHz, mhz)
#define CAPACITY(share) INFO(LinuxCapacity, share)
#define CORE INFO(CoreType, IntelCore)
#define ATOM INFO(CoreType, IntelAtom)

static void kinds_of_core_differ_by_more_than_turbo(void **state)
{
    static const struct {
        const char *kinds, *kind_by_cpu;
    } machines[] = {
        {"", "0000"},
        /* Favoured cores, a ladder of preferred cores, and base frequencies by priority. */
        {KIND(0x1, TURBO(4700)) KIND(0xe, TURBO(4500)), "0000"},
        {KIND(0x1, TURBO(4600)) KIND(0x2, TURBO(5600)) KIND(0xc, TURBO(5100)), "0000"},
        {KIND(0x3, TURBO(3500) BASE(2700)) KIND(0xc, TURBO(3500) BASE(2100)), "0000"},
        /* The type decides, however close the clocks. */
        {KIND(0x1, CORE TURBO(4000)) KIND(0x2, CORE TURBO(4200)) KIND(0xc, ATOM TURBO(4100)),
         "0011"},
        {KIND(0x3, CORE TURBO(4800)) KIND(0x4, ATOM TURBO(2500)) KIND(0x8, ATOM TURBO(3800)),
         "0021"},
        /* Small cores at the same clock, and dense cores at the same capacity. */
        {KIND(0x3, CAPACITY(400) TURBO(2000)) KIND(0xc, CAPACITY(1024) TURBO(2000)), "1100"},
        {KIND(0x5, CAPACITY(1024) TURBO(5100)) KIND(0xa, CAPACITY(1024) TURBO(3300)), "0101"},
        {"<cpukind cpuset=\"0x1\" forced_efficiency=\"1\"/><cpukind cpuset=\"0xe\" "
         "forced_efficiency=\"0\"/>",
         "0111"},
    };
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct topology *topology = load_edited(start_editing("core:4 pu:1"), machines[i].kinds);
        char found[5] = "";
        for (unsigned worker = 0; worker < 4; worker++) {
            const struct place *place = topology_place(topology, PLACEMENT_COMPACT, worker);
            found[place->cpu] = (char)('0' + place->kind);
        }
        assert_string_equal(found, machines[i].kind_by_cpu);
        topology_destroy(topology);
    }
}

static void placements_fill_the_fastest_kind_first(void **state)
{
    static const unsigned compact[] = {4, 6, 12, 14, 5, 7, 13, 15, 0, 2, 8, 10, 1};
    static const unsigned scatter[] = {4, 12, 6, 14, 5, 13, 7, 15, 0, 8, 2, 10, 1};
    struct topology *topology =
        load_edited(start_editing("package:2 core:4 pu:2"), KIND(0x0f0f, ATOM) KIND(0xf0f0, CORE));
    assert_order(topology, PLACEMENT_COMPACT, compact, COUNT_OF(compact));
    assert_order(topology, PLACEMENT_SCATTER, scatter, COUNT_OF(scatter));

    struct topology slow = topology_of_kind(topology, 1);
    assert_order(&slow, PLACEMENT_SCATTER, scatter + 8, COUNT_OF(scatter) - 8);
    assert_int_equal(slow.package_count, 2);
    assert_int_equal(slow.core_count, 4);
    assert_int_equal(topology_place(&slow, PLACEMENT_COMPACT, 8)->cpu, 0);
    topology_destroy(topology);
}

static void partitions_stay_even_with_any_huge_page(void **state)
{
    static const struct {
        size_t huge_mib, heap_mib, ends_mib[3];
    } heaps[] = {
        {2, 21, {8, 14, 21}},
        {32, 21, {7, 14, 21}},
        {32, 900, {320, 608, 900}},
        {512, 1800, {600, 1200, 1800}},
        {512, 15000, {5120, 10240, 15000}},
    };
    struct evac_error error;
    struct topology *topology = load_with("HWLOC_SYNTHETIC", "numa:3 pu:1");
    struct pool *pool = pool_create(topology, PLACEMENT_COMPACT, 3, &error);
    assert_succeeds(pool, error);
    for (size_t i = 0; i < COUNT_OF(heaps); i++) {
        topology->huge_page_bytes = heaps[i].huge_mib * MIB;
        struct heap_config config = {
            .bytes = heaps[i].heap_mib * MIB, .initial_bytes = MIB, .region_bytes = MIB};
        struct heap *heap = heap_create(&config, pool, &error);
        assert_succeeds(heap, error);
        for (unsigned node = 0; node < 3; node++)
            assert_int_equal(heap->partitions[node].end_region, heaps[i].ends_mib[node]);
        heap_destroy(heap);
    }
    pool_destroy(pool);
    topology_destroy(topology);
}

static void cgroup_limits_are_the_tightest_above_the_process(void **state)
{
    struct cgroup_limits limits = read_cgroup_limits("tests/fixtures/cgroup-v2");
    assert_near(limits.cpus, 1.5, 0);
    assert_int_equal(limits.memory_bytes, GIB);

    limits = read_cgroup_limits("tests/fixtures/cgroup-v1");
    assert_near(limits.cpus, 4, 0);
    assert_int_equal(limits.memory_bytes, 0);

    assert_int_equal(read_cgroup_limits("tests/fixtures/cgroup-high").memory_bytes, 512 * MIB);

    limits = read_cgroup_limits("tests/fixtures/absent");
    assert_near(limits.cpus, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placements_order_a_synthetic_machine),
        cmocka_unit_test(real_machines_have_their_published_counts),
        cmocka_unit_test(interleaving_leaves_out_nodes_without_cpus),
        cmocka_unit_test(a_node_without_memory_takes_the_nearest),
        cmocka_unit_test(kinds_of_core_differ_by_more_than_turbo),
        cmocka_unit_test(placements_fill_the_fastest_kind_first),
        cmocka_unit_test(partitions_stay_even_with_any_huge_page),
        cmocka_unit_test(cgroup_limits_are_the_tightest_above_the_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
