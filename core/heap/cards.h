/*
 * The card tables, the write barriers, refinement and the block-offset table.
 *
 * A reference from an old object into another region is recorded in three steps:
 *
 *                   one card table                    two (JEP 522)
 *     heap_store()  dirties and logs the slot's card  only dirties it
 *     refinement    takes cards from the log, and     swaps the tables, and sweeps the one that the
 *                   adds them to remembered sets      mutator no longer marks (see heap_sweep())
 *     a pause       scans logged and remembered       searches the table, marks the cards still
 *                   cards, logs those still needed    needed in the other, and swaps the two
 *
 * Invariants outside a pause. With one table, every dirty card is in the heap's log. With two,
 * young regions have no remembered set, and the refinement table is clean but for what is yet to be
 * swept.
 */
#pragma once

#include "heap/marks.h"

#include <string.h>

enum { CARD_SHIFT = 9, CARD_BYTES = 1 << CARD_SHIFT };

/*
 * G1's values with every bit inverted, so that fresh pages are clean. A card needs a scan if bit 0
 * is set, and two tables are merged by OR, in which a dirty card prevails.
 */
enum card_value {
    CARD_CLEAN = 0,
    CARD_DIRTY = 0xff,
    CARD_SCANNED = 0xfe,    /* in a pause: scanned already, so later increments skip it */
    CARD_TO_YOUNG = 0xfd,   /* two tables: refers to a young object (G1's to-collection-set) */
    CARD_REMEMBERED = 0xfb, /* two tables, in a pause: comes from a remembered set */
};

static inline bool card_needs_scan(uint8_t value)
{
    return value & 1;
}

/* The first card in [at, end) that needs a scan, or `end`, which is aligned to a word. */
static inline uint8_t *find_card_to_scan(uint8_t *at, const uint8_t *end)
{
    for (; (uintptr_t)at % WORD_BYTES != 0; at++)
        if (card_needs_scan(*at))
            return at;
    for (; at < end; at += WORD_BYTES) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word &= UINT64_C(0x0101010101010101);
        if (word)
            return at + __builtin_ctzl(word) / 8; /* little-endian */
    }
    return at;
}

static inline bool has_two_card_tables(const struct heap *heap)
{
    return heap->refinement_cards != NULL;
}

static inline void swap_card_tables(struct heap *heap)
{
    uint8_t *cards = heap->cards;
    heap->cards = heap->refinement_cards;
    heap->refinement_cards = cards;
}

static inline size_t cards_per_region(const struct heap *heap)
{
    return heap->region_bytes >> CARD_SHIFT;
}

/* True for the regions whose cards matter: those that a pause may leave out. */
static inline bool is_old_or_humongous(const struct region *region)
{
    return region->kind == REGION_OLD || region->kind == REGION_HUMONGOUS;
}

static inline uint32_t card_of(const struct heap *heap, const void *address)
{
    return (uint32_t)(((uintptr_t)address - (uintptr_t)heap->view.base) >> CARD_SHIFT);
}

static inline char *card_start(const struct heap *heap, size_t card)
{
    return heap->view.base + (card << CARD_SHIFT);
}

/*
 * Card access for phases in which two workers may touch the same card. Both functions are relaxed,
 * with no partner: racing workers write the same value, and the end of the phase publishes it.
 */
static inline enum card_value card_load_shared(const struct heap *heap, uint32_t card)
{
    return (enum card_value)__atomic_load_n(&heap->cards[card], __ATOMIC_RELAXED);
}

static inline void card_store_shared(struct heap *heap, uint32_t card, enum card_value value)
{
    __atomic_store_n(&heap->cards[card], (uint8_t)value, __ATOMIC_RELAXED);
}

/* The mutator's reference store, with G1's SATB pre-write barrier and its post-write barrier. */
static inline void heap_store(struct heap *heap, struct slot *slot, struct object *target)
{
    satb_enqueue(heap, slot_load(heap->view.layout, slot));
    slot_store(heap->view.layout, slot, target);
    if (!target || view_same_region(&heap->view, slot, target))
        return;
    uint32_t card = card_of(heap, slot);
    if (has_two_card_tables(heap)) {
        if (heap->cards[card] == CARD_CLEAN)
            heap->cards[card] = CARD_DIRTY;
    } else if (!view_summary(&heap->view, slot)->young && heap->cards[card] != CARD_DIRTY) {
        heap->cards[card] = CARD_DIRTY;
        card_log_add(&heap->dirty_cards, card, heap->card_buffer_capacity);
    }
}

/* The old and humongous cards that await refinement. With two tables, this has to search them. */
size_t heap_pending_cards(const struct heap *heap);

/* Refines until at most `backlog` cards are pending. With two tables, that may be mid-round. */
void heap_refine(struct heap *heap, size_t backlog);

