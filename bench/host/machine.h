/* What this process may use of the machine: its topology, within its mask and its cgroup. */
#pragma once

#include "base/text.h"
#include "platform/topology.h"

/* 0 where there is no limit. */
struct cgroup_limits {
    double cpus;
    uint64_t memory_bytes;
};

/* The tightest limits on the way up from this process's cgroup. `root` is "" except in tests. */
struct cgroup_limits read_cgroup_limits(const char *root);

struct machine {
    struct topology *topology;
    struct cgroup_limits cgroup;
    unsigned allowed_cpus; /* in the real mask, whatever the topology says */
    unsigned usable_cpus;  /* of those, what a sweep takes: one kind, within the quota */
    uint64_t available_bytes;
};

bool machine_load(struct machine *machine, struct evac_error *error);
void machine_release(struct machine *machine);

/* Sets `usable_cpus` to that many, or to as many as the mask and the quota allow. */
void machine_use_cpus(struct machine *machine, unsigned cpus);

/* "performance", "efficiency", then "efficiency:2" and so on. */
const char *core_kind_name(unsigned kind);

/* Its CPUs, as in "0-7,16-23". */
const char *core_kind_cpus(const struct topology *topology, unsigned kind);

/* The first line of a small file, without its end; NULL if there is none. */
const char *read_first_line(const char *path);

/* The text after "KEY:" in a file such as /proc/meminfo; NULL if there is none. */
const char *read_field(const char *path, const char *key);

/* Free or reclaimable on one node of this machine; 0 if the kernel does not tell. */
uint64_t node_available_bytes(int node);
