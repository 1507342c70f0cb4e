/* The slow paths of PLAB allocation: refills, direct allocation, undo and retirement. */
#include "engine/lab.h"

#include "heap/cards.h"

/*
 * ParallelGCBufferWastePct. A PLAB is replaced only for an object below this share of its size,
 * which bounds the wasted tail. A larger object is allocated directly.
 */
enum { BUFFER_WASTE_PERCENT = 10 };

/*
 * Where PLABs grow in step with what the worker has allocated (lab.h), each is those bytes divided
 * by this, but no less than its initial size.
 */
enum { TAKEN_PER_BUFFER = 32 };
/* The least size of such a PLAB after a direct allocation, which costs a CAS on a shared region. */
#define MEDIUM_BUFFER_BYTES (16 * KIB)

static size_t reserve_bytes(const struct labs *labs)
{
    return lab_reserve_bytes(labs->destinations->heap->view.layout);
}

/* Turns the PLAB's free tail into a filler, and returns the tail's size. */
static size_t retire(struct labs *labs, struct lab *lab)
{
    if (!lab->top)
        return 0;
    GUARANTEE(lab->top <= lab->end);
    size_t tail = (size_t)(lab->end - lab->top) + reserve_bytes(labs);
    if (tail > 0)
        heap_fill(labs->destinations->heap, lab->top, tail);
    *lab = (struct lab){0};
    return tail;
}

size_t labs_fit_size(const struct labs *labs, size_t desired, size_t bytes)
{
    size_t room = desired - reserve_bytes(labs), tail = room % bytes;
    return room >= bytes && 64 * tail > desired ? desired - tail : desired;
}

static bool follows_bytes_taken(const struct labs *labs)
{
    return labs->growth_limit > 0 && labs->refills_per_growth == 0;
}

static bool refill(struct labs *labs, enum space space, unsigned partition, size_t bytes)
{
    struct lab *lab = lab_for(labs, space, partition);
    struct lab_stats *stats = &labs->stats[space];
    stats->wasted_bytes += retire(labs, lab);
    size_t desired = labs->desired_bytes[space];
    if (follows_bytes_taken(labs))
        desired = labs_fit_size(labs, desired, bytes);
    struct extent piece = destinations_allocate(labs->destinations, space, partition,
                                                bytes + reserve_bytes(labs), desired);
    if (!piece.start)
        return false;
    *lab = (struct lab){piece.start, piece.start + piece.bytes - reserve_bytes(labs)};
    stats->allocated_bytes += piece.bytes;
    stats->refills++;
    return true;
}

/*
 * Call after every allocation that did not fit the PLAB, even a direct one. Otherwise a run of
 * medium-sized objects would never get a PLAB large enough.
 */
static void grow(struct labs *labs, enum space space, bool refilled)
{
    size_t *desired = &labs->desired_bytes[space];
    if (follows_bytes_taken(labs)) {
        size_t share = round_up(lab_taken_bytes(&labs->stats[space]) / TAKEN_PER_BUFFER, KIB);
        if (!refilled)
            share = max_size(share, MEDIUM_BUFFER_BYTES);
        *desired = max_size(*desired, min_size(share, labs->growth_limit));
    } else if (refilled && 2 * *desired <= labs->growth_limit &&
               labs->stats[space].refills % labs->refills_per_growth == 0) {
        *desired *= 2;
    }
}

static struct object *allocate_in(struct labs *labs, enum space space, unsigned partition,
                                  size_t bytes)
{
    struct lab *lab = lab_for(labs, space, partition);
    if (lab_has_room(lab, bytes))
        return lab_take(lab, bytes);

    bool wants_buffer =
        (bytes + reserve_bytes(labs)) * 100 < labs->desired_bytes[space] * BUFFER_WASTE_PERCENT;
    bool refilled = wants_buffer && refill(labs, space, partition, bytes);
    grow(labs, space, refilled);
    if (refilled)
        return lab_take(lab, bytes);

    struct extent piece = destinations_allocate(labs->destinations, space, partition, bytes, bytes);
    if (piece.start) {
        labs->stats[space].direct_bytes += bytes;
        labs->stats[space].direct_allocations++;
    } else if (wants_buffer && space == SPACE_SURVIVOR) {
        /* The survivor space is full even for small objects: promote everything from now on. */
        labs->tenuring_threshold = 0;
    } else if (wants_buffer) {
        labs->old_is_full = true;
    }
    return (void *)piece.start;
}

struct allocation labs_allocate_slowly(struct labs *labs, enum space space, unsigned partition,
                                       size_t bytes)
{
    struct object *object = NULL;
    if (space == SPACE_SURVIVOR && (object = allocate_in(labs, space, partition, bytes)))
        return (struct allocation){object, SPACE_SURVIVOR};
    if (!labs->old_is_full)
        object = allocate_in(labs, SPACE_OLD, partition, bytes);
    return (struct allocation){object, SPACE_OLD};
}

void labs_undo(struct labs *labs, struct allocation allocation, unsigned partition, size_t bytes)
{
    struct lab *lab = lab_for(labs, allocation.space, partition);
    /* An object that ends at the PLAB's top, in the same region, came from the PLAB. A direct
     * allocation is newer than the PLAB, so it lies above it or in another region. */
    if ((char *)allocation.object + bytes == lab->top &&
        view_same_region(&labs->destinations->heap->view, allocation.object, lab->top)) {
        lab->top -= bytes;
        return;
    }
    heap_fill(labs->destinations->heap, allocation.object, bytes);
    labs->stats[allocation.space].undo_waste_bytes += bytes;
}

bool labs_carve(struct labs *labs, enum space space, unsigned partition, struct lab *piece,
                size_t bytes, size_t desired)
{
    labs->stats[space].wasted_bytes += retire(labs, piece);
    struct lab *lab = lab_for(labs, space, partition);
    if (!lab_has_room(lab, bytes)) {
        if (bytes + reserve_bytes(labs) > labs->desired_bytes[space] ||
            !refill(labs, space, partition, bytes))
            return false;
        grow(labs, space, true);
    }
    if (lab_has_room(lab, desired)) {
        char *start = (char *)lab_take(lab, desired);
        *piece = (struct lab){start, start + desired - reserve_bytes(labs)};
    } else {
        *piece = *lab;
        *lab = (struct lab){0};
    }
    GUARANTEE(lab_has_room(piece, bytes));
    return true;
}

void labs_retire_carved(struct labs *labs, enum space space, struct lab *piece)
{
    labs->stats[space].unused_bytes += retire(labs, piece);
}

void labs_retire(struct labs *labs)
{
    labs->stats[SPACE_OLD].unused_bytes += retire(labs, &labs->old);
    for (unsigned partition = 0; partition < labs->destinations->heap->young_partition_count;
         partition++)
        labs->stats[SPACE_SURVIVOR].unused_bytes += retire(labs, &labs->survivor[partition]);
}