/* Two tables: starts a round of refinement by swapping them. The last round must have ended. */
void heap_start_sweep(struct heap *heap);

struct swept {
    size_t dirty_cards;    /* of old and humongous regions */
    size_t to_young_cards; /* those of them that refer to a young object */
};

/*
 * Sweeps the refinement table until the round ends or `most_dirty_cards` have been refined. A card
 * that refers to a young object becomes CARD_TO_YOUNG in the mutator's table. Any other goes into
 * the remembered sets of its tracked targets. Young regions' cards are only wiped.
 */
struct swept heap_sweep(struct heap *heap, size_t most_dirty_cards);

/* Cleans a region's cards in each table. Log entries may remain: a clean card is skipped. */
void heap_clean_cards(struct heap *heap, const struct region *region);

/* Cleans every card, and empties the log and the shared young card set, without refining. */
void heap_forget_cards(struct heap *heap);

/* Scans an old or humongous region, and adds its cards to tracked targets' remembered sets. */
void heap_remember_references_from(struct heap *heap, const struct region *region);

/* Starts tracking these old regions, and rebuilds their remembered sets from the whole heap. */
void heap_track_regions(struct heap *heap, struct region *const *regions, size_t count);

/*
 * Enters an old object in the block-offset table; whoever places one must call this. For each card,
 * the table holds the distance in words back to the start of the object that covers its first byte.
 */
static inline void record_block(struct heap *heap, const void *start, size_t bytes)
{
    size_t offset = (size_t)((const char *)start - heap->view.base);
    for (size_t at = round_up(offset, CARD_BYTES); at < offset + bytes; at += CARD_BYTES)
        heap->block_offsets[at >> CARD_SHIFT] = (uint32_t)((at - offset) / WORD_BYTES);
}

static inline struct object *object_covering_card(const struct heap *heap, size_t card)
{
    char *start = card_start(heap, card);
    struct object *humongous = region_of(heap, start)->humongous;
    return humongous ? humongous : (void *)(start - (size_t)heap->block_offsets[card] * WORD_BYTES);
}

/*
 * Makes a gap of at least min_object_bytes() a filler, so that the region stays walkable: an array
 * of ints, or a bare object if the gap is one word.
 */
static inline void heap_fill(struct heap *heap, void *start, size_t bytes)
{
    struct layout layout = heap->view.layout;
    ASSERT(bytes >= min_object_bytes(layout) && bytes % WORD_BYTES == 0);
    ASSERT(view_same_region(&heap->view, start, (char *)start + bytes - 1));
    if (bytes == WORD_BYTES)
        object_init(layout, start, CLASS_WORD_FILLER);
    else
        *array_length_field(layout, object_init(layout, start, CLASS_FILLER)) =
            (uint32_t)((bytes - array_header_bytes(layout)) / sizeof(int32_t));
    if (!view_summary(&heap->view, start)->young)
        record_block(heap, start, bytes);
    struct region *region = region_of(heap, start);
    /* Relaxed, with destinations_close(), which runs after the workers have finished. */
    if (region->is_destination)
        atomic_fetch_add_explicit(&region->filler_bytes, (uint32_t)bytes, memory_order_relaxed);
}

struct visited {
    uint64_t objects;
    uint64_t bytes; /* the part of those objects that lies in the visited range */
};

typedef void slot_visitor(void *context, struct slot *slot);

/*
 * Visits the slots from the start of a card up to `end`, which is at most its region's top.
 * `layout` is the heap's, given apart for SPECIALISE().
 */
static ALWAYS_INLINE struct visited visit_card_slots(struct layout layout, const struct heap *heap,
                                                     size_t card, const char *end,
                                                     slot_visitor *visit, void *context)
{
    char *from = card_start(heap, card);
    struct visited visited = {0};
    if (from >= end)
        return visited;
    for (char *at = (char *)object_covering_card(heap, card); at < end;) {
        const struct object *object = (void *)at;
        uint32_t class_index = object_class_index(layout, object);
        const struct object_class *class = &heap->view.classes[class_index];
        uint32_t length = object_length(layout, class, object);
        size_t bytes = class_bytes(class, length);
        ASSERT(bytes >= min_object_bytes(layout));

        char *first = (char *)object_slot(layout, class, object, 0);
        const char *last = first + class_slots(class, length) * slot_bytes(layout);
        const char *stop = last < end ? last : end;
        for (char *slot = first < from ? from : first; slot < stop; slot += slot_bytes(layout))
            visit(context, (struct slot *)slot);
        if (!is_filler_class(layout, class_index)) {
            visited.objects++;
            visited.bytes += min_size((uintptr_t)at + bytes, (uintptr_t)end) -
                             max_size((uintptr_t)at, (uintptr_t)from);
        }
        at += bytes;
    }
    return visited;
}
