#include "cli/arguments.h"

#include "render/table.h"

#include <stdlib.h>

static void set_cell(json_t *row, const char *heading, double number, enum unit unit)
{
    set_text(row, heading, show_quantity(number, unit).text);
}

static void print_machine(const struct machine *machine)
{
    const struct topology *topology = machine->topology;
    printf("%s\n  packages: %u   NUMA nodes: %u with CPUs, %u with memory   cores: %u   CPUs: %u\n",
           topology->is_this_machine
               ? "This machine, within the process's CPU mask"
               : "A made-up machine, from an HWLOC_ variable: nothing can be pinned or bound on it",
           topology->package_count, topology->cpu_nodes.count, topology->memory_nodes.count,
           topology->core_count, topology->cpu_count);
    if (topology->is_this_machine && machine->cgroup.cpus > 0)
        printf("  cgroup quota: %.3g CPUs\n", machine->cgroup.cpus);
    putchar('\n');
}

static void print_workers(const struct topology *topology, const json_t *params)
{
    json_t *table = table_create("Workers");
    char *subtitle = spell_parameters(params);
    set_text(table, "subtitle", subtitle);
    for (unsigned worker = 0; worker < get_count(params, "workers"); worker++) {
        const struct place *place = topology_place(topology, placement_of(params), worker);
        json_t *row = table_add_row(table);
        set_cell(row, "worker", worker, UNIT_COUNT);
        set_cell(row, "cpu", place->cpu, UNIT_COUNT);
        set_cell(row, "package", place->package, UNIT_COUNT);
        set_cell(row, "node", place->node, UNIT_COUNT);
        set_cell(row, "cache", place->cache, UNIT_COUNT);
        set_cell(row, "core", place->core, UNIT_COUNT);
        set_cell(row, "thread", place->smt_rank, UNIT_COUNT);
    }
    if (get_count(params, "workers") > topology->cpu_count)
        table_add_note(table, "Workers share CPUs: 'run' needs --oversubscribe for that.");
    table_print(stdout, table);
    json_decref(table);
    free(subtitle);
}

static void print_memory(const struct topology *topology, const json_t *params)
{
    struct node_list heap_nodes = {0};
    unsigned workers_on[MAX_NODE_ID + 1] = {0};
    for (unsigned worker = 0; worker < get_count(params, "workers"); worker++) {
        int node = topology_place(topology, placement_of(params), worker)->memory_node;
        node_list_add(&heap_nodes, node);
        workers_on[node]++;
    }
    const char *policy = get_text(params, "memory");
    if (same_text(policy, "interleave"))
        heap_nodes = topology->memory_nodes;
    else if (bound_node(policy) != NO_NODE)
        heap_nodes = (struct node_list){1, {bound_node(policy)}};

    json_t *table = table_create("Memory");
    for (unsigned i = 0; i < topology->memory_nodes.count; i++) {
        int node = topology->memory_nodes.ids[i];
        uint64_t bytes = topology_node_bytes(topology, node);
        bool has_heap = node_list_find(&heap_nodes, node) < heap_nodes.count;
        json_t *row = table_add_row(table);
        set_cell(row, "node", node, UNIT_COUNT);
        set_cell(row, "size", bytes ? (double)bytes : NAN, UNIT_BYTES);
        set_cell(row, "worker states", workers_on[node], UNIT_COUNT);
        set_cell(row, "share of the heap", has_heap ? 1.0 / heap_nodes.count : 0, UNIT_FRACTION);
    }
    table_print(stdout, table);
    json_decref(table);
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    static const struct setting defaults[] = {
        {"workers", "all"}, {"placement", "compact"}, {"memory", "local"}, {0}};
    struct machine machine;
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    if (!machine.topology->is_this_machine)
        machine.usable_cpus = (unsigned)min_size(machine.topology->cpu_count, MAX_WORKERS);

    json_t *params = single_parameters(arguments, defaults, &machine, error);
    enum exit_status status = params ? EXIT_DONE : EXIT_USAGE;
    if (params) {
        print_machine(&machine);
        print_workers(machine.topology, params);
        print_memory(machine.topology, params);
    }
    json_decref(params);
    machine_release(&machine);
    return status;
}

const struct command topo_command = {
    .name = "topo",
    .summary = "show the machine, and where workers and memory would go",
    .details = "Shows the CPUs and nodes that this process may use, and the plan for a pool of\n"
               "workers. HWLOC_XMLFILE plans for another machine, from its 'lstopo FILE.xml'.\n",
    .examples = "  evacbench topo --workers 8 --placement scatter\n"
                "  HWLOC_XMLFILE=server.xml evacbench topo --workers 64\n",
    .options = (const char *const[]){"oversubscribe", NULL},
    .parameters = (const char *const[]){"workers", "placement", "memory", NULL},
    .run = run,
};
