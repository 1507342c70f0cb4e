/*
 * G1's policy. It sizes the young generation, starts marking and chooses each collection set, in
 * this cycle:
 *
 *     young pauses -> concurrent start -> young pauses while marking -> remark -> cleanup
 *          ^                                                                        |
 *          +------------------ mixed pauses <- one last young pause <---------------+
 *
 * Times are on the caller's clock, which counts mutator time and pause time.
 */
#pragma once

#include "policy/candidates.h"
#include "policy/heap_sizing.h"
#include "policy/ihop.h"
#include "policy/mmu.h"
#include "policy/retained.h"
#include "policy/sweep_control.h"
#include "policy/young_sizing.h"

enum policy_phase {
    PHASE_YOUNG,
    PHASE_MARKING_WANTED,
    PHASE_MARKING,
    PHASE_LAST_YOUNG,
    PHASE_MIXED
};

struct pause_choice {
    enum pause_kind kind;
    struct tenuring tenuring;
    struct retained_choice retained;
    struct old_choice old; /* the candidates from `next` on */
    double predicted_ns;
};

struct policy {
    struct policy_config config;
    struct analytics analytics;
    enum policy_phase phase;

    struct young_target young;
    double young_cards;        /* the remembered cards that `young` assumed */
    uint32_t free_after_pause; /* free regions after the last pause */
    double mmu_delay_ns;       /* the MMU delay at that time */
    struct mmu_tracker mmu;
    uint64_t age_bytes[MAX_AGE + 1];
    double refinement_target;    /* with one card table */
    struct sweep_control sweeps; /* with two */
    struct heap_sizing heap_sizing;

    struct ihop ihop;
    uint32_t humongous_after_pause;
    double mutator_ns_since_pause;
    double mutator_ns_since_start; /* since concurrent start; NaN after the first mixed pause */
    struct candidates candidates;
    struct retained retained;

    struct pause_choice choice; /* for the running pause */
};

/* The struct must not move afterwards. False when out of memory; release it either way. */
bool policy_init(struct policy *policy, const struct policy_config *config);
void policy_release(struct policy *policy);

/*
 * Sizes the young generation. Call at start-up, and after each evacuation or full collection once
 * the heap has been expanded.
 */
void policy_size_young(struct policy *policy, const struct heap_facts *heap, double now_ns);

/* Between pauses. */
void policy_mutator_ran(struct policy *policy, double ns);
void policy_revise_young(struct policy *policy, const struct heap_facts *heap);
/* Asks for a concurrent start if the old generation has passed the threshold. True if it did. */
bool policy_consider_marking(struct policy *policy, const struct heap_facts *heap,
                             const char *occasion);
/* How long a remark or cleanup pause must wait for the MMU. */
double policy_delay_ns(const struct policy *policy, enum pause_kind kind, double now_ns);

/* These four are called in order, for each evacuation. The candidates' `cards` must be current. */
const struct pause_choice *policy_choose_pause(struct policy *policy,
                                               const struct heap_facts *heap);
size_t policy_grant(const struct policy *policy, const struct heap_facts *heap,
                    size_t optional_done, double elapsed_ns);
void policy_learn(struct policy *policy, const struct heap_facts *before,
                  const struct pause_record *record, const uint64_t age_bytes[MAX_AGE + 1],
                  double end_ns);
/* How many regions to add. */
uint32_t policy_choose_expansion(struct policy *policy, uint32_t capacity_regions);

/* Call after a remark, cleanup or full pause. For a cleanup, fill in the candidates first. */
void policy_note_pause(struct policy *policy, const struct heap_facts *after,
                       const struct pause_record *record, double end_ns);
