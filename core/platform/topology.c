/* Reading the machine's topology with hwloc, and ordering its CPUs for each placement. */
#include "platform/topology.h"

#include <errno.h>
#include <limits.h>
#include <numa.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the file itself, because hwloc's parser rejects Windows line ends. */
static bool load_xml(hwloc_topology_t hwloc, const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\r')
            text[i] = '\n';
    bool loaded = length > 0 && length < INT_MAX &&
                  hwloc_topology_set_xmlbuffer(hwloc, text, (int)length + 1) == 0 &&
                  hwloc_topology_load(hwloc) == 0;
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
        return load_xml(hwloc, file) ||
               FAIL(error, "HWLOC_XMLFILE=%s is missing, or not XML as lstopo writes it", file);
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

/*
 * A CPU's NUMA node. Memory-only nodes, such as CXL, also list the CPUs near them, so take the node
 * with the fewest CPUs that includes this one.
 */
static int node_of(const struct topology *topology, hwloc_obj_t thread)
{
    hwloc_obj_t best = NULL;
    for (hwloc_obj_t node = NULL; (node = next_node(topology, node));)
        if (hwloc_bitmap_isset(node->cpuset, thread->os_index) &&
            (!best || hwloc_bitmap_weight(node->cpuset) < hwloc_bitmap_weight(best->cpuset)))
            best = node;
    return best ? (int)best->os_index : topology->memory_nodes.ids[0];
}

static int nearest_memory(const struct topology *topology, int node)
{
    const struct node_list *candidates = &topology->memory_nodes;
    if (node_list_find(candidates, node) < candidates->count)
        return node;
    int nearest = candidates->ids[0];
    for (unsigned i = 1; i < candidates->count && topology->is_this_machine; i++)
        if (numa_distance(node, candidates->ids[i]) < numa_distance(node, nearest))
            nearest = candidates->ids[i];
    return nearest;
}

static struct place describe(const struct topology *topology, hwloc_obj_t thread)
{
    struct place place = {.cpu = thread->os_index, .core = thread->logical_index};
    place.node = node_of(topology, thread);
    place.memory_node = nearest_memory(topology, place.node);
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
static void rank_places(struct topology *topology, struct ranked_place *ranked)
{
    for (unsigned i = 0; i < topology->cpu_count; i++) {
        struct ranked_place *this = &ranked[i];
        this->place = describe(topology, hwloc_get_obj_by_type(topology->hwloc, HWLOC_OBJ_PU, i));
        if (i > 0) {
            enum level level = first_difference(&ranked[i - 1].place, &this->place);
            memcpy(this->ranks, ranked[i - 1].ranks, (level + 1) * sizeof this->ranks[0]);
            this->ranks[level]++;
        }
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
    if (!ranked || !topology->orders[PLACEMENT_COMPACT] || !topology->orders[PLACEMENT_SCATTER]) {
        free(ranked);
        return false;
    }

    rank_places(topology, ranked);
    for (size_t placement = 0; placement < COUNT_OF(significance); placement++) {
        for (unsigned i = 0; i < count; i++) {
            ranked[i].key = 0;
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
    if (!restrict_to_allowed_cpus(topology, error))
        return false;
    topology->cpu_count = (unsigned)hwloc_get_nbobjs_by_type(topology->hwloc, HWLOC_OBJ_PU);
    return list_memory_nodes(topology, error) &&
           (order_places(topology) || FAIL(error, "out of memory for the topology"));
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
    free(topology->orders[PLACEMENT_COMPACT]);
    free(topology->orders[PLACEMENT_SCATTER]);
    free(topology);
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
