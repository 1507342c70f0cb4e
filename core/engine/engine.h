/*
 * An engine copies objects. The pause finds the roots and hands them over in batches, so no
 * indirect call is made per object.
 *
 * When drain_and_terminate() has returned on every worker, each object of the collection set that
 * is reachable from the visited slots has exactly one survivor, and every slot that was visited or
 * lies in a survivor names survivors. All engines keep the same books in struct thread_state.
 */
#pragma once

#include "engine/thread_state.h"
#include "record/record.h"
#include "work/terminator.h"

enum { MAX_ENGINE_COUNTERS = 64, MAX_TACTICS = 8, MAX_SETTINGS = 8 };

/* All zeros gives each engine's defaults. */
struct engine_options {
    size_t lab_bytes; /* a fixed size, in place of the adaptive one */
    const struct terminator_type *terminator;
    size_t deque_cells;
    unsigned tactics_off;          /* a bit for each of the engine's `tactics` */
    double settings[MAX_SETTINGS]; /* by its `settings`: a number, or the index of a choice */
};

/* The first member of each engine's own state. */
struct engine {
    const struct engine_type *type;
    bool keeps_regions; /* its options ask it to leave objects in place though the heap has room */
};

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
    bool uses_terminator; /* whether the option of that name means anything to it */
    struct engine_term counters[MAX_ENGINE_COUNTERS]; /* see report() */
    struct engine_term tactics[MAX_TACTICS]; /* what can be switched off, to see its worth */

    struct engine_setting settings[MAX_SETTINGS];

    /* NULL when out of memory. */
    struct engine *(*create)(const struct pool *pool, const struct engine_options *options);
    void (*destroy)(struct engine *engine);
    /* What it holds outside the heap. Its queues do not shrink, so this is also the most so far. */
    size_t (*memory_bytes)(const struct engine *engine);

    /* The coordinator, before each increment. */
    void (*prepare)(struct engine *engine);
    /* Each worker, once a pause. */
    void (*begin)(struct engine *engine, struct thread_state *state);
    /* Each worker. The slots' targets are in the collection set. Time spent draining the worker's
     * queue meanwhile goes to `trim_ns`. */
    void (*visit_slots)(struct engine *engine, struct thread_state *state,
                        struct slot *const *slots, size_t count);
    /* Each worker, once an increment. */
    void (*drain_and_terminate)(struct engine *engine, struct thread_state *state);

    /* After the copying: where an object of the collection set lives now, or NULL if it died. */
    struct object *(*survivor_of)(const struct heap *heap, struct object *object);
    /* Any worker: turns a region where evacuation failed into a sound old one. */
    void (*recover)(struct thread_state *state, struct region *region);
    /* Any one thread for each state: gives back its buffers, completing its statistics. */
    void (*flush)(struct thread_state *state);
    /* The coordinator, with the totals of the pause. May be NULL. */
    void (*adapt)(struct engine *engine, const struct lab_stats totals[SPACE_COUNT],
                  const size_t region_end_waste_bytes[SPACE_COUNT]);
    /* The coordinator, last of all. Without it, the counters are the sums of thread_state's. */
    void (*report)(struct engine *engine, const struct pause_record *record,
                   uint64_t counters[MAX_ENGINE_COUNTERS]);
};

extern const struct engine_type g1_engine, copy_forward_engine, tuned_engine;

/* NULL past the last one, or for an unknown name. */
const struct engine_type *engine_at(size_t index);
const struct engine_type *engine_named(const char *name);

/* The tactic's bit, or 0 if the engine has none of that name. */
unsigned engine_tactic_bit(const struct engine_type *engine, const char *name);

/* NULL if the engine has none of that key. */
const struct engine_setting *engine_setting_named(const struct engine_type *engine,
                                                  const char *key);

/* The survivor_of() of an engine whose marks tell the whole truth. */
struct object *survivor_by_mark(const struct heap *heap, struct object *object);

/* The flush() of an engine that copies into struct labs. */
void flush_labs(struct thread_state *state);
