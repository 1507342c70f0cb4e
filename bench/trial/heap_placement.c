#include "trial/heap_placement.h"

/* The kernel's count of huge pages in the heap's mappings; NOT_MEASURED if it does not tell. */
static uint64_t huge_page_bytes(const struct heap *heap)
{
    static const char field[] = "AnonHugePages:";
    FILE *maps = open_file("/proc/self/smaps", "re");
    if (!maps)
        return NOT_MEASURED;
    uint64_t bytes = 0;
    bool in_heap = false;
    char *line = NULL, *end;
    for (size_t capacity = 0; read_line(maps, &line, &capacity);) {
        uintptr_t start = strtoull(line, &end, 16);
        if (*end == '-')
            in_heap = start - (uintptr_t)heap->view.base < heap->view.bytes;
        else if (in_heap && starts_with(line, field))
            bytes += strtoull(line + sizeof field - 1, NULL, 10) * KIB;
    }
    free(line);
    fclose(maps);
    return bytes;
}

/*
 * Adds the partition's pages to the counts by node. Returns 0 or an errno. Where a partition's node
 * is only preferred, and is full, the kernel puts pages on other nodes.
 */
static int locate_partition(struct trial *trial, const struct heap *heap,
                            const struct partition *partition, uint64_t pages[MAX_NODE_ID + 1])
{
    uint64_t own[MAX_NODE_ID + 1] = {0}, all = 0;
    int cause = memory_count_pages(
        heap->view.base + partition->first_region * heap->region_bytes,
        (partition->end_region - partition->first_region) * heap->region_bytes, own);
    for (int node = 0; node <= MAX_NODE_ID; node++) {
        pages[node] += own[node];
        all += own[node];
    }
    if (cause == 0 && heap->bind_errno == 0 && partition->node != NO_NODE &&
        own[partition->node] < all)
        trial_warn(trial, "numa-spilled",
                   "node %d had too little free memory: %.1f%% of its part of the heap lies on "
                   "other nodes, though copied_bytes_by_node counts it there",
                   partition->node, 100 * (double)(all - own[partition->node]) / (double)all);
    return cause;
}

/* Returns 0, or the errno with which the kernel refused to tell. */
static int report_page_nodes(struct trial *trial, const struct heap *heap,
                             struct heap_pages *memory)
{
    uint64_t pages[MAX_NODE_ID + 1] = {0};
    int cause = 0;
    for (unsigned partition = 0; cause == 0 && partition < heap->partition_count; partition++)
        cause = locate_partition(trial, heap, &heap->partitions[partition], pages);
    for (int node = 0; cause == 0 && node <= MAX_NODE_ID; node++)
        if (pages[node] > 0)
            APPEND(memory->pages_by_node, {(uint64_t)node, (double)pages[node]});
    return cause;
}

static void warn_of_small_pages(struct trial *trial, const struct heap *heap, uint64_t on_huge)
{
    uint64_t page = trial->topology->huge_page_bytes, touched = 0, whole_pages = 0;
    for (unsigned i = 0; i < heap->partition_count; i++) {
        uint64_t start = heap->partitions[i].first_region * heap->region_bytes;
        uint64_t end = heap->partitions[i].initial_end * heap->region_bytes;
        touched += end - start;
        whole_pages += end / page - min_size(end / page, divide_up(start, page));
    }
    double percent = 100 * (double)on_huge / (double)touched;
    if (on_huge < whole_pages * 9 / 10 * page || (on_huge == 0 && whole_pages > 0))
        trial_warn(trial, "no-huge-pages",
                   "only %.0f%% of the heap is on huge pages; "
                   "see /sys/kernel/mm/transparent_hugepage/enabled",
                   percent);
    else if (on_huge < touched / 2 && touched > heap->partition_count * heap->region_bytes)
        trial_warn(trial, "no-huge-pages",
                   "only %.0f%% of the heap is on huge pages, as this kernel's take %s each; "
                   "a larger --heap holds more of them",
                   percent, show_quantity((double)page, UNIT_BYTES));
}

static bool report_memory(struct trial *trial, const struct heap *heap,
                          const struct heap_config *config, struct evac_error *error)
{
    bool is_real = trial->topology->is_this_machine;
    const char *named = has_param(trial->params, &old_memory_parameter) ? "old-memory"
                        : has_param(trial->given, &memory_parameter)    ? "memory"
                                                                        : NULL;
    if (heap->bind_errno != 0 && named)
        return FAIL(error, "--%s: cannot bind the heap: %s", named,
                    is_real ? strerror(heap->bind_errno) : "the topology is made up");

    uint64_t huge = huge_page_bytes(heap);
    struct heap_pages *memory = trial->measured->memory = allocate_lasting(sizeof *memory);
    memory->heap_bytes = heap->view.bytes;
    memory->huge_page_bytes = huge;
    memory->bound = answer_of(heap->bind_errno == 0);
    int locate_errno = report_page_nodes(trial, heap, memory);

    if (is_real && heap->bind_errno != 0)
        trial_warn(trial, "numa-refused",
                   "the kernel refused mbind (%s), as containers do without CAP_SYS_NICE: "
                   "pages lie where they were first touched%s",
                   strerror(heap->bind_errno),
                   locate_errno ? ", and move_pages will not say where" : "");
    else if (locate_errno != 0)
        trial_warn(trial, "numa-refused",
                   "the kernel refused move_pages (%s), so the pages' nodes are not confirmed",
                   strerror(locate_errno));
    if (config->huge_pages)
        warn_of_small_pages(trial, heap, huge);
    return true;
}

/* Touching more than a node has would invoke the kernel's out-of-memory killer. */
static bool node_has_room(const struct heap_config *config, int node, struct evac_error *error)
{
    uint64_t bound = (config->node == node ? config->bytes - config->old_bytes : 0) +
                     (config->old_node == node ? config->old_bytes : 0);
    uint64_t available = node == NO_NODE ? 0 : node_available_bytes(node);
    return available == 0 || bound <= available ||
           FAIL(error, "%s of heap are bound to node %d, which has %s available",
                show_quantity((double)bound, UNIT_BYTES), node,
                show_quantity((double)available, UNIT_BYTES));
}

struct heap *place_heap(struct trial *trial, const struct heap_config *config,
                        struct evac_error *error)
{
    if (trial->topology->is_this_machine && !(node_has_room(config, config->node, error) &&
                                              node_has_room(config, config->old_node, error)))
        return NULL;
    struct heap *heap = heap_create(config, trial->pool, error);
    if (!heap || report_memory(trial, heap, config, error))
        return heap;
    heap_destroy(heap);
    return NULL;
}
