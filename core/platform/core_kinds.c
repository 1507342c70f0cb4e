#include "platform/core_kinds.h"

#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

/*
 * A kind with at least this share of the next faster one's speed is the same kind. Favoured cores
 * run a few hundred MHz faster than their twins, and efficiency cores a quarter or more slower.
 */
#define SAME_KIND_SPEED 0.85

/*
 * Attributes that rank two kinds of core. The first that hwloc reports for both, with different
 * values, decides.
 */
enum measure { CAPACITY, MAX_FREQUENCY, BASE_FREQUENCY, MEASURES };

static const char *const measure_names[MEASURES] = {"LinuxCapacity", "FrequencyMaxMHz",
                                                    "FrequencyBaseMHz"};

/* One of hwloc's kinds. What it does not state is 0. */
struct stated_kind {
    unsigned index; /* rises with speed, if hwloc can rank the kinds */
    bool is_atom;   /* Intel's efficiency cores */
    double measures[MEASURES];
    unsigned joined; /* our kind */
};

static struct stated_kind read_kind(hwloc_topology_t hwloc, unsigned index)
{
    struct stated_kind kind = {.index = index};
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc_cpukinds_get_info(hwloc, index, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++) {
        if (strcmp(infos[i].name, "CoreType") == 0)
            kind.is_atom = strcmp(infos[i].value, "IntelCore") != 0 &&
                           strncmp(infos[i].value, "Intel", strlen("Intel")) == 0;
        for (unsigned measure = 0; measure < MEASURES; measure++)
            if (strcmp(infos[i].name, measure_names[measure]) == 0)
                kind.measures[measure] = (double)strtoul(infos[i].value, NULL, 10);
    }
    return kind;
}

static bool both_state(const struct stated_kind *a, const struct stated_kind *b,
                       enum measure measure)
{
    return a->measures[measure] > 0 && b->measures[measure] > 0;
}

static int fastest_first(const void *left, const void *right)
{
    const struct stated_kind *a = left, *b = right;
    if (a->is_atom != b->is_atom)
        return a->is_atom ? 1 : -1;
    for (enum measure measure = 0; measure < MEASURES; measure++)
        if (both_state(a, b, measure) && a->measures[measure] != b->measures[measure])
            return a->measures[measure] < b->measures[measure] ? 1 : -1;
    return (a->index < b->index) - (a->index > b->index);
}

/*
 * Base frequencies are compared only if nothing else is known, because Xeons give identical cores
 * different ones, by priority.
 */
static bool is_same_kind(const struct stated_kind *faster, const struct stated_kind *slower)
{
    bool is_compared = false;
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        if (!both_state(faster, slower, measure) || (measure == BASE_FREQUENCY && is_compared))
            continue;
        if (slower->measures[measure] < SAME_KIND_SPEED * faster->measures[measure])
            return false;
        is_compared = true;
    }
    return is_compared && faster->is_atom == slower->is_atom;
}

bool rank_core_kinds(hwloc_topology_t hwloc, unsigned *kind_of_cpu)
{
    int stated = hwloc_cpukinds_get_nr(hwloc, 0);
    unsigned count = stated > 0 ? (unsigned)stated : 0;
    struct stated_kind *kinds = calloc(count + 1, sizeof *kinds);
    if (!kinds)
        return false;
    for (unsigned i = 0; i < count; i++)
        kinds[i] = read_kind(hwloc, i);
    qsort(kinds, count, sizeof *kinds, fastest_first);
    for (unsigned i = 1; i < count; i++)
        kinds[i].joined = (unsigned)min_size(
            kinds[i - 1].joined + !is_same_kind(&kinds[i - 1], &kinds[i]), MAX_CORE_KINDS - 1);

    for (hwloc_obj_t cpu = NULL; (cpu = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_PU, cpu));) {
        int index = hwloc_cpukinds_get_by_cpuset(hwloc, cpu->cpuset, 0);
        unsigned at = 0; /* a CPU of no stated kind goes with the slowest */
        while (at + 1 < count && (int)kinds[at].index != index)
            at++;
        kind_of_cpu[cpu->logical_index] = kinds[at].joined;
    }
    free(kinds);
    return true;
}
