/* The free-region bitmap, the counts of regions by kind, and heap expansion. */
#include "heap/regions.h"

#include "heap/cards.h"
#include "platform/clock.h"

size_t side_tables_of(const struct heap *heap, size_t first_region, size_t end_region,
                      struct extent tables[MAX_SIDE_TABLES])
{
    size_t offset = first_region * heap->region_bytes;
    size_t bytes = (end_region - first_region) * heap->region_bytes;
    size_t first_card = offset >> CARD_SHIFT, cards = bytes >> CARD_SHIFT, count = 0;
    tables[count++] = (struct extent){(char *)&heap->cards[first_card], cards};
    if (has_two_card_tables(heap))
        tables[count++] = (struct extent){(char *)&heap->refinement_cards[first_card], cards};
    tables[count++] =
        (struct extent){(char *)&heap->mark_bits[offset / WORD_BYTES / 64], bytes / WORD_BYTES / 8};
    tables[count++] = (struct extent){(char *)&heap->block_offsets[first_card],
                                      cards * sizeof *heap->block_offsets};
    return count;
}

void region_touch(const struct heap *heap, const struct region *region)
{
    size_t index = (size_t)(region - heap->regions);
    struct extent tables[MAX_SIDE_TABLES];
    memory_touch(region->bottom, heap->region_bytes);
    for (size_t i = side_tables_of(heap, index, index + 1, tables); i-- > 0;)
        memory_touch(tables[i].start, tables[i].bytes);
}

/* The first free region in [from, end), or `end`. */
static size_t find_free(const struct heap *heap, size_t from, size_t end)
{
    while (from < end) {
        /* Relaxed, with claim_bit(), which decides who gets the region. */
        uint64_t bits =
            __atomic_load_n(&heap->free_bits[from / 64], __ATOMIC_RELAXED) >> (from % 64);
        if (bits)
            return min_size(from + (size_t)__builtin_ctzl(bits), end);
        from = round_up(from + 1, 64);
    }
    return end;
}

/* False if another thread was first. Relaxed, with itself: a free region has nothing to publish. */
static bool claim_bit(struct heap *heap, size_t index)
{
    uint64_t bit = UINT64_C(1) << (index % 64);
    return __atomic_fetch_and(&heap->free_bits[index / 64], ~bit, __ATOMIC_RELAXED) & bit;
}

static void touch_timed(const struct heap *heap, size_t index, uint64_t *total_ns)
{
    uint64_t start = now_ns();
    region_touch(heap, &heap->regions[index]);
    *total_ns += now_ns() - start;
}

/* Records that the partition is now committed up to the region `index`. */
static void note_committed(struct heap *heap, struct partition *partition, size_t index)
{
    for (; partition->committed_end <= index; partition->committed_end++)
        heap->expanded_bytes += heap->region_bytes;
}

static void set_kind(struct heap *heap, struct region *region, enum region_kind kind)
{
    struct partition *partition = &heap->partitions[summary_of(heap, region)->partition];
    partition->free_regions -= region->kind == REGION_FREE;
    partition->free_regions += kind == REGION_FREE;
    heap->regions_by_kind[region->kind]--;
    heap->regions_by_kind[kind]++;
    region->kind = kind;
}

/*
 * Writes only what belongs to this region, whose bit the caller has claimed. Regions are claimed
 * lowest first, so each one between `committed_end` and this is touched by whoever claimed it.
 */
static struct region *occupy(struct heap *heap, size_t index, enum region_kind kind,
                             uint64_t *expand_ns)
{
    struct region *region = &heap->regions[index];
    struct region_summary *summary = &heap->view.summaries[index];
    GUARANTEE(region->kind == REGION_FREE && region_used_bytes(region) == 0);
    if (index >= heap->partitions[summary->partition].committed_end)
        touch_timed(heap, index, expand_ns);
    region->kind = kind;
    summary->young = kind == REGION_EDEN || kind == REGION_SURVIVOR;
    summary->tracked = kind != REGION_OLD;
    return region;
}

struct region *region_claim(struct heap *heap, enum region_kind kind, unsigned partition,
                            uint64_t *expand_ns)
{
    bool apart = kind == REGION_OLD && heap_is_split(heap);
    const struct partition *partitions =
        apart ? &heap->partitions[heap->young_partition_count] : heap->partitions;
    unsigned count = apart ? 1 : heap->young_partition_count;

    for (int may_expand = 0; may_expand <= 1; may_expand++) {
        for (unsigned step = 0; step < count; step++) {
            const struct partition *next = &partitions[(partition + step) % count];
            size_t end = may_expand ? next->end_region : next->committed_end;
            for (size_t index = next->first_region; (index = find_free(heap, index, end)) < end;)
                if (claim_bit(heap, index))
                    return occupy(heap, index, kind, expand_ns);
        }
    }
    return NULL;
}

