/* Whatever about a machine can move a pause's time. What it does not tell is NULL or NaN. */
#pragma once

#include "host/facts.h"
#include "host/machine.h"

struct host_cache {
    double level;
    double size_bytes;
    double count;
    double shared_by_cpus;
};

struct host_caches {
    VECTOR_MEMBERS(struct host_cache);
};

struct host_topology {
    double packages;
    double cpu_nodes;
    double memory_nodes;
    double cores;
    double cpus;
    double cores_in_first_package;
    bool made_up; /* it comes from a file or a variable, not from the machine */
};

struct host {
    const char *architecture;
    const char *kernel;
    const char *cpu_model;
    const char *atomics;
    struct host_caches caches;
    struct texts core_kinds;  /* a CPU list for each, slowest first */
    double performance_cores; /* of the fastest kind; NaN if there is only one */
    double performance_cpus;
    struct host_topology topology;
    double present_cpus;
    const char *allowed_cpus;
    double quota_cpus;
    const char *governor;
    enum answer turbo;
    double memory_bytes;
    double memory_limit_bytes;
    double page_bytes;
    double huge_page_bytes;
    const char *transparent_huge_pages;
    double numa_balancing;
    struct texts hwloc_variables;
};

/* The members, by type and name, for code that treats all alike. A name is also a key in result
 * files, so it must not change. A number is stored as an integer. */
#define TOPOLOGY_MEMBERS(X)           \
    X(number, packages)               \
    X(number, cpu_nodes)              \
    X(number, memory_nodes)           \
    X(number, cores)                  \
    X(number, cpus)                   \
    X(number, cores_in_first_package) \
    X(flag, made_up)

#define HOST_MEMBERS(X)                   \
    X(text, architecture)                 \
    X(text, kernel)                       \
    X(text, cpu_model)                    \
    X(text, atomics)                      \
    X(caches, caches)                     \
    X(texts, core_kinds)                  \
    X(optional_number, performance_cores) \
    X(optional_number, performance_cpus)  \
    X(topology, topology)                 \
    X(number, present_cpus)               \
    X(text, allowed_cpus)                 \
    X(real, quota_cpus)                   \
    X(text, governor)                     \
    X(answer, turbo)                      \
    X(number, memory_bytes)               \
    X(number, memory_limit_bytes)         \
    X(number, page_bytes)                 \
    X(number, huge_page_bytes)            \
    X(text, transparent_huge_pages)       \
    X(number, numa_balancing)             \
    X(texts, hwloc_variables)

/* It lasts until the program exits. */
struct host *describe_host(const struct machine *machine);

/* Appends all its facts, those of the topology among them. A NULL host has none. */
void add_host_facts(struct facts *facts, const struct host *host);

/* "kernel (6.1 against 6.8), caches"; NULL if they describe the same machine, or one is NULL. */
const char *host_differences(const struct host *before, const struct host *after);

/* Whether the processors are the same, whatever the kernel and its settings. */
bool same_hardware(const struct host *a, const struct host *b);
