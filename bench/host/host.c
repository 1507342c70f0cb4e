/* Describes this machine. */
#include "host/host.h"

#include <hwloc.h>
#include <math.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

/* "madvise" from "always [madvise] never". */
static const char *read_choice(const char *path)
{
    const char *choice = strchr(or_empty(read_first_line(path)), '[');
    return choice ? format_text("%.*s", (int)strcspn(choice + 1, "]"), choice + 1) : NULL;
}

static double read_count(const char *path)
{
    const char *line = read_first_line(path);
    return line ? (double)strtoll(line, NULL, 10) : NAN;
}

/* Arm kernels name no model, only its implementer and part. */
static const char *cpu_model(void)
{
    const char *model = read_field("/proc/cpuinfo", "model name");
    const char *implementer = read_field("/proc/cpuinfo", "CPU implementer");
    const char *part = read_field("/proc/cpuinfo", "CPU part");
    if (!model && implementer && part)
        return format_text("implementer %s, part %s", implementer, part);
    return model;
}

static struct host_caches caches(hwloc_topology_t hwloc)
{
    struct host_caches list = {0};
    for (hwloc_obj_t above = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); above;
         above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type))
            APPEND(list, {.level = above->attr->cache.depth,
                          .size_bytes = (double)above->attr->cache.size,
                          .count = hwloc_get_nbobjs_by_type(hwloc, above->type),
                          .shared_by_cpus = hwloc_bitmap_weight(above->cpuset)});
    return list;
}

/* Slowest first. A machine that does not tell has none. */
static struct texts core_kinds(const struct topology *topology)
{
    struct texts kinds = {0};
    if (hwloc_cpukinds_get_nr(topology->hwloc, 0) > 0)
        for (unsigned kind = topology->kind_count; kind-- > 0;)
            APPEND(kinds, core_kind_cpus(topology, kind));
    return kinds;
}

static struct host_topology describe_topology(const struct topology *topology)
{
    unsigned package = topology_place(topology, PLACEMENT_COMPACT, 0)->package, in_package = 0;
    for (unsigned i = 0; i < topology->cpu_count; i++) {
        const struct place *place = topology_place(topology, PLACEMENT_COMPACT, i);
        in_package += place->package == package && place->smt_rank == 0;
    }
    return (struct host_topology){
        .packages = topology->package_count,
        .cpu_nodes = topology->cpu_nodes.count,
        .memory_nodes = topology->memory_nodes.count,
        .cores = topology->core_count,
        .cpus = topology->cpu_count,
        .cores_in_first_package = in_package,
        .made_up = !topology->is_this_machine,
    };
}

static enum answer turbo(void)
{
    double off = read_count("/sys/devices/system/cpu/intel_pstate/no_turbo");
    double on = read_count("/sys/devices/system/cpu/cpufreq/boost");
    if (!isnan(off))
        return answer_of(off == 0);
    return isnan(on) ? ANSWER_UNKNOWN : answer_of(on != 0);
}

static const char *atomics(void)
{
#ifdef __aarch64__
    return getauxval(AT_HWCAP) & HWCAP_ATOMICS ? "lse" : "ll-sc";
#else
    return "locked";
#endif
}

static struct texts hwloc_variables(void)
{
    struct texts variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (starts_with(*variable, "HWLOC_"))
            APPEND(variables, as_utf8(*variable));
    return variables;
}

struct host *describe_host(const struct machine *machine)
{
    const struct topology *topology = machine->topology;
    const struct cgroup_limits *cgroup = &machine->cgroup;
    unsigned first_cpu = topology_place(topology, PLACEMENT_COMPACT, 0)->cpu;
    struct topology fastest = topology_of_kind(topology, 0);
    double page_bytes = (double)sysconf(_SC_PAGESIZE);
    struct utsname system;
    uname(&system);

    struct host *host = allocate_lasting(sizeof *host);
    *host = (struct host){
        .architecture = keep_text(system.machine),
        .kernel = keep_text(system.release),
        .cpu_model = cpu_model(),
        .atomics = atomics(),
        .caches = caches(topology->hwloc),
        .core_kinds = core_kinds(topology),
        .performance_cores = topology->kind_count > 1 ? (double)fastest.core_count : NAN,
        .performance_cpus = topology->kind_count > 1 ? (double)fastest.cpu_count : NAN,
        .topology = describe_topology(topology),
        .present_cpus = (double)sysconf(_SC_NPROCESSORS_ONLN),
        .allowed_cpus = read_field("/proc/self/status", "Cpus_allowed_list"),
        .quota_cpus = cgroup->cpus > 0 ? cgroup->cpus : NAN,
        .governor = read_first_line(
            format_text("/sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor", first_cpu)),
        .turbo = turbo(),
        .memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * page_bytes,
        .memory_limit_bytes = cgroup->memory_bytes > 0 ? (double)cgroup->memory_bytes : NAN,
        .page_bytes = page_bytes,
        .huge_page_bytes = read_count("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"),
        .transparent_huge_pages = read_choice("/sys/kernel/mm/transparent_hugepage/enabled"),
        .numa_balancing = read_count("/proc/sys/kernel/numa_balancing"),
        .hwloc_variables = hwloc_variables(),
    };
    return host;
}
