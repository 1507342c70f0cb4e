/*
 * The machine's topology, restricted to the CPU mask that the process inherited, and the order in
 * which workers are placed on its CPUs. CPU and node numbers are the kernel's.
 */
#pragma once

#include "platform/core_kinds.h"
#include "platform/error.h"
#include "platform/memory.h"

enum { MAX_WORKERS = 1024 };

/*
 * Both placements fill the fastest kind of core before the next. Within a kind, they put a worker
 * on every core before they use a core's second hardware thread.
 */
enum placement {
    PLACEMENT_COMPACT, /* fills a cache, node and package before the next */
    PLACEMENT_SCATTER, /* spreads over packages, then nodes, then last-level caches */
};

/* One hardware thread. */
struct place {
    unsigned cpu;
    int node;
    int memory_node; /* `node` if it is in `memory_nodes`, else the nearest one that is */
    unsigned package;
    unsigned cache; /* the last-level cache */
    unsigned core;
    unsigned kind;     /* of core: 0 for the fastest that the process may use */
    unsigned smt_rank; /* 0 for the first allowed thread of its core */
    uint64_t cache_bytes;
};

struct topology {
    struct hwloc_topology *hwloc; /* <hwloc.h> is large, and few users of this header need it */
    bool is_this_machine; /* false for a file or a synthetic description: nothing can be bound */
    unsigned package_count;
    unsigned core_count;
    unsigned cpu_count;
    unsigned kind_count;
    struct place *orders[2]; /* every allowed CPU, by enum placement */
    struct node_list cpu_nodes;
    struct node_list memory_nodes;          /* nodes that have memory and that the cpuset allows */
    struct node_list interleave_nodes;      /* of those, the ones that have CPUs */
    struct hwloc_bitmap_s *nodes_with_cpus; /* whether or not the process may use the CPUs */
    bool has_forbidden_memory;
    size_t huge_page_bytes; /* this kernel's, even for a made-up machine */
};

struct topology *topology_load(struct evac_error *error);
void topology_destroy(struct topology *topology);

/*
 * The topology with only the CPUs of one kind, which is below `kind_count`. It borrows from
 * `whole`, so it is not destroyed, and must not outlive it.
 */
struct topology topology_of_kind(const struct topology *whole, unsigned kind);

/* The CPU for a worker. With more workers than CPUs, the order wraps around. */
const struct place *topology_place(const struct topology *topology, enum placement placement,
                                   unsigned worker);

/* The size of a node's memory, or 0 if unknown. */
uint64_t topology_node_bytes(const struct topology *topology, int node);

/* The total size of the last-level caches that the first `workers` workers use. */
uint64_t topology_cache_bytes(const struct topology *topology, enum placement placement,
                              unsigned workers);

/* Pins the calling thread, and checks that it now runs on that CPU. Returns an errno, or 0. */
int topology_pin_thread(const struct topology *topology, unsigned cpu);
