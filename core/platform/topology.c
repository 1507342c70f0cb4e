/* Reading the machine's topology with hwloc, and ordering its CPUs for each placement. */
#include "platform/topology.h"

#include <errno.h>
#include <hwloc.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Says why hwloc refused the text. */
static bool fail_on_xml(const char *path, const char *text, struct evac_error *error)
{
    static const char attribute[] = "version=";
    const char *tag = strstr(text, "<topology");
    const char *found = tag ? memmem(tag, strcspn(tag, ">"), attribute, strlen(attribute)) : NULL;
    const char *version = found ? found + strlen(attribute) : "";
    version += strspn(version, "\"'");
    unsigned readable = hwloc_get_api_version() >> 16;
    if (strtol(version, NULL, 10) <= (long)readable)
        return FAIL(error, "HWLOC_XMLFILE=%s is not XML as lstopo writes it", path);
    return FAIL(error,
                "HWLOC_XMLFILE=%s is too new: its format is version %.*s, and this build has hwloc "
                "%s; write it again with 'lstopo --export-xml-flags v%u'",
                path, (int)strspn(version, "0123456789."), version, HWLOC_VERSION, readable);
}

/* Reads the file itself, because hwloc's parser rejects Windows line ends. */
static bool load_xml(hwloc_topology_t hwloc, const char *path, struct evac_error *error)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\r')
            text[i] = '\n';
    bool loaded = false;
    if (!file || ferror(file))
        error_format(error, "cannot read HWLOC_XMLFILE=%s: %s", path, strerror(errno));
    else
        loaded = (length > 0 && length < INT_MAX &&
                  hwloc_topology_set_xmlbuffer(hwloc, text, (int)length + 1) == 0 &&
                  hwloc_topology_load(hwloc) == 0) ||
                 fail_on_xml(path, length > 0 ? text : "", error);
    free(text);
    if (file)
        fclose(file);
    return loaded;
}

/* Loads a described topology explicitly: hwloc would silently use the real one after an error. */
static bool load_hwloc(hwloc_topology_t hwloc, struct evac_error *error)
{
    const char *file = getenv("HWLOC_XMLFILE");
    const char *synthetic = getenv("HWLOC_SYNTHETIC");
    /* Keep forbidden nodes: a CPU may belong to one, as cpusets forbid every node without
     * memory. */
    hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (file && *file)
        return load_xml(hwloc, file, error);
    if (synthetic && *synthetic && hwloc_topology_set_synthetic(hwloc, synthetic) != 0)
        return FAIL(error, "HWLOC_SYNTHETIC=%s is not a topology description", synthetic);
    if (hwloc_topology_load(hwloc) != 0)
        return FAIL(error, "cannot read the machine's topology: %s", strerror(errno));
    return true;
}

/* hwloc applies the cgroup's cpuset, but not an affinity mask from taskset or a batch system. */
static bool restrict_to_allowed_cpus(const struct topology *topology, struct evac_error *error)
{
    hwloc_topology_t hwloc = topology->hwloc;
    hwloc_bitmap_t mask = hwloc_bitmap_alloc_full();
    bool done =
        mask &&
        (!topology->is_this_machine || hwloc_get_cpubind(hwloc, mask, HWLOC_CPUBIND_THREAD) == 0) &&
        hwloc_bitmap_and(mask, mask, hwloc_topology_get_allowed_cpuset(hwloc)) == 0 &&
        hwloc_topology_restrict(hwloc, mask, 0) == 0;
    int cause = errno;
    hwloc_bitmap_free(mask);
    return done || FAIL(error, "cannot apply the inherited CPU mask: %s", strerror(cause));
}

static hwloc_obj_t next_node(const struct topology *topology, hwloc_obj_t node)
{
    return hwloc_get_next_obj_by_type(topology->hwloc, HWLOC_OBJ_NUMANODE, node);
}

static bool is_allowed(const struct topology *topology, hwloc_obj_t node)
{
    return hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(topology->hwloc), node->os_index);
}

