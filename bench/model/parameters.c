#include "model/parameters.h"

#include "benchmarks/benchmarks.h"
#include "engine/engine.h"
#include "jvm/twin.h"
#include "policy/cost_model.h"
#include "scenes/shape.h"
#include "scenes/workload.h"
#include "trial/closed_loop.h"

#include <stdlib.h>
#include <string.h>

static DEFINE_NAME_TABLE(engine_names, engine_at);
static DEFINE_NAME_TABLE(model_names, cost_model_at);
static DEFINE_NAME_TABLE(shape_names, shape_at);
static DEFINE_NAME_TABLE(workload_names, workload_at);

/* Those of all engines. No two engines have one of the same name. */
static struct name tactic_names(size_t index)
{
    for (size_t i = 0; engine_at(i); i++) {
        const struct engine_term *tactics = engine_at(i)->tactics;
        for (size_t t = 0; t < MAX_TACTICS && tactics[t].name; t++)
            if (index-- == 0)
                return (struct name){tactics[t].name, tactics[t].help};
    }
    return (struct name){0};
}

static struct name setting_choice(const char *key, size_t index)
{
    for (size_t i = 0;; i++) {
        const struct engine_setting *setting = engine_setting_named(engine_at(i), key);
        if (setting)
            return (struct name){setting->choices[index].name, setting->choices[index].help};
    }
}

