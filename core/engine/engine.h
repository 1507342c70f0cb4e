/*
 * An engine copies objects. The pause finds the roots and hands them over in batches, so no
 * indirect call is made per object.
 *
 * When drain_and_terminate() has returned on every worker, each object of the collection set that
 * is reachable from the visited slots has been copied once, or left in place after a failure, and
 * the visited slots and the survivors' slots have been updated. All engines keep the same
 * statistics in struct thread_state. docs/extending.md is a tutorial.
 */
#pragma once

#include "engine/thread_state.h"
#include "record/record.h"
#include "work/terminator.h"

enum { MAX_ENGINE_COUNTERS = 64, MAX_TACTICS = 8, MAX_SETTINGS = 8, MAX_WORKER_PARTS = 4 };

/* All zeros gives each engine's defaults. */
struct engine_options {
    size_t lab_bytes; /* a fixed size, in place of the adaptive one */
    const struct terminator_type *terminator;
    size_t deque_cells;
    unsigned tactics_off;          /* a bit for each of the engine's `tactics` */
    double settings[MAX_SETTINGS]; /* by its `settings`: a number, or the index of a choice */
};

/* The first member of each engine's own state. The collector sets `type` after create(). */
struct engine {
    const struct engine_type *type;
    bool keeps_regions; /* its options ask it to leave objects in place though the heap has room */
};

/* A name and its description: of a counter, a tactic or a choice. */
struct engine_term {
    const char *name;
    const char *help;
};

/*
 * An option of one engine. This row is its only declaration: the command-line option, its help and
 * its key in result files all come from here. Left unset, its value is 0, or the first choice.
 */
struct engine_setting {
    const char *key; /* "scan_order" becomes --scan-order */
    const char *help;
    const struct engine_term *choices; /* ending in a NULL name; NULL for a number */
    double min, max;                   /* a number's limits */
    bool is_fraction;                  /* otherwise a number is whole */
};

struct engine_type {
    const char *name;
    const char *summary;
    bool uses_terminator;   /* whether it obeys engine_options.terminator */
    bool honours_pins;      /* whether it leaves pinned arrays in place: see must_stay() */
    bool merges_serially;   /* whether the coordinator alone flushes and adds up the states */
    bool shares_old_region; /* whether all nodes promote into one region, as in G1 */
    struct engine_term counters[MAX_ENGINE_COUNTERS]; /* see report() */
    struct engine_term tactics[MAX_TACTICS];          /* optimisations that --without turns off */

    struct engine_setting settings[MAX_SETTINGS];

    /* NULL when out of memory. */
    struct engine *(*create)(const struct pool *pool, const struct engine_options *options);
    void (*destroy)(struct engine *engine);
    /* Its memory outside the heap. Queues do not shrink, so this is also the peak. */
    size_t (*memory_bytes)(const struct engine *engine);
    /* Lists and counts a worker's own structures, so that their node can be checked. May be NULL.
     */
    size_t (*worker_memory)(const struct engine *engine, unsigned worker,
                            struct extent parts[MAX_WORKER_PARTS]);

    /* On the coordinator (the thread that runs the pause), before each increment. */
    void (*prepare)(struct engine *engine);
    /* On each worker, once a pause, before any root is visited. */
    void (*begin)(struct engine *engine, struct thread_state *state);
    /* On each worker, with roots whose targets are in the collection set. If it also drains the
     * worker's queue, it adds that time to `trim_ns`, which counts as object copy. */
    void (*visit_slots)(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count);
    /* On each worker, once an increment: copies until no worker has work left. */
    void (*drain_and_terminate)(struct engine *engine, struct thread_state *state);

    /* After the copying: where an object of the collection set lives now, or NULL if it died. */
    struct object *(*survivor_of)(const struct heap *heap, struct object *object);
    /* On any worker: makes a region where evacuation failed a walkable old region. */
    void (*recover)(struct thread_state *state, struct region *region);
    /* Once for each state, on any thread, several at a time: retires its buffers and completes its
     * statistics. */
    void (*flush)(struct thread_state *state);
    /* On the coordinator: sizes the next pause's buffers from this one's totals. May be NULL. */
    void (*adapt)(struct engine *engine, const struct lab_stats totals[SPACE_COUNT],
                  const size_t region_end_waste_bytes[SPACE_COUNT]);
    /* On the coordinator, last: fills in the counters. If NULL, they are the sums of the workers'
     * thread_state.engine_counters. */
    void (*report)(struct engine *engine, const struct pause_record *record,
                   uint64_t counters[MAX_ENGINE_COUNTERS]);
};

extern const struct engine_type g1_engine, copy_forward_engine, tuned_engine;

/* These three, then those of make's EXTRA_ENGINES. NULL past the last, or for an unknown name. */
const struct engine_type *engine_at(size_t index);
const struct engine_type *engine_named(const char *name);

/* The tactic's bit, or 0 if the engine has none of that name. */
unsigned engine_tactic_bit(const struct engine_type *engine, const char *name);

/* NULL if the engine has none of that key. */
const struct engine_setting *engine_setting_named(const struct engine_type *engine,
                                                  const char *key);

/* The survivor_of() of an engine that forwards every survivor in its mark word. */
struct object *survivor_by_mark(const struct heap *heap, struct object *object);

/* The flush() of an engine that allocates with labs_allocate(). */
void flush_labs(struct thread_state *state);