static bool list_memory_nodes(struct topology *topology, struct evac_error *error)
{
    int count = 0;
    for (hwloc_obj_t node = NULL; (node = next_node(topology, node));)
        count += is_allowed(topology, node) || !hwloc_bitmap_iszero(node->cpuset);
    if (count > MAX_NODES)
        return FAIL(error, "the machine has %d NUMA nodes; the limit is %d", count, MAX_NODES);

    bool sizes_known = hwloc_get_root_obj(topology->hwloc)->total_memory > 0;
    for (hwloc_obj_t node = NULL; (node = next_node(topology, node));) {
        if (node->os_index > MAX_NODE_ID)
            return FAIL(error, "NUMA node %u is past the limit, %d", node->os_index, MAX_NODE_ID);
        if (sizes_known && node->attr->numanode.local_memory == 0)
            continue;
        if (is_allowed(topology, node))
            node_list_add(&topology->memory_nodes, (int)node->os_index);
        else
            topology->has_forbidden_memory = true;
    }
    return topology->memory_nodes.count > 0 || FAIL(error, "no allowed NUMA node has memory");
}

/* hwloc gives a subtype, such as HBM or CXL-DRAM, to the special memory that it recognises. */
static bool is_ordinary_memory(hwloc_obj_t node)
{
    return !node->subtype || strcmp(node->subtype, "DRAM") == 0;
}

/* Memory-only nodes, such as CXL, also list the CPUs near them, but list more than a CPU's own. */
static bool is_likelier_home(hwloc_obj_t node, hwloc_obj_t other)
{
    int more_cpus = hwloc_bitmap_weight(node->cpuset) - hwloc_bitmap_weight(other->cpuset);
    if (more_cpus != 0)
        return more_cpus < 0;
    return is_ordinary_memory(node) && !is_ordinary_memory(other);
}

/* A CPU's NUMA node, out of `candidates`. NULL if none lists it. */
static hwloc_obj_t home_of(const struct topology *topology, unsigned cpu,
                           hwloc_const_nodeset_t candidates)
{
    hwloc_obj_t best = NULL;
    for (hwloc_obj_t node = NULL; (node = next_node(topology, node));)
        if (hwloc_bitmap_isset(candidates, node->os_index) &&
            hwloc_bitmap_isset(node->cpuset, cpu) && (!best || is_likelier_home(node, best)))
            best = node;
    return best;
}

/* Runs before the CPU mask applies, which would make other processes' nodes look like CXL. */
static bool find_nodes_with_cpus(struct topology *topology)
{
    hwloc_const_nodeset_t all = hwloc_topology_get_topology_nodeset(topology->hwloc);
    if (!(topology->nodes_with_cpus = hwloc_bitmap_alloc()))
        return false;
    for (hwloc_obj_t thread = NULL;
         (thread = hwloc_get_next_obj_by_type(topology->hwloc, HWLOC_OBJ_PU, thread));) {
        hwloc_obj_t home = home_of(topology, thread->os_index, all);
        if (home && hwloc_bitmap_set(topology->nodes_with_cpus, home->os_index) != 0)
            return false;
    }
    return true;
}

static bool has_cpus(const struct topology *topology, int node)
{
    return hwloc_bitmap_isset(topology->nodes_with_cpus, (unsigned)node);
}

/* A cpuset may allow only memory without CPUs. Then there is nothing else to interleave over. */
static void list_interleave_nodes(struct topology *topology)
{
    for (unsigned i = 0; i < topology->memory_nodes.count; i++)
        if (has_cpus(topology, topology->memory_nodes.ids[i]))
            node_list_add(&topology->interleave_nodes, topology->memory_nodes.ids[i]);
    if (topology->interleave_nodes.count == 0)
        topology->interleave_nodes = topology->memory_nodes;
}

/* From the topology's matrix of latencies. UINT32_MAX if it has none for the pair. */
static uint64_t node_distance(hwloc_topology_t hwloc, int from, int to)
{
    struct hwloc_distances_s *matrix;
    unsigned count = 1;
    if (hwloc_distances_get_by_type(hwloc, HWLOC_OBJ_NUMANODE, &count, &matrix,
                                    HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0) != 0 ||
        count == 0)
        return UINT32_MAX;
    hwloc_uint64_t there = UINT32_MAX, back;
    hwloc_distances_obj_pair_values(
        matrix, hwloc_get_numanode_obj_by_os_index(hwloc, (unsigned)from),
        hwloc_get_numanode_obj_by_os_index(hwloc, (unsigned)to), &there, &back);
    hwloc_distances_release(hwloc, matrix);
    return min_size(there, UINT32_MAX);
}

