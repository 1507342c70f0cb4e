#include "render/plans.h"

#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "render/table.h"

void print_planned_cases(const struct cases *cases, const struct machine *machine)
{
    uint64_t most = 0;
    FOR_EACH_VALUE (one_case, *cases) {
        struct params all = one_case->params;
        if (one_case->effort.samples > 0)
            set_param(&all, &samples_parameter, number_value((double)one_case->effort.samples));
        if (one_case->effort.forks > 0)
            set_param(&all, &forks_parameter, number_value((double)one_case->effort.forks));
        uint64_t bytes = case_memory_bytes(one_case, machine->topology);
        printf("%9s  %s %s\n", show_quantity((double)bytes, UNIT_BYTES), one_case->benchmark->name,
               spell_params(&all));
        most = max_size(most, bytes);
    }
    printf("%zu cases, one at a time, in about %s of memory at most\n", cases->count,
           show_quantity((double)most, UNIT_BYTES));
}

static void set_cell(struct table *table, const char *heading, double number, enum unit unit)
{
    table_set_cell(table, heading, show_quantity(number, unit));
}

void print_machine(const struct machine *machine)
{
    const struct topology *topology = machine->topology;
    printf("%s\n  packages: %u   NUMA nodes: %u with CPUs, %u with memory   cores: %u   CPUs: %u\n",
           topology->is_this_machine
               ? "This machine, within the process's CPU mask"
               : "A made-up machine, from an HWLOC_ variable: nothing can be pinned or bound on it",
           topology->package_count, topology->cpu_nodes.count, topology->memory_nodes.count,
           topology->core_count, topology->cpu_count);
    for (unsigned kind = 0; topology->kind_count > 1 && kind < topology->kind_count; kind++)
        printf("  %s cores: %u, with CPUs %s\n", core_kind_name(kind),
               topology_of_kind(topology, kind).core_count, core_kind_cpus(topology, kind));
    if (topology->is_this_machine)
        printf("  huge pages: %s\n", show_quantity((double)topology->huge_page_bytes, UNIT_BYTES));
    if (machine->cgroup.cpus > 0)
        printf("  cgroup quota: %.3g CPUs\n", machine->cgroup.cpus);
    if (machine->cgroup.memory_bytes > 0)
        printf("  cgroup memory limit: %s\n",
               show_quantity((double)machine->cgroup.memory_bytes, UNIT_BYTES));
    putchar('\n');
}

static void print_workers(const struct topology *topology, const struct params *params)
{
    AUTO_TABLE struct table table = {.title = "Workers", .subtitle = spell_params(params)};
    for (unsigned worker = 0; worker < param_count(params, &workers_parameter); worker++) {
        const struct place *place = topology_place(topology, placement_of(params), worker);
        table_add_row(&table);
        set_cell(&table, "worker", worker, UNIT_COUNT);
        set_cell(&table, "cpu", place->cpu, UNIT_COUNT);
        set_cell(&table, "package", place->package, UNIT_COUNT);
        set_cell(&table, "node", place->node, UNIT_COUNT);
        set_cell(&table, "cache", place->cache, UNIT_COUNT);
        set_cell(&table, "core", place->core, UNIT_COUNT);
        set_cell(&table, "thread", place->smt_rank, UNIT_COUNT);
        if (topology->kind_count > 1)
            table_set_cell(&table, "kind", core_kind_name(place->kind));
    }
    if (mixes_cores_unasked(params, topology))
        table_add_note(&table, "Workers mix kinds of core: --cores chooses a kind, or all.");
    if (param_count(params, &workers_parameter) > topology->cpu_count)
        table_add_note(&table, "Workers share CPUs: 'run' needs --oversubscribe for that.");
    table_print(stdout, &table);
}

static void print_memory(const struct topology *topology, const struct params *params)
{
    struct node_list heap_nodes = {0};
    unsigned workers_on[MAX_NODE_ID + 1] = {0};
    for (unsigned worker = 0; worker < param_count(params, &workers_parameter); worker++) {
        int node = topology_place(topology, placement_of(params), worker)->memory_node;
        node_list_add(&heap_nodes, node);
        workers_on[node]++;
    }
    int bound = bound_node(param_text(params, &memory_parameter));
    if (wants_interleaving(params))
        heap_nodes = topology->interleave_nodes;
    else if (bound != NO_NODE)
        heap_nodes = (struct node_list){1, {bound}};

    AUTO_TABLE struct table table = {.title = "Memory"};
    for (unsigned i = 0; i < topology->memory_nodes.count; i++) {
        int node = topology->memory_nodes.ids[i];
        uint64_t bytes = topology_node_bytes(topology, node);
        bool has_heap = node_list_find(&heap_nodes, node) < heap_nodes.count;
        table_add_row(&table);
        set_cell(&table, "node", node, UNIT_COUNT);
        set_cell(&table, "size", bytes ? (double)bytes : NAN, UNIT_BYTES);
        set_cell(&table, "worker states", workers_on[node], UNIT_COUNT);
        set_cell(&table, "share of the heap", has_heap ? 1.0 / heap_nodes.count : 0, UNIT_FRACTION);
    }
    table_print(stdout, &table);
}

void print_placement(const struct topology *topology, const struct params *params)
{
    print_workers(topology, params);
    print_memory(topology, params);
}
