/* The `topo` command. */
#include "cli/arguments.h"

#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "render/plans.h"

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    AUTO_RELEASE(machine_release) struct machine machine = {0};
    if (!machine_load(&machine, error))
        return EXIT_USAGE;
    if (!machine.topology->is_this_machine) {
        /* Plans as that machine would, without this one's limits. */
        machine.cgroup = (struct cgroup_limits){0};
        machine.allowed_cpus = machine.topology->cpu_count;
        machine_use_cpus(&machine, topology_of_kind(machine.topology, 0).cpu_count);
    }

    struct params params = {0};
    if (!read_single_values(arguments, SETTINGS({&cores_parameter, "auto"}), &machine, &params,
                            error))
        return EXIT_USAGE;
    struct machine chosen = machine_with_cores(&machine, param_text(&params, &cores_parameter));
    const struct setting *defaults =
        SETTINGS({&workers_parameter, "all"}, {&placement_parameter, "compact"},
                 {&memory_parameter, "local"});
    if (!read_single_values(arguments, defaults, &chosen, &params, error))
        return EXIT_USAGE;
    print_machine(&machine);
    print_placement(chosen.topology, &params);
    return EXIT_DONE;
}

const struct command topo_command = {
    .name = "topo",
    .summary = "show the machine, and where workers and memory would go",
    .details = "Shows the CPUs and nodes that this process may use, and the plan for a pool of\n"
               "workers. HWLOC_XMLFILE plans for another machine, from its 'lstopo FILE.xml'.\n",
    .examples = "  evacbench topo --workers 8 --placement scatter\n"
                "  evacbench topo --cores efficiency\n"
                "  HWLOC_XMLFILE=server.xml evacbench topo --workers 64\n",
    .options = OPTIONS(OPTION_OVERSUBSCRIBE),
    .parameters =
        PARAMETERS(&workers_parameter, &placement_parameter, &cores_parameter, &memory_parameter),
    .run = run,
};
