/*
 * The types and functions that the copy-forward engine's files share. copy_forward.c has the
 * overview.
 */
#pragma once

#include "engine/copy_forward/shared_list.h"
#include "engine/copy_forward/statistics.h"
#include "engine/engine.h"
#include "work/monitor.h"

enum scan_order { ORDER_HOT_FIELDS, ORDER_BREADTH_FIRST, ORDER_HIERARCHICAL, ORDER_DEPTH_FIRST };

enum {
    ARRAY_PIECE = 4096,                  /* slots of a long array that are scanned at a time */
    PACKET_ENTRIES = 256,                /* entries in a work packet, of two words each */
    OLD_GROUP = MAX_NODES * MAX_AGE,     /* survivor groups come first, by partition and then age */
    GROUP_COUNT = OLD_GROUP + MAX_NODES, /* and then an old group for each partition */
    OLD_LIST = 0, /* the scan list of old copies; partition p has list p + 1 */
};

/*
 * A copy/scan cache describes part of a destination region: scanned copies up to `scan`, unscanned
 * copies up to `top`, and free space up to `limit`. If `array` is set, it instead stands for the
 * unscanned part of that long array.
 */
struct cache {
    struct link link;
    char *scan;
    char *top;
    char *limit;
    struct object *array;
    uint32_t slot;  /* the next slot of the object at `scan`, or the array's slots left */
    uint8_t list;   /* the scan list to publish it on */
    bool is_open;   /* a worker is still copying into it */
    bool is_carved; /* this descriptor lies in the heap */
};

/* One worker's state for an OpenJ9 compact group: the copies of one age, on one node. */
struct group {
    struct cache *open;
    struct extent remainder;
    size_t copied_bytes;
    size_t expected_bytes; /* a decaying average of past `copied_bytes` */
    size_t failed_bytes;   /* a request this large has failed; 0 if none */
    bool is_listed;
};

/* The slots of an object that are still to be scanned. */
struct entry {
    struct object *object;
    uint32_t next;
    uint32_t end;
};

struct packet {
    struct link link;
    size_t count;
    struct entry entries[PACKET_ENTRIES];
};

enum next_step { STEP_DONE, STEP_MARK_IN_PLACE, STEP_HANDLE_OVERFLOW };

struct copy_forward {
    struct engine base;
    const struct pool *pool;
    enum scan_order order;
    size_t fixed_cache_bytes;
    double marked_share;
    bool compacts;

    struct monitor monitor;
    struct shared_list scan_lists[1 + MAX_NODES];
    struct shared_list free_caches;
    struct shared_list full_packets;
    struct shared_list free_packets;
    unsigned list_count; /* scan lists in use */
    CACHE_ALIGNED atomic_bool aborted;

    /* Written only at a barrier, by the last worker to arrive. */
    CACHE_ALIGNED bool is_marking;
    enum next_step next_step;

    pthread_mutex_t lock; /* guards the six fields below */
    struct pointer_list allocations;
    size_t allocated_bytes;
    size_t caches_left; /* descriptors that may still be allocated */
    size_t packets_left;
    struct pointer_list overflowed_regions;
    struct statistics statistics;

    bool pause_is_open;
    struct worker *workers[];
};

struct worker {
    struct copy_forward *engine;
    struct thread_state *state;
    bool may_mark_in_place; /* after an abort, or if regions were chosen to stay or are pinned */

    struct cache *scanning;
    struct cache *deferred; /* hierarchical order: a cache whose scan was interrupted */
    struct cache *last_copied_into;
    struct cache *spare; /* a free descriptor, which saves two trips to the free list */
    struct packet *packet;
    struct pointer_list unresolved; /* slots whose target found no room */
    struct pointer_list staying;    /* pairs of slot and target, to update after compaction */

    struct statistics statistics;
    uint64_t regions_opened[2]; /* this and the next two are summed after the pause */
    uint64_t regions_kept;
    uint64_t compacted_bytes;

    size_t listed_count;
    uint16_t listed_groups[GROUP_COUNT]; /* those in use, lowest first */
    struct group groups[GROUP_COUNT];
};

static inline void tally(struct worker *worker, enum statistic statistic, uint64_t amount)
{
    worker->statistics.values[statistic] += amount;
}

/* The eden or the non-eden form of a statistic. All such pairs are the same distance apart. */
static inline enum statistic by_origin(enum statistic of_eden, bool is_eden)
{
    return is_eden ? of_eden : of_eden + (STAT_COPY_OBJECTS_NON_EDEN - STAT_COPY_OBJECTS_EDEN);
}

static ALWAYS_INLINE enum space space_of(size_t group)
{
    return group >= OLD_GROUP ? SPACE_OLD : SPACE_SURVIVOR;
}

static inline unsigned partition_of(size_t group)
{
    return (unsigned)(group >= OLD_GROUP ? group - OLD_GROUP : group / MAX_AGE);
}

/* An object fits if it leaves either no tail, or one large enough for a filler. */
static ALWAYS_INLINE bool fits(struct layout layout, size_t room, size_t bytes)
{
    return room >= bytes + min_object_bytes(layout) || room == bytes;
}

/*
 * True for the share `marked_share` of young regions, evenly spaced by their survivor counters'
 * indexes, which count up from 1.
 */
static inline bool is_chosen_to_stay(const struct copy_forward *engine,
                                     struct region_summary region)
{
    return region.young && (uint64_t)(region.index * engine->marked_share) !=
                               (uint64_t)((region.index - 1) * engine->marked_share);
}

/* True if a worker is waiting and there is no full packet for it. */
static inline bool wants_packets(const struct copy_forward *engine)
{
    return monitor_waiting(&engine->monitor) > 0 && !shared_list_has_items(&engine->full_packets);
}

/* copy_forward.c */
void *allocate_shared(struct copy_forward *engine, size_t *items_left, size_t *count,
                      size_t item_bytes);

/* caches.c: descriptors and their lists */
struct cache *acquire_cache(struct worker *worker);
void free_cache(struct worker *worker, struct cache *cache);
void publish_cache(struct worker *worker, struct cache *cache);
struct cache *take_shared_cache(struct worker *worker);
void forget_carved_caches(struct copy_forward *engine);

/* groups.c: room for copies */
struct cache *reserve_cache(struct worker *worker, size_t index, size_t bytes);
struct extent reserve_for_descriptors(struct worker *worker, size_t bytes);
struct cache *own_unscanned_cache(struct worker *worker);
void close_groups(struct worker *worker);

/* scan.c: the copying, in each order */
void visit_root(struct worker *worker, struct slot *slot);
void scan_cache(struct worker *worker, struct cache *cache);
void scan_entry(struct worker *worker, struct entry entry);

/* packets.c */
struct entry whole_object(const struct worker *worker, struct object *object);
void push_object(struct worker *worker, struct object *object);
bool publish_entry(struct worker *worker, struct entry entry);
bool pop_own_entry(struct worker *worker, struct entry *entry);
bool take_shared_packet(struct worker *worker);
void collect_overflowed(struct worker *worker, struct pointer_list *objects);

/* in_place.c: objects that stay */
void mark_in_place(struct worker *worker, struct slot *slot, struct object *object);
void plan_compaction(struct worker *worker, struct region *region);
void update_staying_slots(struct worker *worker);
struct object *copied_or_marked_survivor(const struct heap *heap, struct object *object);
void sweep_or_slide(struct thread_state *state, struct region *region);
