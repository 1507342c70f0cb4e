/* The `topo` command. */
#include "cli/arguments.h"

#include "model/common_parameters.h"
#include "render/plans.h"

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    const struct setting *defaults =
        SETTINGS({&workers_parameter, "all"}, {&placement_parameter, "compact"},
                 {&memory_parameter, "local"});
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    if (!machine.topology->is_this_machine)
        machine.usable_cpus = (unsigned)min_size(machine.topology->cpu_count, MAX_WORKERS);

    struct params params = {0};
    if (!read_single_values(arguments, defaults, &machine, &params, error))
        return EXIT_USAGE;
    print_placement(&machine, &params);
    return EXIT_DONE;
}

const struct command topo_command = {
    .name = "topo",
    .summary = "show the machine, and where workers and memory would go",
    .details = "Shows the CPUs and nodes that this process may use, and the plan for a pool of\n"
               "workers. HWLOC_XMLFILE plans for another machine, from its 'lstopo FILE.xml'.\n",
    .examples = "  evacbench topo --workers 8 --placement scatter\n"
                "  HWLOC_XMLFILE=server.xml evacbench topo --workers 64\n",
    .options = OPTIONS(OPTION_OVERSUBSCRIBE),
    .parameters = PARAMETERS(&workers_parameter, &placement_parameter, &memory_parameter),
    .run = run,
};
