#include "host/machine.h"

#include <hwloc.h>
#include <math.h>
#include <sched.h>

/* What `pick` returns for the first line that it does not return NULL for. */
static const char *read_matching(const char *path,
                                 const char *(*pick)(const char *line, const char *key),
                                 const char *key)
{
    FILE *file = open_file(path, "re");
    AUTO_FREE char *line = NULL;
    const char *found = NULL;
    for (size_t capacity = 0; file && !found && read_line(file, &line, &capacity);) {
        line[strcspn(line, "\n")] = '\0';
        found = keep_text(pick(line, key));
    }
    if (file)
        fclose(file);
    return found;
}

static const char *pick_any(const char *line, const char *key)
{
    (void)key;
    return line;
}

static const char *pick_field(const char *line, const char *key)
{
    if (!starts_with(line, key))
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

/* Lines are "ID:CONTROLLER,CONTROLLER:PATH". Version 2 has one line, with no controllers. */
static const char *pick_cgroup(const char *line, const char *controller)
{
    const char *path = strchr(line, ':') ? strchr(strchr(line, ':') + 1, ':') : NULL;
    for (const char *at = strchr(line, ':'); path && at < path; at += 1 + strcspn(at + 1, ",:"))
        if (strcspn(at + 1, ",:") == strlen(controller) &&
            strncmp(at + 1, controller, strlen(controller)) == 0)
            return path + 1;
    return NULL;
}

const char *read_first_line(const char *path)
{
    return read_matching(path, pick_any, NULL);
}

const char *read_field(const char *path, const char *key)
{
    return read_matching(path, pick_field, key);
}

/* One of the numbers on the file's first line. "max", -1 and a missing file all read as 0. */
static double read_number(const char *directory, const char *name, int position)
{
    const char *line = read_first_line(format_text("%s/%s", directory, name));
    const char *at = line && position > 0 ? strchr(line, ' ') : line;
    double number = at ? strtod(at, NULL) : 0;
    return number > 0 && number < 0x1p62 ? number : 0;
}

/* The smaller of two limits, where anything but a positive number is no limit. */
static double tighter(double a, double b)
{
    return a > 0 && (!(b > 0) || a < b) ? a : b > 0 ? b : 0;
}

static void tighten_from(struct cgroup_limits *limits, const char *directory)
{
    limits->cpus = tighter(limits->cpus, read_number(directory, "cpu.max", 0) /
                                             read_number(directory, "cpu.max", 1));
    limits->cpus = tighter(limits->cpus, read_number(directory, "cpu.cfs_quota_us", 0) /
                                             read_number(directory, "cpu.cfs_period_us", 0));
    /* Above memory.high nothing is killed, but the kernel throttles the process, spoiling times. */
    static const char *const memory_files[] = {"memory.max", "memory.high",
                                               "memory.limit_in_bytes"};
    for (size_t i = 0; i < COUNT_OF(memory_files); i++)
        limits->memory_bytes = (uint64_t)tighter((double)limits->memory_bytes,
                                                 read_number(directory, memory_files[i], 0));
}

struct cgroup_limits read_cgroup_limits(const char *root)
{
    static const char *const controllers[] = {"", "cpu", "memory"};
    struct cgroup_limits limits = {0};
    const char *membership = format_text("%s/proc/self/cgroup", root);
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        const char *path = read_matching(membership, pick_cgroup, controllers[i]);
        for (const char *end = path ? strchr(path, '\0') : NULL; end;
             end = memrchr(path, '/', (size_t)(end - path)))
            tighten_from(&limits, format_text("%s/sys/fs/cgroup/%s%.*s", root, controllers[i],
                                              (int)(end - path), path));
    }
    return limits;
}

static unsigned count_allowed_cpus(void)
{
    cpu_set_t mask[8]; /* the kernel's limit is 8192 CPUs */
    return sched_getaffinity(0, sizeof mask, mask) == 0 ? (unsigned)CPU_COUNT_S(sizeof mask, mask)
                                                        : 1;
}

uint64_t node_available_bytes(int node)
{
    /* The kernel has no MemAvailable for a node. These are what it starts from. */
    static const char *const fields[] = {"MemFree", "Active(file)", "Inactive(file)",
                                         "SReclaimable"};
    const char *path = format_text("/sys/devices/system/node/node%d/meminfo", node);
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *value = read_field(path, format_text("Node %d %s", node, fields[i]));
        bytes += value ? strtoull(value, NULL, 10) * KIB : 0;
    }
    return bytes;
}

/* 0 if the cpuset forbids no memory. */
static uint64_t cpuset_available_bytes(const struct topology *topology)
{
    if (!topology || !topology->is_this_machine || !topology->has_forbidden_memory)
        return 0;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < topology->memory_nodes.count; i++)
        bytes += node_available_bytes(topology->memory_nodes.ids[i]);
    return bytes;
}

void machine_use_cpus(struct machine *machine, unsigned cpus)
{
    double allowed = floor(tighter(machine->allowed_cpus, machine->cgroup.cpus));
    machine->usable_cpus = (unsigned)fmin(fmax(allowed, 1), fmin(cpus, MAX_WORKERS));
}

const char *core_kind_name(unsigned kind)
{
    return kind == 0   ? "performance"
           : kind == 1 ? "efficiency"
                       : format_text("efficiency:%u", kind);
}

const char *core_kind_cpus(const struct topology *topology, unsigned kind)
{
    struct topology part = topology_of_kind(topology, kind);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    require_memory(cpus != NULL);
    for (unsigned i = 0; i < part.cpu_count; i++)
        hwloc_bitmap_set(cpus, topology_place(&part, PLACEMENT_COMPACT, i)->cpu);
    AUTO_FREE char *list = NULL;
    require_memory(hwloc_bitmap_list_asprintf(&list, cpus) >= 0);
    hwloc_bitmap_free(cpus);
    return keep_text(list);
}

bool machine_load(struct machine *machine, struct evac_error *error)
{
    *machine = (struct machine){
        .topology = topology_load(error),
        .cgroup = read_cgroup_limits(""),
        .allowed_cpus = count_allowed_cpus(),
    };
    bool is_hybrid = machine->topology && machine->topology->kind_count > 1;
    machine_use_cpus(machine,
                     is_hybrid ? topology_of_kind(machine->topology, 0).cpu_count : MAX_WORKERS);

    const char *available = read_field("/proc/meminfo", "MemAvailable");
    double bytes = tighter(available ? strtod(available, NULL) * KIB : 0x1p62,
                           (double)cpuset_available_bytes(machine->topology));
    machine->available_bytes = (uint64_t)tighter(bytes, (double)machine->cgroup.memory_bytes);
    return machine->topology != NULL;
}

void machine_release(struct machine *machine)
{
    topology_destroy(machine->topology);
}
