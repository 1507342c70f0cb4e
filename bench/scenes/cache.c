/*
 * The cache workload: a tenth of its allocation replaces random entries of an old table. Every such
 * store dirties a card, and leaves a hole in some old region that only marking can find. The rest
 * of its allocation is arrays, of which it may keep the latest: young survivors then look unlike
 * old ones.
 */
#include "scenes/workload.h"

enum {
    PAGE_ENTRIES = 1024,
    ENTRY_BYTES = 256, /* a record, two nodes and an array */
    ENTRIES_PER_STEP = 4,
    ARRAYS_PER_STEP = 9, /* of 1 KiB */
};

enum { KEPT_DIRECTORY, KEPT_BUFFERS };

static struct object *new_entry(struct builder *builder)
{
    struct object *entry = new_object(builder, builder->classes.record, builder->serial++);
    link_to(builder, entry, 0, new_node(builder));
    struct object *value = new_node(builder);
    link_to(builder, entry, 1, value);
    link_to(builder, value, 0, new_bytes(builder, ENTRY_BYTES / 2 - WIDE_HEADER_BYTES));
    return entry;
}

static struct object *build_table(struct mutator *mutator)
{
    struct builder *builder = &mutator->builder;
    size_t page_bytes = WIDE_HEADER_BYTES + PAGE_ENTRIES * (WIDE_SLOT_BYTES + ENTRY_BYTES);
    size_t pages = max_size(
        (size_t)(mutator->cache_share * (double)builder->heap->view.bytes) / page_bytes, 1);
    builder->allocates_old = true;
    struct object *directory = new_references(builder, pages);
    for (size_t i = 0; i < pages && !builder->is_full; i++) {
        struct object *page = new_references(builder, PAGE_ENTRIES);
        link_to(builder, directory, i, page);
        for (size_t slot = 0; slot < PAGE_ENTRIES; slot++)
            link_to(builder, page, slot, new_entry(builder));
    }
    struct object *kept = new_node(builder);
    link_to(builder, kept, KEPT_DIRECTORY, directory);
    link_to(builder, kept, KEPT_BUFFERS, new_references(builder, mutator->buffered_bytes / KIB));
    builder->allocates_old = false;
    heap_refine(builder->heap, 0);
    return kept;
}

static void replace_entries(struct mutator *mutator, struct object *kept)
{
    struct builder *builder = &mutator->builder;
    struct object *directory = linked_from(builder, kept, KEPT_DIRECTORY);
    struct object *buffers = linked_from(builder, kept, KEPT_BUFFERS);
    size_t pages = count_slots(builder, directory), buffered = count_slots(builder, buffers);
    for (size_t i = 0; i < ENTRIES_PER_STEP; i++) {
        size_t entry = random_below(&builder->random, pages * PAGE_ENTRIES);
        link_to(builder, linked_from(builder, directory, entry / PAGE_ENTRIES),
                entry % PAGE_ENTRIES, new_entry(builder));
    }
    for (size_t i = 0; i < ARRAYS_PER_STEP; i++) {
        struct object *array = new_object(builder, CLASS_BYTE_ARRAY, KIB - WIDE_HEADER_BYTES);
        if (buffered > 0)
            link_to(builder, buffers, (mutator->steps * ARRAYS_PER_STEP + i) % buffered, array);
    }
}

const struct workload cache_workload = {
    .name = "cache",
    .summary = "an old table whose entries are replaced at random: cards, marking, mixed pauses",
    .build = build_table,
    .step = replace_entries,
    .step_bytes = (size_t)ENTRIES_PER_STEP * ENTRY_BYTES + ARRAYS_PER_STEP * KIB,
    .has_old_table = true,
};
