/* Whatever about a machine can move a pause's time. What it does not tell is null. */
#include "host/records.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

static void set_owned_text(json_t *record, const char *key, char *text)
{
    set_text(record, key, text);
    free(text);
}

/* "madvise" from "always [madvise] never". */
static char *read_choice(const char *path)
{
    char *line = read_first_line(path), *choice = line ? strchr(line, '[') : NULL;
    if (choice)
        choice = format_text("%.*s", (int)strcspn(choice + 1, "]"), choice + 1);
    free(line);
    return choice;
}

static json_t *read_count(const char *path)
{
    char *line = read_first_line(path);
    json_t *count = line ? json_integer(strtoll(line, NULL, 10)) : json_null();
    free(line);
    return count;
}

static json_t *cpu_list(hwloc_const_bitmap_t cpus)
{
    char *text = NULL;
    json_t *list = hwloc_bitmap_list_asprintf(&text, cpus) < 0 ? json_null() : json_text(text);
    free(text);
    return list;
}

/* Arm kernels name no model, only its implementer and part. */
static char *cpu_model(void)
{
    char *model = read_field("/proc/cpuinfo", "model name");
    char *implementer = read_field("/proc/cpuinfo", "CPU implementer");
    char *part = read_field("/proc/cpuinfo", "CPU part");
    if (!model && implementer && part)
        model = format_text("implementer %s, part %s", implementer, part);
    free(implementer);
    free(part);
    return model;
}

static json_t *caches(hwloc_topology_t hwloc)
{
    json_t *list = json_array();
    for (hwloc_obj_t above = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); above;
         above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type))
            json_array_append_new(list,
                                  json_pack("{si sI si si}", "level", (int)above->attr->cache.depth,
                                            "size_bytes", (json_int_t)above->attr->cache.size,
                                            "count", hwloc_get_nbobjs_by_type(hwloc, above->type),
                                            "shared_by_cpus", hwloc_bitmap_weight(above->cpuset)));
    return list;
}

/* Slowest first. A machine that does not tell has none. */
static json_t *core_kinds(hwloc_topology_t hwloc)
{
    json_t *kinds = json_array();
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    require_memory(cpus != NULL);
    for (int kind = 0; kind < hwloc_cpukinds_get_nr(hwloc, 0); kind++) {
        hwloc_cpukinds_get_info(hwloc, (unsigned)kind, cpus, NULL, NULL, NULL, 0);
        hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_topology_cpuset(hwloc));
        if (!hwloc_bitmap_iszero(cpus))
            json_array_append_new(kinds, cpu_list(cpus));
    }
    hwloc_bitmap_free(cpus);
    return kinds;
}

static json_t *topology_record(const struct topology *topology)
{
    unsigned in_package = 0; /* cores, where the compact placement leaves its first package */
    while (in_package < topology->core_count &&
           topology_place(topology, PLACEMENT_COMPACT, in_package)->package ==
               topology_place(topology, PLACEMENT_COMPACT, 0)->package)
        in_package++;
    return json_pack("{si si si si si si sb}", "packages", (int)topology->package_count,
                     "cpu_nodes", (int)topology->cpu_nodes.count, "memory_nodes",
                     (int)topology->memory_nodes.count, "cores", (int)topology->core_count, "cpus",
                     (int)topology->cpu_count, "cores_in_first_package", (int)in_package, "made_up",
                     !topology->is_this_machine);
}

static json_t *turbo(void)
{
    json_t *off = read_count("/sys/devices/system/cpu/intel_pstate/no_turbo");
    json_t *on = read_count("/sys/devices/system/cpu/cpufreq/boost");
    json_t *state = json_is_integer(off)  ? json_boolean(json_integer_value(off) == 0)
                    : json_is_integer(on) ? json_boolean(json_integer_value(on) != 0)
                                          : json_null();
    json_decref(off);
    json_decref(on);
    return state;
}

static const char *atomics(void)
{
#ifdef __aarch64__
    return getauxval(AT_HWCAP) & HWCAP_ATOMICS ? "lse" : "ll-sc";
#else
    return "locked";
#endif
}

static void add_processor(json_t *host, const struct machine *machine)
{
    const struct topology *topology = machine->topology;
    set_owned_text(host, "cpu_model", cpu_model());
    set_text(host, "atomics", atomics());
    json_object_set_new(host, "caches", caches(topology->hwloc));
    json_object_set_new(host, "core_kinds", core_kinds(topology->hwloc));
    json_object_set_new(host, "topology", topology_record(topology));
    set_count(host, "present_cpus", (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
    set_owned_text(host, "allowed_cpus", read_field("/proc/self/status", "Cpus_allowed_list"));
    set_number(host, "quota_cpus", machine->cgroup.cpus > 0 ? machine->cgroup.cpus : NAN);

    char *path = format_text("/sys/devices/system/cpu/cpu%u/cpufreq/scaling_governor",
                             topology_place(topology, PLACEMENT_COMPACT, 0)->cpu);
    set_owned_text(host, "governor", read_first_line(path));
    free(path);
    json_object_set_new(host, "turbo", turbo());
}

static void add_memory(json_t *host, const struct machine *machine)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), limit = machine->cgroup.memory_bytes;
    set_count(host, "memory_bytes", (uint64_t)sysconf(_SC_PHYS_PAGES) * page);
    set_count(host, "memory_limit_bytes", limit ? limit : UINT64_MAX);
    set_count(host, "page_bytes", page);
    json_object_set_new(host, "huge_page_bytes",
                        read_count("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"));
    set_owned_text(host, "transparent_huge_pages",
                   read_choice("/sys/kernel/mm/transparent_hugepage/enabled"));
    json_object_set_new(host, "numa_balancing", read_count("/proc/sys/kernel/numa_balancing"));
}

json_t *host_record(const struct machine *machine)
{
    json_t *host = json_object();
    struct utsname system;
    uname(&system);
    set_text(host, "architecture", system.machine);
    set_text(host, "kernel", system.release);
    add_processor(host, machine);
    add_memory(host, machine);

    json_t *variables = array_member(host, "hwloc_variables");
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "HWLOC_", 6) == 0)
            json_array_append_new(variables, json_text(*variable));
    return host;
}

char *host_differences(const json_t *before, const json_t *after)
{
    char *text = NULL;
    const char *key;
    json_t *was;
    json_object_foreach ((json_t *)before, key, was) {
        const json_t *is = json_object_get(after, key);
        /* The kernel keeps a little more or less memory for itself from one boot to the next. */
        bool is_close = same_text(key, "memory_bytes") &&
                        fabs(number_or_nan(is) / number_or_nan(was) - 1) < 0.01;
        if (!is || is_close || json_equal(was, is))
            continue;
        append_text(&text, ", ", "%s", key);
        if (json_is_string(was) && json_is_string(is))
            append_text(&text, " ", "(%s against %s)", json_string_value(was),
                        json_string_value(is));
    }
    return text;
}
