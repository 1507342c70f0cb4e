/*
 * Closes the loop: tells the policy what the heap is like, and carries out what it decides.
 *
 *     for (;;) {
 *         while (controller_wants_pause(controller, STEP_BYTES))
 *             controller_pause(controller, error);
 *         ... allocate up to STEP_BYTES of eden, and at most one humongous region ...
 *         controller_mutator_ran(controller, its time, its bytes);
 *     }
 *
 * Its clock runs in the mutator and in pauses. Refinement, marking and scrubbing are done when the
 * mutator reports, off that clock, as if they had had a core of their own meanwhile.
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
    struct plan plan; /* what the policy does not decide, such as injected failures */
    struct policy policy;
    struct marking marking;
    enum cycle_stage stage;
    size_t concurrent_credit; /* bytes that marking may go through next */

    uint64_t clock_ns;
    uint64_t concurrent_ns; /* in all, off that clock */
    uint32_t revise_at_eden_regions;
    uint32_t humongous_regions; /* when the threshold was last looked at */
    bool start_is_urgent;       /* a humongous allocation has passed it */
    enum pause_kind due;        /* as controller_wants_pause() found */
    uint64_t stage_due_ns;      /* when the MMU allows the remark or cleanup */
    size_t bytes_since_full;
    size_t live_after_full;
    unsigned futile_fulls; /* in a row, each after next to no allocation */

    struct heap_facts facts;
    struct region **old_regions; /* of the running pause's plan */
    struct plan last_plan;       /* of the last evacuation */
    struct pause_record record;  /* of the last pause, of whatever kind */
};

/* Takes the heap's own figures into `config`. NULL when out of memory. */
struct controller *controller_create(struct collector *collector, struct policy_config config,
                                     const struct plan *plan);
void controller_destroy(struct controller *controller);

void controller_mutator_ran(struct controller *controller, uint64_t ns, size_t allocated_bytes);

/* `next_bytes` is at most a region. */
bool controller_wants_pause(struct controller *controller, size_t next_bytes);

/* Fails, with the heap still sound, if not even a full collection leaves the mutator room to
 * get on. */
bool controller_pause(struct controller *controller, struct evac_error *error);
