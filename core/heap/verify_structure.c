/* Parses every region, and checks its objects against the heap's tables and remembered sets. */
#include "heap/verify.h"

#include "heap/cards.h"
#include "heap/roots.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct checker {
    const struct heap *heap;
    uint64_t *object_starts; /* a bit for each word */
    uint64_t *logged_cards;  /* a bit for each card */
    struct evac_error *error;
};

static void set_bit(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static bool has_bit(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> (index % 64) & 1;
}

static bool is_young(const struct region *region)
{
    return region->kind == REGION_EDEN || region->kind == REGION_SURVIVOR;
}

/* The later regions of a humongous object hold no object of their own. */
static bool starts_with_object(const struct region *region)
{
    return !region->humongous || (char *)region->humongous == region->bottom;
}

static bool check_block_offsets(const struct checker *checker, const char *start, size_t bytes)
{
    size_t offset = heap_offset(checker->heap, start);
    for (size_t card = divide_up(offset, CARD_BYTES); card * CARD_BYTES < offset + bytes; card++)
        if ((const char *)object_covering_card(checker->heap, card) != start)
            return FAIL(checker->error, "the block-offset table misses the object at %#zx", offset);
    return true;
}

/* Reads nothing beyond `room`. */
static bool is_whole_object(const struct heap *heap, const struct object *object, size_t room)
{
    struct layout layout = heap->view.layout;
    if (room < min_object_bytes(layout))
        return false;
    uint32_t class_index = object_class_index(layout, object);
    return class_index != 0 && class_index < heap->class_count &&
           heap->view.classes[class_index].fixed_bytes <= room &&
           object_bytes(&heap->view, object) <= room;
}

/* Only the age and the hash may differ from a new object's. */
static bool has_sound_mark(struct layout layout, const struct object *object)
{
    return (object_mark(object) & ~(MARK_AGE_MASK | MARK_HASH_MASK)) ==
           initial_mark(layout, object_class_index(layout, object));
}

static bool check_walkable(const struct checker *checker, const struct region *region)
{
    const struct heap *heap = checker->heap;
    const char *top = region_top(region);
    const char *limit = region->humongous ? heap->view.base + heap->view.bytes : top;
    for (const char *at = region->bottom; at < top;) {
        const struct object *object = (const void *)at;
        size_t offset = heap_offset(checker->heap, at), room = (size_t)(limit - at);
        /* A forwarding pointer leaves no class in a compact header, so name it as the cause. */
        bool has_lost_class = heap->view.layout.kind == LAYOUT_COMPACT &&
                              (object_mark(object) & MARK_STATE_MASK) == MARK_FORWARDED;
        if (!has_lost_class && !is_whole_object(heap, object, room))
            return FAIL(checker->error, "region %td is not walkable: no whole object at %#zx",
                        region - heap->regions, offset);
        if (!has_sound_mark(heap->view.layout, object))
            return FAIL(checker->error, "the object at %#zx has a forwarded or broken mark",
                        offset);

        size_t bytes = object_bytes(&heap->view, object);
        if (!is_young(region) && !check_block_offsets(checker, at, bytes))
            return false;
        if (!is_filler(&heap->view, object) && !is_known_dead(heap, object))
            set_bit(checker->object_starts, offset / WORD_BYTES);
        at += bytes;
    }
    return true;
}

static bool check_logged_cards(const struct checker *checker)
{
    const struct heap *heap = checker->heap;
    for (const struct card_buffer *buffer = heap->dirty_cards.first; buffer; buffer = buffer->next)
        for (uint32_t i = 0; i < buffer->count; i++)
            set_bit(checker->logged_cards, buffer->cards[i]);

    for (size_t card = 0; card < heap->view.bytes / CARD_BYTES; card++) {
        if (heap->cards[card] == CARD_CLEAN)
            continue;
        const struct region *region = region_of(heap, card_start(heap, card));
        /* The barrier skips a dirty card, so one that is not logged would hide later stores. */
        if (heap->cards[card] != CARD_DIRTY || !has_bit(checker->logged_cards, card) ||
            region->kind == REGION_FREE || is_young(region))
            return FAIL(checker->error, "card %zu is not clean, yet is no logged old card", card);
    }
    return true;
}

/*
 * With two tables: a free region's cards are clean, only an old card says that it refers to a young
 * object, and the refinement table has marks only where a round has yet to sweep.
 */
static bool check_card_table(const struct checker *checker, const uint8_t *table,
                             size_t first_marked, const char *name)
{
    const struct heap *heap = checker->heap;
    for (size_t card = 0; card < heap->view.bytes / CARD_BYTES; card++) {
        if (table[card] == CARD_CLEAN)
            continue;
        const struct region *region = region_of(heap, card_start(heap, card));
        bool is_valid =
            table[card] == CARD_DIRTY || (table[card] == CARD_TO_YOUNG && !is_young(region));
        if (!is_valid || card < first_marked || region->kind == REGION_FREE)
            return FAIL(checker->error, "card %zu of the %s table is %#x, and should be clean",
                        card, name, table[card]);
    }
    return true;
}

/* No pause merges a remembered set that its scheme does not use. */
static bool check_young_card_sets(const struct checker *checker)
{
    const struct heap *heap = checker->heap;
    size_t own = 0, shared = heap->young_card_set.count;
    for (size_t i = 0; i < heap->region_count; i++)
        own += is_young(&heap->regions[i]) ? heap->regions[i].remembered.count : 0;
    size_t unused = has_two_card_tables(heap)     ? own + shared + heap->dirty_cards.card_count
                    : heap->shares_young_card_set ? own
                                                  : shared;
    return unused == 0 ||
           FAIL(checker->error, "%zu cards are in a set or log that no pause reads", unused);
}

static bool check_cards(const struct checker *checker)
{
    const struct heap *heap = checker->heap;
    if (!check_young_card_sets(checker))
        return false;
    if (!has_two_card_tables(heap))
        return check_logged_cards(checker);
    return check_card_table(checker, heap->cards, 0, "card") &&
           check_card_table(checker, heap->refinement_cards,
                            heap->is_sweeping ? heap->next_card_to_sweep : SIZE_MAX, "refinement");
}

static bool is_object(const struct checker *checker, const struct object *target)
{
    size_t offset = heap_offset(checker->heap, target);
    return offset < checker->heap->view.bytes && offset % WORD_BYTES == 0 &&
           has_bit(checker->object_starts, offset / WORD_BYTES);
}

static bool fail_stale(const struct checker *checker, const char *holder, size_t slot,
                       const struct object *target)
{
    const struct heap *heap = checker->heap;
    if (!view_contains(&heap->view, target))
        return FAIL(checker->error, "slot %zu of %s points outside the heap, at %p", slot, holder,
                    (const void *)target);
    return FAIL(checker->error, "stale pointer: slot %zu of %s refers to %#zx, which is %s", slot,
                holder, heap_offset(heap, target),
                region_of(heap, target)->kind == REGION_FREE ? "in a freed region"
                : is_known_dead(heap, target)                ? "dead, says marking"
                                                             : "not the start of an object");
}

/* For a slot outside the young regions: whether the next pause would find it, if it must. */
static bool is_remembered(const struct heap *heap, const struct slot *slot,
                          const struct object *target)
{
    const struct region *to = region_of(heap, target);
    bool needed = to != region_of(heap, slot) &&
                  (is_young(to) || to->kind == REGION_HUMONGOUS || to->is_retained ||
                   (summary_of(heap, to)->tracked && heap->marking_phase != MARKING_SCRUBS));
    uint32_t card = card_of(heap, slot);
    bool is_shared = is_young(to) && heap->shares_young_card_set;
    return !needed || card_needs_scan(heap->cards[card]) ||
           (heap->is_sweeping && card_needs_scan(heap->refinement_cards[card])) ||
           remembered_set_contains(is_shared ? &heap->young_card_set : &to->remembered, card);
}

static bool fail_reference(const struct checker *checker, const struct object *object, size_t slot)
{
    const struct object *target = load_reference(&checker->heap->view, object, slot);
    char holder[48];
    snprintf(holder, sizeof holder, "the object at %#zx", heap_offset(checker->heap, object));
    if (!is_object(checker, target))
        return fail_stale(checker, holder, slot, target);
    return FAIL(checker->error,
                "slot %zu of %s refers to %#zx, but has no card and no remembered-set entry", slot,
                holder, heap_offset(checker->heap, target));
}

static bool check_references(const struct checker *checker, const struct region *region)
{
    const struct heap_view *view = &checker->heap->view;
    for (const char *at = region->bottom; at < region_top(region);) {
        const struct object *object = (const void *)at;
        size_t count = is_known_dead(checker->heap, object) ? 0 : object_slots(view, object);
        for (size_t i = 0; i < count; i++) {
            const struct slot *slot = slot_of_object(view, object, i);
            const struct object *target = slot_load(view->layout, slot);
            if (target && !(is_object(checker, target) &&
                            (is_young(region) || is_remembered(checker->heap, slot, target))))
                return fail_reference(checker, object, i);
        }
        at += object_bytes(view, object);
    }
    return true;
}

static bool check_roots(const struct checker *checker, const char *name, const struct slot *slots,
                        size_t count)
{
    struct layout layout = checker->heap->view.layout;
    for (size_t i = 0; i < count; i++) {
        const struct object *target = slot_load(layout, slot_at(layout, slots, i));
        if (target && !is_object(checker, target))
            return fail_stale(checker, name, i, target);
    }
    return true;
}

static bool check_code_blob(const struct checker *checker, size_t index)
{
    const struct code_blob *blob = checker->heap->code_blobs.items[index];
    char name[32];
    snprintf(name, sizeof name, "code blob %zu", index);
    /* Relaxed: no worker runs. */
    if (atomic_load_explicit(&blob->claimed, memory_order_relaxed))
        return FAIL(checker->error, "%s is still claimed, so the next pause would skip it", name);
    struct layout layout = checker->heap->view.layout;
    if (!check_roots(checker, name, code_slot(layout, blob, 0), blob->slot_count))
        return false;
    for (size_t i = 0; i < blob->slot_count; i++) {
        const struct object *target = slot_load(layout, code_slot(layout, blob, i));
        if (!target)
            continue;
        const struct pointer_list *filed = &region_of(checker->heap, target)->code_roots;
        size_t at = 0;
        while (at < filed->count && filed->items[at] != blob)
            at++;
        if (at == filed->count)
            return FAIL(checker->error,
                        "slot %zu of %s refers to %#zx, but is not filed under its region", i, name,
                        heap_offset(checker->heap, target));
    }
    return true;
}

/* What a pause leaves wrong here would only harm the next one. */
static bool check_region_tables(const struct checker *checker)
{
    const struct heap *heap = checker->heap;
    size_t young = 0;
    uint32_t by_kind[REGION_KINDS] = {0};
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        const struct region_summary *summary = &heap->view.summaries[i];
        bool must_be_tracked = is_young(region) || region->kind == REGION_HUMONGOUS;
        if (summary->role != ROLE_NONE || summary->young != is_young(region) ||
            (must_be_tracked && !summary->tracked) ||
            has_bit(heap->free_bits, i) != (region->kind == REGION_FREE))
            return FAIL(checker->error, "the tables disagree about region %zu", i);
        young += is_young(region);
        by_kind[region->kind]++;
    }
    for (enum region_kind kind = 0; kind < REGION_KINDS; kind++)
        if (by_kind[kind] != heap->regions_by_kind[kind])
            return FAIL(checker->error, "the count of regions by kind is wrong");
    size_t listed = 0;
    for (size_t i = 0; i < heap->young_regions.count; i++)
        listed += is_young(heap->young_regions.items[i]);
    return (listed == young && listed == heap->young_regions.count) ||
           FAIL(checker->error, "the young list is not the young regions");
}

