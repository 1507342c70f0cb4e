/* Creating and resetting the heap: its mapping, its NUMA partitions and its side tables. */
#include "heap/heap.h"

#include "heap/cards.h"
#include "heap/regions.h"
#include "heap/roots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { INITIAL_CLASS_CAPACITY = 16 };

static struct object_class instance_class(struct layout layout, uint32_t slots,
                                          uint32_t primitive_bytes)
{
    return (struct object_class){.fixed_bytes =
                                     (uint32_t)instance_bytes(layout, slots, primitive_bytes),
                                 .fixed_slots = slots};
}

static struct object_class array_class(struct layout layout, size_t element_bytes)
{
    return (struct object_class){.fixed_bytes = (uint32_t)array_header_bytes(layout),
                                 .element_bytes = (uint16_t)element_bytes};
}

static void define_builtin_classes(struct heap *heap)
{
    struct layout layout = heap->view.layout;
    struct object_class *classes = heap->view.classes;
    classes[CLASS_FILLER] = array_class(layout, sizeof(int32_t));
    classes[CLASS_BYTE_ARRAY] = array_class(layout, 1);
    classes[CLASS_REFERENCE_ARRAY] = array_class(layout, slot_bytes(layout));
    classes[CLASS_REFERENCE_ARRAY].element_slots = 1;
    classes[CLASS_WEAK_REFERENCE] = instance_class(layout, 2, 0);
    classes[CLASS_WEAK_REFERENCE].is_weak = true;
    heap->class_count = BUILTIN_CLASS_COUNT;
    if (layout.kind == LAYOUT_COMPACT)
        classes[heap->class_count++] = instance_class(layout, 0, 0); /* CLASS_WORD_FILLER */
}

static void set_layout(struct heap *heap, enum layout_kind kind)
{
    heap->view.layout = (struct layout){kind, (uintptr_t)heap->view.base - WORD_BYTES};
    heap->roots.layout = heap->weak_roots.layout = heap->cleared_references.layout =
        heap->view.layout;
    define_builtin_classes(heap);
}

bool heap_check_config(const struct heap_config *config, struct evac_error *error)
{
    if (!is_power_of_two(config->region_bytes) || config->region_bytes < MIN_REGION_BYTES ||
        config->region_bytes > MAX_REGION_BYTES)
        return FAIL(error, "a region of %zu bytes is not a power of two from 64 KiB up to 512 MiB",
                    config->region_bytes);
    if (config->layout != LAYOUT_WIDE && config->bytes >= NARROW_HEAP_LIMIT_BYTES)
        return FAIL(error,
                    "a heap of %zu MiB is too large for 4-byte references: "
                    "from 32 GiB on, only the wide layout reaches all of it",
                    config->bytes / MIB);
    if (config->bytes > MAX_HEAP_BYTES)
        return FAIL(error, "a heap of %zu bytes is past the limit, 1 TiB", config->bytes);
    if (config->bytes < round_up(config->old_bytes, config->region_bytes) + config->region_bytes)
        return FAIL(error, "a heap of %zu bytes has no room for a young region of %zu",
                    config->bytes, config->region_bytes);
    return true;
}

static size_t card_count(const struct heap *heap)
{
    return heap->view.bytes >> CARD_SHIFT;
}

static size_t mark_bitmap_bytes(size_t heap_bytes)
{
    return heap_bytes / WORD_BYTES / 8;
}

static bool allocate_tables(struct heap *heap, const struct heap_config *config)
{
    heap->view.base = memory_map_for_huge_pages(heap->view.bytes, heap->region_bytes);
    heap->view.summaries = calloc(heap->region_count, sizeof *heap->view.summaries);
    heap->class_capacity = INITIAL_CLASS_CAPACITY;
    heap->view.classes = calloc(heap->class_capacity, sizeof *heap->view.classes);
    heap->regions = memory_allocate_aligned(heap->region_count * sizeof *heap->regions);
    heap->free_bits = calloc(divide_up(heap->region_count, 64), sizeof *heap->free_bits);
    heap->cards = memory_map(card_count(heap), 0);
    if (config->two_card_tables && !(heap->refinement_cards = memory_map(card_count(heap), 0)))
        return false;
    heap->block_offsets = memory_map(card_count(heap) * sizeof *heap->block_offsets, 0);
    heap->mark_bits = memory_map(mark_bitmap_bytes(heap->view.bytes), 0);
    return heap->mark_bits && heap->view.base && heap->view.summaries && heap->view.classes &&
           heap->regions && heap->free_bits && heap->cards && heap->block_offsets;
}

struct partition_builder {
    struct heap *heap;
    const struct heap_config *config;
    bool can_bind;
};

