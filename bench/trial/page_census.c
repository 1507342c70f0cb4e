#include "trial/page_census.h"

#include "heap/regions.h"

struct census {
    uint64_t pages[MAX_NODE_ID + 1];
    uint64_t misplaced;
    bool has_home;
    bool is_refused;
};

/* `home` is the node that the range belongs on, or NO_NODE. */
static void count_pages(struct census *census, struct extent range, int home)
{
    uint64_t pages[MAX_NODE_ID + 1] = {0};
    range = pages_starting_in(range);
    census->is_refused |= memory_count_pages(range.start, range.bytes, pages) != 0;
    census->has_home |= home != NO_NODE;
    for (int node = 0; node <= MAX_NODE_ID; node++) {
        census->pages[node] += pages[node];
        if (home != NO_NODE && node != home)
            census->misplaced += pages[node];
    }
}

/* The used part of each region that the pause copied into. */
static void count_survivors(struct census *census, const struct collector *collector)
{
    const struct heap *heap = collector->heap;
    const struct pointer_list *regions = &collector->destinations.regions;
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = regions->items[i];
        count_pages(census, (struct extent){region->bottom, region_used_bytes(region)},
                    heap->partitions[summary_of(heap, region)->partition].node);
    }
}

static void count_worker_state(struct census *census, const struct collector *collector)
{
    const struct engine *engine = collector->engine;
    for (unsigned worker = 0; worker < collector->pool->size; worker++) {
        int home = collector->pool->workers[worker].place->memory_node;
        count_pages(census, thread_state_memory(collector->states[worker]), home);
        struct extent parts[MAX_WORKER_PARTS];
        size_t count =
            engine->type->worker_memory ? engine->type->worker_memory(engine, worker, parts) : 0;
        for (size_t i = 0; i < count; i++)
            count_pages(census, parts[i], home);
    }
}

static void count_side_tables(struct census *census, const struct collector *collector)
{
    const struct heap *heap = collector->heap;
    for (const struct partition *partition = heap->partitions;
         partition < heap->partitions + heap->partition_count; partition++) {
        struct extent tables[MAX_SIDE_TABLES];
        size_t count = side_tables_of(heap, partition->first_region, partition->end_region, tables);
        for (size_t i = 0; i < count; i++)
            count_pages(census, tables[i], partition->node);
    }
}

static void locate(struct located_pages **located, const struct collector *collector,
                   void (*count)(struct census *census, const struct collector *collector))
{
    struct census census = {0};
    count(&census, collector);
    if (census.is_refused)
        return;
    if (!*located)
        *located = allocate_lasting(sizeof **located);
    /* A made-up machine's nodes are not the kernel's. */
    (*located)->misplaced_pages = census.has_home && collector->pool->topology->is_this_machine
                                      ? census.misplaced
                                      : NOT_MEASURED;
    (*located)->pages_by_node.count = 0;
    for (int node = 0; node <= MAX_NODE_ID; node++)
        if (census.pages[node] > 0)
            APPEND((*located)->pages_by_node, {(uint64_t)node, (double)census.pages[node]});
}

void locate_pause_memory(struct heap_pages *memory, const struct collector *collector)
{
    if (memory->pages_by_node.count == 0) /* the kernel would not tell of the heap either */
        return;
    locate(&memory->survivors, collector, count_survivors);
    locate(&memory->worker_state, collector, count_worker_state);
    locate(&memory->side_tables, collector, count_side_tables);
}
