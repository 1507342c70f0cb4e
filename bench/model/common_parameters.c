#include "model/common_parameters.h"

#include "heap/heap.h"
#include "model/core_choice.h"

/* The counts at which a compact pool has just filled a cache, a node, a package or a kind. */
static void add_boundaries(const struct machine *machine, struct values *values)
{
    const struct topology *topology = machine->topology;
    const struct place *first = topology_place(topology, PLACEMENT_COMPACT, 0);
    for (unsigned count = 1; count < min_size(machine->usable_cpus, topology->cpu_count); count++) {
        const struct place *last = topology_place(topology, PLACEMENT_COMPACT, count - 1);
        const struct place *next = topology_place(topology, PLACEMENT_COMPACT, count);
        bool ends_level = next->package != last->package || next->smt_rank > 0 ||
                          (last->node == first->node && next->node != first->node) ||
                          (last->cache == first->cache && next->cache != first->cache);
        if ((last->smt_rank == 0 && ends_level) || next->kind != last->kind)
            APPEND(*values, number_value(count));
    }
}

static bool parse_workers(const char *text, const struct machine *machine, struct values *values,
                          struct evac_error *error)
{
    (void)error;
    unsigned largest_power = 1;
    for (unsigned workers = 1; workers <= machine->usable_cpus; workers *= 2) {
        largest_power = workers;
        if (same_text(text, "grid") || same_text(text, "sweep"))
            APPEND(*values, number_value(workers));
    }
    /* "16?" is 16 where the machine has that many, or else the most that the grid offers. */
    char *end;
    unsigned long wish = strtoul(text, &end, 10);
    if (wish > 0 && same_text(end, "?"))
        APPEND(*values, number_value(wish <= machine->usable_cpus ? (double)wish : largest_power));
    if (same_text(text, "boundaries"))
        add_boundaries(machine, values);
    if (same_text(text, "all") || same_text(text, "sweep") || same_text(text, "boundaries"))
        APPEND(*values, number_value(machine->usable_cpus));
    return true;
}

DEFINE_PARAMETER(
    workers,
    "threads; or 'all', 'grid' (1, 2, 4 ...), 'sweep' (both), 'boundaries', 'N?' (N at most)",
    .min = 1, .max = MAX_WORKERS, .parse_special = parse_workers);

static bool placements_differ(const struct topology *topology)
{
    for (unsigned worker = 0; worker < topology->cpu_count; worker++)
        if (topology_place(topology, PLACEMENT_COMPACT, worker)->cpu !=
            topology_place(topology, PLACEMENT_SCATTER, worker)->cpu)
            return true;
    return false;
}

static bool parse_placement(const char *text, const struct machine *machine, struct values *values,
                            struct evac_error *error)
{
    (void)error;
    if (same_text(text, "sweep"))
        APPEND(*values, text_value("compact"));
    if (same_text(text, "sweep") && placements_differ(machine->topology))
        APPEND(*values, text_value("scatter"));
    return true;
}

static const struct parameter *placement_companion_at(size_t index)
{
    return index == 0 ? &cores_parameter : NULL;
}

DEFINE_PARAMETER(
    placement, "where workers go, cores before SMT siblings; 'sweep' for both where they differ",
    .choices =
        CHOICES([PLACEMENT_COMPACT] = {"compact", "fill a cache, node and package before the next"},
                [PLACEMENT_SCATTER] = {"scatter", "spread over packages, then nodes, then caches"}),
    .parse_special = parse_placement, .companions = placement_companion_at);

enum placement placement_of(const struct params *params)
{
    bool is_scattered = param_choice(params, &placement_parameter) == PLACEMENT_SCATTER;
    return is_scattered ? PLACEMENT_SCATTER : PLACEMENT_COMPACT;
}

int bound_node(const char *policy)
{
    double node;
    bool is_bound = policy && starts_with(policy, "bind:") &&
                    parse_quantity(policy + strlen("bind:"), UNIT_COUNT, &node) &&
                    node <= MAX_NODE_ID;
    return is_bound ? (int)node : NO_NODE;
}