/* A page of a side table that two partitions share goes with the first. Returns 0 or an errno. */
static int bind_partition(const struct heap *heap, const struct partition *partition,
                          enum memory_binding binding, const struct node_list *nodes)
{
    size_t first = partition->first_region, end = partition->end_region;
    int cause = memory_bind(heap->regions[first].bottom, (end - first) * heap->region_bytes,
                            binding, nodes);
    struct extent tables[MAX_SIDE_TABLES];
    for (size_t i = side_tables_of(heap, first, end, tables); cause == 0 && i-- > 0;) {
        struct extent pages = pages_starting_in(tables[i]);
        /* Side tables only prefer the node, as the check of its free memory leaves them out. */
        cause = memory_bind(pages.start, pages.bytes,
                            binding == MEMORY_BIND ? MEMORY_PREFER : binding, nodes);
    }
    return cause;
}

static void add_partition(const struct partition_builder *builder, size_t end_region,
                          enum memory_binding binding, const struct node_list *nodes)
{
    struct heap *heap = builder->heap;
    uint32_t first =
        heap->partition_count ? heap->partitions[heap->partition_count - 1].end_region : 0;
    size_t count = end_region - first;
    size_t initial = count;
    if (builder->config->initial_bytes > 0) {
        size_t heap_initial = builder->config->initial_bytes / heap->region_bytes;
        initial = min_size(count, divide_up(count * heap_initial, heap->region_count));
    }
    heap->partitions[heap->partition_count] = (struct partition){
        .first_region = first,
        .end_region = (uint32_t)end_region,
        .initial_end = first + (uint32_t)initial,
        .committed_end = first + (uint32_t)initial,
        .node = nodes->count == 1 ? nodes->ids[0] : NO_NODE,
    };
    for (size_t index = first; index < end_region; index++) {
        heap->regions[index].bottom = heap->view.base + index * heap->region_bytes;
        heap->view.summaries[index].partition = (uint8_t)heap->partition_count;
        region_add(heap, &heap->regions[index]);
    }
    heap->partition_count++;

    if (count == 0)
        return;
    int cause =
        builder->can_bind
            ? bind_partition(heap, &heap->partitions[heap->partition_count - 1], binding, nodes)
            : ENOTSUP;
    if (cause != 0)
        heap->bind_errno = cause;
}

/*
 * The number of regions that a partition's end is a multiple of. A huge page cannot span two nodes,
 * so that is a huge page, unless rounding would move a node's `share` of regions by over an eighth.
 */
static size_t partition_granule(const struct heap *heap, const struct topology *topology,
                                size_t share)
{
    size_t huge = divide_up(topology->huge_page_bytes, heap->region_bytes);
    return huge <= share && huge - 1 <= divide_up(share, 8) ? huge : 1;
}

/*
 * Each partition is one contiguous range. G1 assigns regions to nodes round-robin instead, but for
 * a large heap that needs more mappings than the kernel allows a process.
 */
static void divide_into_partitions(struct heap *heap, const struct heap_config *config,
                                   const struct pool *pool)
{
    struct partition_builder builder = {heap, config, pool->topology->is_this_machine};
    size_t regions = heap->region_count - divide_up(config->old_bytes, heap->region_bytes);
    if (config->memory == HEAP_MEMORY_INTERLEAVE) {
        add_partition(&builder, regions, MEMORY_INTERLEAVE, &pool->topology->interleave_nodes);
    } else if (config->memory == HEAP_MEMORY_BIND) {
        add_partition(&builder, regions, MEMORY_BIND, &(struct node_list){1, {config->node}});
    } else {
        size_t granule = partition_granule(heap, pool->topology, regions / pool->nodes.count);
        for (unsigned i = 0; i < pool->nodes.count; i++) {
            size_t end = round_up(regions * (i + 1) / pool->nodes.count, granule);
            add_partition(&builder, min_size(end, regions), MEMORY_PREFER,
                          &(struct node_list){1, {pool->nodes.ids[i]}});
        }
    }
    heap->young_partition_count = heap->partition_count;
    if (config->old_bytes > 0)
        add_partition(&builder, heap->region_count, MEMORY_BIND,
                      &(struct node_list){1, {config->old_node}});
}

struct touch_job {
    struct heap *heap;
    const struct pool *pool;
};

static void touch_share(void *context, unsigned worker)
{
    const struct touch_job *job = context;
    struct heap *heap = job->heap;
    size_t end = pool_share_start(job->pool, worker + 1, heap->region_count);
    for (size_t i = pool_share_start(job->pool, worker, heap->region_count); i < end; i++)
        if (i < heap->partitions[heap->view.summaries[i].partition].committed_end)
            region_touch(heap, &heap->regions[i]);
}