#define DEFINE_SETTING_NAMES(key)                \
    static struct name key##_names(size_t index) \
    {                                            \
        return setting_choice(#key, index);      \
    }

DEFINE_SETTING_NAMES(victim)
DEFINE_SETTING_NAMES(array_tasks)
DEFINE_SETTING_NAMES(plab_growth)
DEFINE_SETTING_NAMES(scan_order)
DEFINE_SETTING_NAMES(kept_regions)

static struct name placement_names(size_t index)
{
    static const struct name names[] = {
        [PLACEMENT_COMPACT] = {"compact", "fill a cache, node and package before the next"},
        [PLACEMENT_SCATTER] = {"scatter", "spread over packages, then nodes, then caches"},
        {0},
    };
    return names[index];
}

static struct name memory_names(size_t index)
{
    static const struct name names[] = {
        {"local", "spread the regions over the workers' nodes"},
        {"interleave", "page by page over all nodes"},
        {"bind:N", "all on node N; without :N, on the first worker's"},
        {0},
    };
    return names[index];
}

static struct name binding_names(size_t index)
{
    return memory_names(index + 2);
}

static struct name page_names(size_t index)
{
    static const struct name names[] = {
        {"huge", "transparent huge pages"}, {"small", "base pages"}, {0}};
    return names[index];
}

struct name serial_or_parallel(size_t index)
{
    static const struct name names[] = {
        {"serial", "on one thread"}, {"parallel", "on all workers"}, {0}};
    return names[index];
}

/* The counts at which a compact pool has just filled a cache, a node, a package or all cores. */
static void add_boundaries(const struct machine *machine, json_t *values)
{
    const struct topology *topology = machine->topology;
    const struct place *first = topology_place(topology, PLACEMENT_COMPACT, 0);
    for (unsigned count = 1; count < min_size(machine->usable_cpus, topology->cpu_count); count++) {
        const struct place *last = topology_place(topology, PLACEMENT_COMPACT, count - 1);
        const struct place *next = topology_place(topology, PLACEMENT_COMPACT, count);
        bool ends_level = next->package != last->package || next->smt_rank > 0 ||
                          (last->node == first->node && next->node != first->node) ||
                          (last->cache == first->cache && next->cache != first->cache);
        if (last->smt_rank == 0 && ends_level)
            json_array_append_new(values, json_integer(count));
    }
}

static bool parse_workers(const char *text, const struct machine *machine, json_t *values,
                          struct evac_error *error)
{
    (void)error;
    /* "16?" is 16 where the machine has that many, or else the most that the grid offers. */
    char *end;
    unsigned long wish = strtoul(text, &end, 10), most = 1;
    bool is_wish = wish > 0 && same_text(end, "?");
    bool has_grid = same_text(text, "grid") || same_text(text, "sweep");
    for (unsigned workers = 1; workers <= machine->usable_cpus; workers *= 2) {
        most = workers;
        if (has_grid)
            json_array_append_new(values, json_integer(workers));
    }
    if (is_wish)
        json_array_append_new(
            values, json_integer((json_int_t)(wish <= machine->usable_cpus ? wish : most)));
    if (same_text(text, "boundaries"))
        add_boundaries(machine, values);
    if (same_text(text, "all") || same_text(text, "sweep") || same_text(text, "boundaries"))
        json_array_append_new(values, json_integer(machine->usable_cpus));
    return json_array_size(values) > 0;
}

static bool parse_live(const char *text, const struct machine *machine, json_t *values,
                       struct evac_error *error)
{
    (void)error;
    if (!same_text(text, "beyond-caches"))
        return false;
    uint64_t caches =
        topology_cache_bytes(machine->topology, PLACEMENT_COMPACT, machine->usable_cpus);
    json_array_append_new(values, json_count(round_up(caches > 0 ? 4 * caches : 128 * MIB, MIB)));
    return true;
}

static bool parse_placement(const char *text, const struct machine *machine, json_t *values,
                            struct evac_error *error)
{
    (void)error;
    if (!same_text(text, "sweep"))
        return false;
    const struct topology *topology = machine->topology;
    json_array_append_new(values, json_string("compact"));
    for (unsigned worker = 0; worker < topology->cpu_count; worker++)
        if (topology_place(topology, PLACEMENT_COMPACT, worker)->cpu !=
            topology_place(topology, PLACEMENT_SCATTER, worker)->cpu)
            return json_array_append_new(values, json_string("scatter")) == 0;
    return true;
}

static bool parse_binding(const char *text, const struct machine *machine, json_t *values,
                          struct evac_error *error)
{
    if (strncmp(text, "bind", 4) != 0)
        return false;
    const struct node_list *nodes = &machine->topology->memory_nodes;
    int node = same_text(text, "bind")
                   ? topology_place(machine->topology, PLACEMENT_COMPACT, 0)->memory_node
                   : bound_node(text);
    if (node_list_find(nodes, node) < nodes->count)
        return json_array_append_new(values, json_sprintf("bind:%d", node)) == 0;

    char *list = NULL;
    for (unsigned i = 0; i < nodes->count; i++)
        append_text(&list, ", ", "bind:%d", nodes->ids[i]);
    error_format(error, "'%s' names no node with memory for this process; there is %s", text, list);
    free(list);
    return false;
}

static bool parse_path(const char *text, const struct machine *machine, json_t *values,
                       struct evac_error *error)
{
    (void)machine;
    return json_array_append_new(values, json_string(text)) == 0 ||
           FAIL(error, "the path is not UTF-8");
}

#define TIB 0x1p40

static const struct parameter parameters[] = {
    {"engine", "what copies the objects", .choices = engine_names},
    {"without", "a tactic that the engine is to do without (auto: none)", .choices = tactic_names,
     .has_auto = true},
    {"victim", "g1: whose deque a thief tries (auto: last)", .choices = victim_names,
     .has_auto = true},
    {"array_tasks", "g1: the tasks that a long array has (auto: single)",
     .choices = array_tasks_names, .has_auto = true},
    {"plab_growth", "g1: how adaptive PLABs grow within a pause (auto: none)",
     .choices = plab_growth_names, .has_auto = true},
    {"scan_order", "copy-forward: the order in which copies are scanned (auto: hot-fields)",
     .choices = scan_order_names, .has_auto = true},
    {"marked_share",
     "copy-forward: the share of young regions that are marked instead of evacuated",
     .unit = UNIT_FRACTION, .max = 1, .has_auto = true},
    {"kept_regions", "copy-forward: what becomes of regions that are not emptied (auto: sweep)",
     .choices = kept_regions_names, .has_auto = true},
    {"cache_limit", "copy-forward: cache descriptors outside the heap (auto: any number)", .min = 1,
     .max = 1e9, .has_auto = true},
    {"packet_limit", "copy-forward: work packets (auto: 2048, and 16 a worker)", .min = 1,
     .max = 1e9, .has_auto = true},
    {"shape", "the graph that is copied", .choices = shape_names},
    {"chains", "equal chains in the list shape (auto: 1)", .min = 1, .max = MAX_WORKERS,
     .has_auto = true},
    {"array_length", "elements in each array of the ref-array shape (auto: 16384)", .min = 64,
     .max = 1e9, .has_auto = true},
    {"heap_dump", "an HPROF file, plain or gzipped, to copy in place of a shape", .has_auto = true,
     .parse_special = parse_path},
    {"workload", "the program that runs between pauses", .choices = workload_names},
    {"model", "the cost model that the policy uses, or the only one to score (auto: score all)",
     .choices = model_names, .has_auto = true},
    {"terminator", "how idle workers agree that the work is done", .choices = terminator_names,
     .has_auto = true},
    {"pattern", "how the tasks depend on each other", .choices = pattern_names},
    {"merge", "how per-thread states are merged (auto: serial)", .choices = merge_names,
     .has_auto = true},
    {"workers",
     "threads; or 'all', 'grid' (1, 2, 4 ...), 'sweep' (both), 'boundaries', 'N?' (N at most)",
     .min = 1, .max = MAX_WORKERS, .parse_special = parse_workers},
    {"placement", "where workers go, cores before SMT siblings; 'sweep' for both where they differ",
     .choices = placement_names, .parse_special = parse_placement},
    {"memory", "where the heap's pages go", .choices = memory_names,
     .parse_special = parse_binding},
    {"pages", "the heap's page size", .choices = page_names},
    {"live", "bytes that survive a pause; or 'beyond-caches', four times the last-level caches",
     .unit = UNIT_BYTES, .min = 64 * KIB, .max = TIB, .parse_special = parse_live},
    {"heap", "heap size (auto: enough)", .unit = UNIT_BYTES, .min = 2 * MIB, .max = TIB,
     .has_auto = true},
    {"region_size", "region size, a power of two", .unit = UNIT_BYTES, .min = MIB, .max = 32 * MIB},
    {"plab_size", "a fixed size for copy buffers (auto: adaptive)", .unit = UNIT_BYTES,
     .min = 2 * KIB, .max = 16 * MIB, .has_auto = true},
    {"young_size", "eden bytes allocated between pauses (auto: 4 x live, or the policy's choice)",
     .unit = UNIT_BYTES, .min = MIB, .max = TIB, .has_auto = true},
    {"tenuring", "the age at which objects are promoted; for the policy, the highest",
     .max = MAX_AGE},
    {"reclaim_ratio", "humongous bytes that die in each default eden, over the live bytes",
     .unit = UNIT_RATIO, .max = 16},
    {"confidence", "G1ConfidencePercent: the safety margin, in hundredths of a deviation",
     .max = 1000},
    {"pauses", "pauses in a series; the first five are not scored (auto: see --allocation)",
     .min = 6, .max = 1e6, .has_auto = true},
    {"allocation", "eden bytes that the workload allocates in all", .unit = UNIT_BYTES, .min = MIB,
     .max = 1024 * TIB},
    {"cache_share", "the share of the heap that the cache workload's table takes",
     .unit = UNIT_FRACTION, .max = 1},
    {"buffered",
     "bytes of its latest 1 KiB arrays that the cache workload keeps alive (auto: none)",
     .unit = UNIT_BYTES, .min = KIB, .max = TIB, .has_auto = true},
    {"mixed", "how the policy runs a mixed pause (auto: abortable)", .choices = mixed_names,
     .has_auto = true},
    {"mixed_pauses", "G1MixedGCCountTarget: the most mixed pauses after one marking (auto: 8)",
     .min = 1, .max = 1e6, .has_auto = true},
    {"pause_interval",
     "GCPauseIntervalMillis: no window this long may hold more than a goal of pause (auto: the "
     "goal + 1ms)",
     .unit = UNIT_NS, .min = 1e3, .max = 3600e9, .has_auto = true},
    {"rules", "whose arithmetic the policy follows, where releases differ", .choices = rule_names},
    {"ihop", "when marking starts", .choices = ihop_names},
    {"verify", "which pauses of the policy are verified", .choices = verify_names},
    {"young_memory",
     "with --old-memory, the part of the heap that stays with the workers (auto: a quarter)",
     .unit = UNIT_BYTES, .min = 4 * MIB, .max = TIB, .has_auto = true},
    {"tasks", "tasks in a phase", .min = 1, .max = 1e8},
    {"states", "per-thread states to merge", .min = 1, .max = MAX_WORKERS},
    {"regions", "young regions, each with a counter in every state", .min = 1, .max = 1 << 20},
    {"old_size", "bytes in the old generation", .unit = UNIT_BYTES, .min = MIB, .max = TIB},
    {"old_memory", "split memory: bind:N puts the old regions on node N (auto: with the young)",
     .choices = binding_names, .has_auto = true, .parse_special = parse_binding},
    {"initial_heap", "the heap's size at first; it expands as needed (auto: all of it)",
     .unit = UNIT_BYTES, .min = MIB, .max = TIB, .has_auto = true},
    {"card_density", "the share of old cards that refer to a young object", .unit = UNIT_FRACTION,
     .max = 1},
    {"refined", "the share of those that are in remembered sets, not the log",
     .unit = UNIT_FRACTION, .max = 1},
    {"old_regions", "old regions in the initial collection set", .max = 1 << 20},
    {"optional_regions", "old regions for optional increments", .max = 1 << 20},
    {"increment_regions", "optional regions in one increment (auto: 4)", .min = 1, .max = 1 << 20,
     .has_auto = true},
    {"pause_goal",
     "MaxGCPauseMillis; in `pause`, no optional increment starts after it (auto: all run)",
     .unit = UNIT_NS, .min = 1e3, .max = 3600e9, .has_auto = true},
    {"fail_rate", "the share of copies that fail as if the heap were full", .unit = UNIT_FRACTION,
     .max = 1, .has_auto = true},
    {"code_roots", "compiled methods that refer to a young object", .max = 1e8},
    {"weak_refs", "weak references, and as many weak roots; half are dead", .max = 1e8},
    {"redirty", "how logged cards are dirtied again (auto: in parallel if there are many)",
     .choices = serial_or_parallel, .has_auto = true},
    {"cards", "entries in the workers' card logs", .min = 1, .max = 1e10},
    {"duplication", "times that each card is logged", .min = 1, .max = 1e6},
    {"subject", "what roofline measures", .choices = subject_names},
    {"runtime", "which side of the jvm benchmark runs", .choices = runtime_names},
    {"collector", "the JVM's collector", .choices = collector_names},
    {"references", "the JVM's references", .choices = reference_names},
    {"java", "the path of a HotSpot JDK's bin/java, 11 or later (auto: the one in PATH)",
     .has_auto = true, .parse_special = parse_path},
    {"seed", "seeds shapes and workloads", .max = 0x1p53 - 1},
    {"samples", "measured runs in each process, after one to warm up", .min = 1, .max = 1e6,
     .is_effort = true},
    {"forks", "fresh processes for each case", .min = 1, .max = 1e4, .is_effort = true},
};

const struct parameter *parameter_at(size_t index)
{
    return index < COUNT_OF(parameters) ? &parameters[index] : NULL;
}

const struct parameter *parameter_named(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (same_text(parameters[i].key, key))
            return &parameters[i];
    return NULL;
}