static bool parse_binding(const char *text, const struct machine *machine, struct values *values,
                          struct evac_error *error)
{
    if (!starts_with(text, "bind"))
        return true;
    const struct node_list *nodes = &machine->topology->memory_nodes;
    int node = same_text(text, "bind")
                   ? topology_place(machine->topology, PLACEMENT_COMPACT, 0)->memory_node
                   : bound_node(text);
    if (node_list_find(nodes, node) < nodes->count) {
        APPEND(*values, text_value(format_text("bind:%d", node)));
        return true;
    }
    const char *list = NULL;
    for (unsigned i = 0; i < nodes->count; i++)
        append_text(&list, ", ", "bind:%d", nodes->ids[i]);
    return FAIL(error, "'%s' names no node with memory for this process; there is %s", text, list);
}

enum { CHOICE_LOCAL, CHOICE_INTERLEAVE, CHOICE_BIND };

static const struct name memory_names[] = {
    [CHOICE_LOCAL] = {"local", "spread the regions over the workers' nodes"},
    [CHOICE_INTERLEAVE] = {"interleave", "page by page over all nodes that have CPUs"},
    [CHOICE_BIND] = {"bind:N", "all on node N; without :N, on the first worker's"},
    {0},
};

DEFINE_PARAMETER(memory, "where the heap's pages go", .choices = {.names = memory_names},
                 .parse_special = parse_binding);
DEFINE_PARAMETER(old_memory,
                 "split memory: bind:N puts the old regions on node N (auto: with the young)",
                 .choices = {.names = &memory_names[CHOICE_BIND]}, .has_auto = true,
                 .parse_special = parse_binding);

bool wants_interleaving(const struct params *params)
{
    return param_choice(params, &memory_parameter) == CHOICE_INTERLEAVE;
}

enum { PAGES_HUGE, PAGES_SMALL };

DEFINE_PARAMETER(
    pages, "the heap's page size",
    .choices = CHOICES([PAGES_HUGE] = {"huge", "transparent huge pages"}, [PAGES_SMALL] = {
                                                                              "small",
                                                                              "base pages"}));

bool wants_huge_pages(const struct params *params)
{
    return param_choice(params, &pages_parameter) == PAGES_HUGE;
}

DEFINE_PARAMETER(region_size, "region size, a power of two", .unit = UNIT_BYTES, .min = MIB,
                 .max = MAX_REGION_BYTES);

static const struct name layout_names[] = {
    [LAYOUT_WIDE] = {"wide", "8-byte references and 12-byte headers, as in heaps over 32 GiB"},
    [LAYOUT_COMPRESSED] = {"compressed", "4-byte references (UseCompressedOops)"},
    [LAYOUT_COMPACT] = {"compact", "those, and 8-byte headers (UseCompactObjectHeaders)"},
    {0},
};

/* Every shape and workload has a seed. */
static bool has_objects(const struct params *params)
{
    return has_param(params, &seed_parameter);
}

DEFINE_PARAMETER(layout, "how objects are laid out (auto: wide, or as in --jdk)",
                 .choices = {.names = layout_names}, .has_auto = true, .absent_means = "wide",
                 .applies = has_objects);

struct layout layout_of(const struct params *params)
{
    size_t choice = param_choice(params, &layout_parameter);
    return (struct layout){.kind = choice < LAYOUT_KINDS ? (enum layout_kind)choice : LAYOUT_WIDE};
}

DEFINE_PARAMETER(seed, "seeds shapes and workloads", .max = 0x1p53 - 1, .is_input = true);
DEFINE_PARAMETER(samples, "measured runs in each process, after one to warm up", .min = 1,
                 .max = 1e6, .is_effort = true);
DEFINE_PARAMETER(forks, "fresh processes for each case", .min = 1, .max = 1e4, .is_effort = true);
