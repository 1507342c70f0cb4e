/*
 * The controller runs a whole collector: it reports the heap's state to the policy, and carries out
 * the policy's decisions. A mutator drives it like this:
 *
 *     for (;;) {
 *         while (controller_wants_pause(controller, STEP_BYTES))
 *             controller_pause(controller, error);
 *         ... allocate up to STEP_BYTES of eden, and at most one humongous region ...
 *         controller_mutator_ran(controller, its time, its bytes);
 *     }
 *
 * Its clock counts mutator time and pause time. Refinement, marking and scrubbing run inside
 * controller_mutator_ran() and are not counted, as if they had run concurrently on another core.
 */
#pragma once

#include "cycle/marking.h"
#include "pause/collector.h"
#include "policy/policy.h"

enum cycle_stage {
    STAGE_NONE,
    STAGE_TRACING,
    STAGE_REMARK_DUE,
    STAGE_SCRUBBING,
    STAGE_CLEANUP_DUE
};

struct controller {
    struct heap *heap;
    struct collector *collector;
    struct plan plan; /* the settings that the policy does not decide, such as failures */
    struct policy policy;
    struct marking marking;
    enum cycle_stage stage;
    size_t concurrent_credit; /* bytes that the next marking step may scan */

    uint64_t clock_ns;
    uint64_t concurrent_ns; /* total time of concurrent work, which `clock_ns` leaves out */
    uint32_t revise_at_eden_regions;
    uint32_t humongous_regions; /* their count when IHOP was last checked */
    bool start_is_urgent;       /* a humongous allocation passed IHOP: start marking now */
    enum pause_kind due;        /* as controller_wants_pause() found */
    uint64_t stage_due_ns;      /* when the MMU allows the remark or cleanup */
    size_t bytes_since_full;
    size_t live_after_full;
    unsigned futile_fulls; /* consecutive full collections with almost no allocation between */

    struct heap_facts facts;
    struct region **old_regions; /* of the running pause's plan */
    struct plan last_plan;       /* of the last evacuation */
    struct pause_record record;  /* of the last pause, of whatever kind */
};

/* Fills in the heap's sizes and the worker count in `config`. NULL when out of memory. */
struct controller *controller_create(struct collector *collector, struct policy_config config,
                                     const struct plan *plan);
void controller_destroy(struct controller *controller);

void controller_mutator_ran(struct controller *controller, uint64_t ns, size_t allocated_bytes);

/* True if a pause is due before the mutator allocates `next_bytes`, which is at most a region. */
bool controller_wants_pause(struct controller *controller, size_t next_bytes);

/*
 * Runs the pause that is due. Fails, with the heap still valid, if even full collections leave the
 * mutator too little room.
 */
bool controller_pause(struct controller *controller, struct evac_error *error);