/* An engine may borrow a region's flags and mark bits for a pause, but must leave them clear. */
static bool check_scratch_is_clear(const struct checker *checker, const struct region *region)
{
    const struct heap *heap = checker->heap;
    /* Relaxed: no worker runs. */
    if (atomic_load_explicit(&region->is_flagged, memory_order_relaxed) ||
        atomic_load_explicit(&region->evacuation_failed, memory_order_relaxed))
        return FAIL(checker->error, "a flag of region %td is still set", region - heap->regions);
    const char *end = region->bottom + heap->region_bytes;
    const char *marked = next_marked(heap, region->top_at_mark_start, end);
    return marked == end ||
           FAIL(checker->error, "the mark bit for %#zx is still set", heap_offset(heap, marked));
}

static bool check_everything(const struct checker *checker)
{
    const struct heap *heap = checker->heap;
    for (size_t i = 0; i < heap->region_count; i++)
        if (starts_with_object(&heap->regions[i]) && !check_walkable(checker, &heap->regions[i]))
            return false;
    for (size_t i = 0; i < heap->region_count; i++)
        if (starts_with_object(&heap->regions[i]) && !check_references(checker, &heap->regions[i]))
            return false;
    for (size_t i = 0; i < heap->region_count; i++)
        if (!check_scratch_is_clear(checker, &heap->regions[i]))
            return false;
    for (size_t i = 0; i < heap->code_blobs.count; i++)
        if (!check_code_blob(checker, i))
            return false;
    return check_roots(checker, "the roots", heap->roots.slots, heap->roots.count) &&
           check_roots(checker, "the weak roots", heap->weak_roots.slots, heap->weak_roots.count) &&
           check_roots(checker, "the cleared references", heap->cleared_references.slots,
                       heap->cleared_references.count) &&
           check_cards(checker) && check_region_tables(checker);
}

bool heap_verify_structure(const struct heap *heap, struct evac_error *error)
{
    struct checker checker = {
        .heap = heap,
        .object_starts = calloc(heap->view.bytes / WORD_BYTES / 64, sizeof(uint64_t)),
        .logged_cards = calloc(heap->view.bytes / CARD_BYTES / 64, sizeof(uint64_t)),
        .error = error,
    };
    bool sound = checker.object_starts && checker.logged_cards
                     ? check_everything(&checker)
                     : FAIL(error, "out of memory for the verifier");
    free(checker.object_starts);
    free(checker.logged_cards);
    return sound;
}