struct heap *heap_create(const struct heap_config *config, struct pool *pool,
                         struct evac_error *error)
{
    if (!heap_check_config(config, error))
        return NULL;
    struct heap *heap = calloc(1, sizeof *heap);
    if (heap) {
        heap->region_bytes = config->region_bytes;
        heap->region_count = (uint32_t)(config->bytes / config->region_bytes);
        heap->view.bytes = heap->region_count * heap->region_bytes;
        heap->view.region_shift = (unsigned)__builtin_ctzl(config->region_bytes);
    }
    if (!heap || !allocate_tables(heap, config)) {
        error_format(error, "cannot map a heap of %zu MiB: %s", config->bytes / MIB,
                     strerror(errno));
        heap_destroy(heap);
        return NULL;
    }
    set_layout(heap, config->layout);
    heap->shares_young_card_set = config->shares_young_card_set;
    heap->card_buffer_capacity = config->card_buffer_capacity ? config->card_buffer_capacity : 256;

    divide_into_partitions(heap, config, pool);
    /* The kernel may accept this advice and still ignore it, so callers check the page sizes. */
    memory_advise_huge_pages(heap->view.base, heap->view.bytes, config->huge_pages);
    pool_run(pool, touch_share, &(struct touch_job){heap, pool});
    return heap;
}

void heap_forget_marks(struct heap *heap)
{
    if (heap->marking_phase == MARKING_IDLE)
        return;
    size_t bytes_each = mark_bitmap_bytes(heap->region_bytes);
    for (const struct partition *partition = heap->partitions;
         partition < heap->partitions + heap->partition_count; partition++)
        memset((char *)heap->mark_bits + partition->first_region * bytes_each, 0,
               (partition->committed_end - partition->first_region) * bytes_each);
    for (size_t i = 0; i < heap->region_count; i++) {
        heap->regions[i].top_at_mark_start = heap->regions[i].bottom;
        heap->regions[i].marked_bytes = 0;
    }
    pointer_list_release(&heap->satb_queue);
    heap->marking_phase = MARKING_IDLE;
}

void heap_reset(struct heap *heap)
{
    heap_forget_marks(heap);
    heap_forget_cards(heap);
    heap->pinned_regions = 0;
    for (size_t i = 0; i < heap->region_count; i++) {
        heap->regions[i].pin_count = 0;
        if (heap->regions[i].kind != REGION_FREE)
            region_free(heap, &heap->regions[i]);
    }
    for (unsigned i = 0; i < heap->partition_count; i++) {
        struct partition *partition = &heap->partitions[i];
        memory_discard(heap->view.base + partition->initial_end * heap->region_bytes,
                       (partition->committed_end - partition->initial_end) * heap->region_bytes);
        partition->committed_end = partition->initial_end;
    }
    roots_release(heap);
    heap->young_regions.count = 0;
    heap->eden = NULL;
    heap_close_old_regions(heap);
    heap->eden_count = 0;
    heap->next_partition = 0;
}

void heap_destroy(struct heap *heap)
{
    if (!heap)
        return;
    if (heap->partition_count > 0)
        heap_reset(heap);
    pointer_list_release(&heap->young_regions);
    memory_unmap(heap->view.base, heap->view.bytes);
    memory_unmap(heap->mark_bits, mark_bitmap_bytes(heap->view.bytes));
    memory_unmap(heap->cards, card_count(heap));
    memory_unmap(heap->refinement_cards, card_count(heap));
    memory_unmap(heap->block_offsets, card_count(heap) * sizeof *heap->block_offsets);
    free(heap->view.summaries);
    free(heap->view.classes);
    free(heap->regions);
    free(heap->free_bits);
    free(heap);
}

static size_t class_limit(enum layout_kind layout)
{
    return layout == LAYOUT_COMPACT ? COMPACT_CLASS_LIMIT : INT32_MAX;
}

bool check_class_count(enum layout_kind layout, size_t classes, struct evac_error *error)
{
    return classes <= class_limit(layout) ||
           FAIL(error, "%zu classes are too many for %s header, which can tell %zu apart", classes,
                layout == LAYOUT_COMPACT ? "a compact" : "an object's", class_limit(layout));
}

uint32_t heap_define_instance_class(struct heap *heap, uint32_t slots, uint32_t primitive_bytes)
{
    struct layout layout = heap->view.layout;
    if (heap->class_count == class_limit(layout.kind) ||
        instance_bytes(layout, slots, primitive_bytes) > UINT32_MAX)
        return 0;
    if (heap->class_count == heap->class_capacity) {
        struct object_class *classes =
            reallocarray(heap->view.classes, 2 * (size_t)heap->class_capacity, sizeof *classes);
        if (!classes)
            return 0;
        heap->view.classes = classes;
        heap->class_capacity *= 2;
    }
    heap->view.classes[heap->class_count] = instance_class(layout, slots, primitive_bytes);
    return heap->class_count++;
}