/* A sort key: distance; among equals, nodes with CPUs first; then the nearest in the tree. */
static uint64_t remoteness(const struct topology *topology, hwloc_obj_t thread, int from, int to)
{
    uint64_t levels = 0;
    for (; thread && !hwloc_bitmap_isset(thread->nodeset, (unsigned)to); thread = thread->parent)
        levels++;
    return node_distance(topology->hwloc, from, to) << 32 |
           (uint64_t)!has_cpus(topology, to) << 31 | levels;
}

static int nearest_memory(const struct topology *topology, hwloc_obj_t thread, int node)
{
    const struct node_list *candidates = &topology->memory_nodes;
    if (node_list_find(candidates, node) < candidates->count)
        return node;
    int nearest = NO_NODE;
    uint64_t least = UINT64_MAX;
    for (unsigned i = 0; i < candidates->count; i++) {
        uint64_t key = remoteness(topology, thread, node, candidates->ids[i]);
        if (key < least) {
            least = key;
            nearest = candidates->ids[i];
        }
    }
    return nearest;
}

static struct place describe(const struct topology *topology, hwloc_obj_t thread)
{
    struct place place = {.cpu = thread->os_index, .core = thread->logical_index};
    hwloc_obj_t home = home_of(topology, place.cpu, topology->nodes_with_cpus);
    place.node = home ? (int)home->os_index : topology->memory_nodes.ids[0];
    place.memory_node = nearest_memory(topology, thread, place.node);
    for (hwloc_obj_t above = thread->parent; above; above = above->parent) {
        if (above->type == HWLOC_OBJ_CORE) {
            place.core = above->logical_index;
        } else if (above->type == HWLOC_OBJ_PACKAGE) {
            place.package = above->logical_index;
        } else if (hwloc_obj_type_is_dcache(above->type)) {
            place.cache = above->logical_index;
            place.cache_bytes = above->attr->cache.size;
        }
    }
    return place;
}

/* A CPU's rank at a level is its position among its siblings in the level above. */
enum level { PACKAGE, NODE, CACHE, CORE, THREAD, LEVELS };

struct ranked_place {
    unsigned ranks[LEVELS];
    uint64_t key;
    struct place place;
};

static enum level first_difference(const struct place *a, const struct place *b)
{
    if (a->package != b->package)
        return PACKAGE;
    if (a->node != b->node)
        return NODE;
    if (a->cache != b->cache)
        return CACHE;
    return a->core != b->core ? CORE : THREAD;
}

/* hwloc lists CPUs in tree order, so each step increments one rank and zeroes those below it. */
static void rank_places(struct topology *topology, const unsigned *kinds,
                        struct ranked_place *ranked)
{
    for (unsigned i = 0; i < topology->cpu_count; i++) {
        struct ranked_place *this = &ranked[i];
        this->place = describe(topology, hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PU, i));
        if (i > 0) {
            enum level level = first_difference(&ranked[i - 1].place, &this->place);
            memcpy(this->ranks, ranked[i - 1].ranks, (level + 1) * sizeof this->ranks[0]);
            this->ranks[level]++;
        }
        this->place.kind = kinds[i];
        topology->kind_count = (unsigned)max_size(topology->kind_count, kinds[i] + 1);
        this->place.smt_rank = this->ranks[THREAD];
        topology->core_count += this->ranks[THREAD] == 0;
        topology->package_count = this->ranks[PACKAGE] + 1;
        node_list_add(&topology->cpu_nodes, this->place.node);
    }
}

