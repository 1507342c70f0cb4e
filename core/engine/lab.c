#include "engine/lab.h"

#include "heap/cards.h"

/* ParallelGCBufferWastePct: a buffer is given up only for an object below this share of its size,
 * which bounds the tail that is wasted. */
enum { BUFFER_WASTE_PERCENT = 10 };

/* Returns the size of the tail. */
static size_t retire(struct labs *labs, struct lab *lab)
{
    if (!lab->top)
        return 0;
    size_t tail = (size_t)(lab->end - lab->top) + HEADER_BYTES;
    heap_fill(labs->destinations->heap, lab->top, tail);
    *lab = (struct lab){0};
    return tail;
}

static bool refill(struct labs *labs, enum space space, unsigned partition, size_t bytes)
{
    struct lab *lab = lab_for(labs, space, partition);
    struct lab_stats *stats = &labs->stats[space];
    stats->wasted_bytes += retire(labs, lab);
    struct extent piece = destinations_allocate(labs->destinations, space, partition,
                                                bytes + HEADER_BYTES, labs->desired_bytes[space]);
    if (!piece.start)
        return false;
    *lab = (struct lab){piece.start, piece.start + piece.bytes - HEADER_BYTES};
    stats->allocated_bytes += piece.bytes;
    stats->refills++;
    return true;
}

static struct object *allocate_in(struct labs *labs, enum space space, unsigned partition,
                                  size_t bytes)
{
    struct lab *lab = lab_for(labs, space, partition);
    if (lab_has_room(lab, bytes))
        return lab_take(lab, bytes);

    bool wants_buffer =
        (bytes + HEADER_BYTES) * 100 < labs->desired_bytes[space] * BUFFER_WASTE_PERCENT;
    bool refilled = wants_buffer && refill(labs, space, partition, bytes);
    /* Direct allocations are misses too, or a run of middling objects would never get a buffer. */
    bool grows = labs->refills_per_growth == 0 ||
                 (refilled && labs->stats[space].refills % labs->refills_per_growth == 0);
    if (grows && 2 * labs->desired_bytes[space] <= labs->growth_limit)
        labs->desired_bytes[space] *= 2;
    if (refilled)
        return lab_take(lab, bytes);

    struct extent piece = destinations_allocate(labs->destinations, space, partition, bytes, bytes);
    if (piece.start) {
        labs->stats[space].direct_bytes += bytes;
        labs->stats[space].direct_allocations++;
    } else if (wants_buffer && space == SPACE_SURVIVOR) {
        /* Not even a small object fits, so this worker stops asking. */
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
    /* A direct allocation is newer than the buffer, so it lies beyond it or in another region. */
    if ((char *)allocation.object + bytes == lab->top &&
        view_same_region(&labs->destinations->heap->view, allocation.object, lab->top)) {
        lab->top -= bytes;
        return;
    }
    heap_fill(labs->destinations->heap, allocation.object, bytes);
    labs->stats[allocation.space].undo_waste_bytes += bytes;
}

void labs_retire(struct labs *labs)
{
    labs->stats[SPACE_OLD].unused_bytes += retire(labs, &labs->old);
    for (unsigned partition = 0; partition < labs->destinations->heap->young_partition_count;
         partition++)
        labs->stats[SPACE_SURVIVOR].unused_bytes += retire(labs, &labs->survivor[partition]);
}