void region_enter(struct heap *heap, struct region *region)
{
    const struct region_summary *summary = summary_of(heap, region);
    struct partition *partition = &heap->partitions[summary->partition];
    note_committed(heap, partition, (size_t)(region - heap->regions));
    partition->free_regions--;
    heap->regions_by_kind[REGION_FREE]--;
    heap->regions_by_kind[region->kind]++;
    if (summary->young)
        pointer_list_push(&heap->young_regions, region);
}

struct region *region_take(struct heap *heap, enum region_kind kind, unsigned partition)
{
    struct region *region = region_claim(heap, kind, partition, &heap->expand_ns);
    if (region)
        region_enter(heap, region);
    return region;
}

struct region *region_take_run(struct heap *heap, size_t count)
{
    size_t first =
        heap_is_split(heap) ? heap->partitions[heap->young_partition_count].first_region : 0;
    for (size_t index = first; index < heap->region_count; index++) {
        if (heap->regions[index].kind != REGION_FREE) {
            first = index + 1;
        } else if (index + 1 - first == count) {
            for (size_t taken = first; taken <= index; taken++) {
                claim_bit(heap, taken);
                region_enter(heap, occupy(heap, taken, REGION_HUMONGOUS, &heap->expand_ns));
            }
            return &heap->regions[first];
        }
    }
    return NULL;
}

static void set_untracked_kind(struct heap *heap, struct region *region, enum region_kind kind)
{
    struct region_summary *summary = summary_of(heap, region);
    *summary = (struct region_summary){.partition = summary->partition};
    set_kind(heap, region, kind);
    remembered_set_release(&region->remembered);
    region->is_retained = false;
    atomic_init(&region->evacuation_failed, false);
}

void region_make_old(struct heap *heap, struct region *region)
{
    set_untracked_kind(heap, region, REGION_OLD);
}

void region_retain(struct heap *heap, struct region *region)
{
    region_make_old(heap, region);
    summary_of(heap, region)->tracked = region->is_retained = true;
}

void region_pin(struct heap *heap, struct region *region)
{
    GUARANTEE(region->kind != REGION_FREE);
    heap->pinned_regions += region->pin_count++ == 0;
}

void region_unpin(struct heap *heap, struct region *region)
{
    GUARANTEE(region->pin_count > 0);
    heap->pinned_regions -= --region->pin_count == 0;
}

void region_free(struct heap *heap, struct region *region)
{
    GUARANTEE(region->pin_count == 0);
    size_t index = (size_t)(region - heap->regions);
    set_untracked_kind(heap, region, REGION_FREE);
    region_set_top(region, region->bottom);
    if (region->humongous && region->marked_bytes > 0) /* eagerly reclaimed during marking */
        clear_marked(heap, region->bottom);
    region->top_at_mark_start = region->bottom;
    region->marked_bytes = region->allocated_objects = region->allocated_slots = 0;
    region->humongous = NULL;
    pointer_list_release(&region->code_roots);
    heap->free_bits[index / 64] |= UINT64_C(1) << (index % 64);
}

void region_close_old(struct heap *heap, const struct region *region)
{
    if (region == heap->old)
        heap->old = NULL;
    for (unsigned i = 0; i < heap->partition_count; i++)
        if (region == heap->partitions[i].retained_old)
            heap->partitions[i].retained_old = NULL;
}

void heap_close_old_regions(struct heap *heap)
{
    heap->old = NULL;
    for (unsigned i = 0; i < heap->partition_count; i++)
        heap->partitions[i].retained_old = NULL;
}

void region_add(struct heap *heap, struct region *region)
{
    heap->partitions[summary_of(heap, region)->partition].free_regions++;
    heap->regions_by_kind[REGION_FREE]++;
    region_free(heap, region);
}

uint32_t heap_capacity_regions(const struct heap *heap)
{
    uint32_t regions = 0;
    for (unsigned i = 0; i < heap->partition_count; i++)
        regions += heap->partitions[i].committed_end - heap->partitions[i].first_region;
    return regions;
}

void heap_expand(struct heap *heap, uint32_t regions)
{
    for (unsigned turn = 0; regions > 0 && heap_capacity_regions(heap) < heap->region_count;
         turn++) {
        struct partition *partition = &heap->partitions[turn % heap->partition_count];
        if (partition->committed_end < partition->end_region) {
            touch_timed(heap, partition->committed_end, &heap->expand_ns);
            note_committed(heap, partition, partition->committed_end);
            regions--;
        }
    }
}

size_t heap_used_bytes(const struct heap *heap)
{
    size_t bytes = 0;
    for (size_t i = 0; i < heap->region_count; i++)
        bytes += region_footprint(heap, &heap->regions[i]);
    return bytes;
}
