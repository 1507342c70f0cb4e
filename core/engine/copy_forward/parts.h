/* The parts of the copy-forward engine, file by file. copy_forward.c tells the whole story. */
#pragma once

#include "engine/copy_forward/shared_list.h"
#include "engine/copy_forward/statistics.h"
#include "engine/engine.h"
#include "work/monitor.h"

enum scan_order { ORDER_HOT_FIELDS, ORDER_BREADTH_FIRST, ORDER_HIERARCHICAL, ORDER_DEPTH_FIRST };

enum {
    ARRAY_PIECE = 4096,              /* slots */
    PACKET_ENTRIES = 256,            /* of two words */
    OLD_GROUP = MAX_NODES * MAX_AGE, /* after those of survivors, by partition and then age */
    OLD_LIST = 0,                    /* a partition's scan list is one past its number */
};

/*
 * A copy/scan cache describes a piece of a destination region: scanned copies, then unscanned ones
 * from `scan`, then free space from `top`. Or it stands for the rest of one long array.
 */
struct cache {
    struct link link;
    char *scan;
    char *top;
    char *limit;
    struct object *array;
    uint32_t slot; /* the next of the object at `scan`; or how many of the array's are left */
    uint8_t list;
    bool is_open; /* its worker copies into it */
    bool is_carved;
};

/* A worker's part of a compact group: the objects of one age, bound for one node. */
struct group {
    struct cache *open;
    struct extent remainder;
    size_t copied_bytes;
    size_t expected_bytes;
    size_t failed_bytes; /* a request this large has failed; 0 if none */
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
    unsigned list_count; /* of scan lists */
    CACHE_ALIGNED atomic_bool aborted;

    /* Decided at a barrier. */
    CACHE_ALIGNED bool is_marking;
    enum next_step next_step;

    pthread_mutex_t lock; /* for all that follows */
    struct pointer_list allocations;
    size_t allocated_bytes;
    size_t caches_left; /* that may still be allocated */
    size_t packets_left;
    struct pointer_list overflowed_regions;
    struct statistics statistics;

    bool pause_is_open;
    struct worker *workers[];
};

struct worker {
    struct copy_forward *engine;
    struct thread_state *state;
    bool may_mark_in_place; /* in place: after an abort, or in the regions chosen for it */

    struct cache *scanning;
    struct cache *deferred; /* hierarchical: paused in favour of a copy cache */
    struct cache *last_copied_into;
    struct cache *spare; /* a descriptor, to save two trips to the free list */
    struct packet *packet;
    struct pointer_list unresolved; /* slots whose target found no room */
    struct pointer_list staying;    /* slot, target, ...: to be updated if regions are compacted */

    struct statistics statistics;
    uint64_t regions_opened[2]; /* these three are not merged, but gathered after the pause */
    uint64_t regions_kept;
    uint64_t compacted_bytes;

    size_t listed_count;
    uint16_t listed_groups[OLD_GROUP + 1]; /* those in use, lowest first */
    struct group groups[OLD_GROUP + 1];
};

static inline void tally(struct worker *worker, enum statistic statistic, uint64_t amount)
{
    worker->statistics.values[statistic] += amount;
}

/* Each eden statistic has its non-eden twin at this distance. */
static inline enum statistic by_origin(enum statistic of_eden, bool is_eden)
{
    return is_eden ? of_eden : of_eden + (STAT_COPY_OBJECTS_NON_EDEN - STAT_COPY_OBJECTS_EDEN);
}

/* A tail is nothing, or enough for a filler. */
static inline bool fits(size_t room, size_t bytes)
{
    return room >= bytes + HEADER_BYTES || room == bytes;
}

/* Young regions are numbered from 1 in each partition, so this takes evenly spaced ones. */
static inline bool is_chosen_to_stay(const struct copy_forward *engine,
                                     struct region_summary region)
{
    return region.young && (uint64_t)(region.index * engine->marked_share) !=
                               (uint64_t)((region.index - 1) * engine->marked_share);
}

/* Some worker waits, and has not been given a packet yet. */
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