static int by_key(const void *left, const void *right)
{
    const struct ranked_place *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static bool order_places(struct topology *topology)
{
    /* A placement is a sort order: the level named last changes fastest. */
    static const enum level significance[][LEVELS] = {
        [PLACEMENT_COMPACT] = {THREAD, PACKAGE, NODE, CACHE, CORE},
        [PLACEMENT_SCATTER] = {THREAD, CORE, CACHE, NODE, PACKAGE},
    };
    unsigned count = topology->cpu_count;
    struct ranked_place *ranked = calloc(count, sizeof *ranked);
    topology->orders[PLACEMENT_COMPACT] = calloc(count, sizeof(struct place));
    topology->orders[PLACEMENT_SCATTER] = calloc(count, sizeof(struct place));
    unsigned *kinds = calloc(count, sizeof *kinds);
    if (!ranked || !topology->orders[PLACEMENT_COMPACT] || !topology->orders[PLACEMENT_SCATTER] ||
        !kinds || !rank_core_kinds(topology->hwloc, kinds)) {
        free(ranked);
        free(kinds);
        return false;
    }

    rank_places(topology, kinds, ranked);
    free(kinds);
    for (size_t placement = 0; placement < COUNT_OF(significance); placement++) {
        for (unsigned i = 0; i < count; i++) {
            ranked[i].key = ranked[i].place.kind;
            for (unsigned level = 0; level < LEVELS; level++)
                ranked[i].key =
                    ranked[i].key << 12 | ranked[i].ranks[significance[placement][level]];
        }
        qsort(ranked, count, sizeof *ranked, by_key);
        for (unsigned i = 0; i < count; i++)
            topology->orders[placement][i] = ranked[i].place;
    }
    free(ranked);
    return true;
}

static bool survey(struct topology *topology, struct evac_error *error)
{
    if (!load_hwloc(topology->hwloc, error))
        return false;
    topology->is_this_machine = hwloc_topology_is_thissystem(topology->hwloc);
    topology->huge_page_bytes = memory_huge_page_bytes();
    if (!find_nodes_with_cpus(topology))
        return FAIL(error, "out of memory for the topology");
    if (!restrict_to_allowed_cpus(topology, error) || !list_memory_nodes(topology, error))
        return false;
    list_interleave_nodes(topology);
    topology->cpu_count = (unsigned)hwloc_get_nbobjs_by_type(topology->hwloc, HWLOC_OBJ_PU);
    return order_places(topology) || FAIL(error, "out of memory for the topology");
}

struct topology *topology_load(struct evac_error *error)
{
    struct topology *topology = calloc(1, sizeof *topology);
    if (!topology || hwloc_topology_init(&topology->hwloc) != 0) {
        error_format(error, "out of memory for the topology");
        free(topology);
        return NULL;
    }
    if (!survey(topology, error)) {
        topology_destroy(topology);
        return NULL;
    }
    return topology;
}

void topology_destroy(struct topology *topology)
{
    if (!topology)
        return;
    hwloc_topology_destroy(topology->hwloc);
    hwloc_bitmap_free(topology->nodes_with_cpus);
    free(topology->orders[PLACEMENT_COMPACT]);
    free(topology->orders[PLACEMENT_SCATTER]);
    free(topology);
}

struct topology topology_of_kind(const struct topology *whole, unsigned kind)
{
    struct topology part = *whole;
    part.kind_count = 1;
    part.cpu_count = part.core_count = part.package_count = part.cpu_nodes.count = 0;
    const struct place *places = whole->orders[PLACEMENT_COMPACT];
    unsigned first = 0; /* both orders have a kind's CPUs together, at the same positions */
    while (places[first].kind != kind)
        first++;
    for (unsigned i = first; i < whole->cpu_count && places[i].kind == kind; i++) {
        part.cpu_count++;
        part.core_count += places[i].smt_rank == 0;
        part.package_count +=
            i == first || (places[i].smt_rank == 0 && places[i].package != places[i - 1].package);
        node_list_add(&part.cpu_nodes, places[i].node);
    }
    part.orders[PLACEMENT_COMPACT] += first;
    part.orders[PLACEMENT_SCATTER] += first;
    return part;
}

const struct place *topology_place(const struct topology *topology, enum placement placement,
                                   unsigned worker)
{
    return &topology->orders[placement][worker % topology->cpu_count];
}

uint64_t topology_node_bytes(const struct topology *topology, int node)
{
    hwloc_obj_t object = hwloc_get_numanode_obj_by_os_index(topology->hwloc, (unsigned)node);
    return object ? object->attr->numanode.local_memory : 0;
}

uint64_t topology_cache_bytes(const struct topology *topology, enum placement placement,
                              unsigned workers)
{
    const struct place *places = topology->orders[placement];
    uint64_t bytes = 0;
    for (unsigned i = 0; i < min_size(workers, topology->cpu_count); i++) {
        unsigned first = 0;
        while (places[first].cache != places[i].cache)
            first++;
        if (first == i)
            bytes += places[i].cache_bytes;
    }
    return bytes;
}

int topology_pin_thread(const struct topology *topology, unsigned cpu)
{
    if (!topology->is_this_machine)
        return ENOTSUP;
    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(topology->hwloc, cpu);
    if (hwloc_set_cpubind(topology->hwloc, thread->cpuset, HWLOC_CPUBIND_THREAD) != 0)
        return errno;
    return sched_getcpu() == (int)cpu ? 0 : EINVAL;
}
