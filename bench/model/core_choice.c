#include "model/core_choice.h"

#include "model/common_parameters.h"

#define ALL_KINDS "all"

/* MAX_CORE_KINDS if the text names none. */
static unsigned kind_named(const char *text)
{
    unsigned kind = 0;
    while (kind < MAX_CORE_KINDS && !same_text(text, core_kind_name(kind)))
        kind++;
    return kind;
}

static bool parse_cores(const char *text, const struct machine *machine, struct values *values,
                        struct evac_error *error)
{
    unsigned kinds = machine->topology->kind_count;
    if (same_text(text, ALL_KINDS) || kind_named(text) < kinds) {
        APPEND(*values, text_value(text));
        return true;
    }
    if (!starts_with(text, "efficiency"))
        return true;
    const char *list = NULL;
    for (unsigned kind = 0; kind < kinds; kind++)
        append_text(&list, ", ", "%s", core_kind_name(kind));
    return FAIL(error, "'%s' names no kind of core that this process may use; there is %s", text,
                list);
}

static const struct name cores_names[] = {
    {"performance", "only the fastest kind"},
    {"efficiency", "only the next kind; efficiency:2 is the one after it"},
    {ALL_KINDS, "all kinds together, the fastest first"},
    {0},
};

DEFINE_PARAMETER(cores, "the kind of core (auto: the fastest, unless --workers needs more)",
                 .choices = {.names = cores_names}, .has_auto = true, .parse_special = parse_cores,
                 .needs_label = true);

struct topology *topology_with_cores(struct topology *whole, const char *cores)
{
    if (!cores || same_text(cores, ALL_KINDS))
        return whole;
    if (kind_named(cores) >= whole->kind_count)
        return NULL;
    struct topology *part = allocate_lasting(sizeof *part);
    *part = topology_of_kind(whole, kind_named(cores));
    return part;
}

struct machine machine_with_cores(const struct machine *machine, const char *cores)
{
    struct machine part = *machine;
    struct topology *topology = topology_with_cores(machine->topology, cores);
    if (!cores || !topology || machine->topology->kind_count == 1)
        return part;
    part.topology = topology;
    part.allowed_cpus = (unsigned)min_size(part.allowed_cpus, topology->cpu_count);
    machine_use_cpus(&part, topology->cpu_count);
    return part;
}

bool keeps_to_slower_cores(const struct params *params)
{
    unsigned kind = kind_named(param_text(params, &cores_parameter));
    return kind > 0 && kind < MAX_CORE_KINDS;
}

bool mixes_cores_unasked(const struct params *params, const struct topology *topology)
{
    return topology->kind_count > 1 && !has_param(params, &cores_parameter) &&
           param_count(params, &workers_parameter) > topology_of_kind(topology, 0).cpu_count;
}
