/*
 * G1's policy: the decisions of this folder, in the order of a collector's life.
 *
 *     young pauses -> concurrent start -> young pauses while marking -> remark -> cleanup
 *          ^                                                                        |
 *          +------------------ mixed pauses <- one last young pause <---------------+
 *
 * Times are on the caller's clock, which runs in the mutator and in pauses.
 */
#pragma once

#include "policy/candidates.h"
#include "policy/heap_sizing.h"
#include "policy/ihop.h"
#include "policy/mmu.h"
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
    struct old_choice old; /* the candidates from `next` on */
    double predicted_ns;
};

struct policy {
    struct policy_config config;
    struct analytics analytics;
    enum policy_phase phase;

    struct young_target young;
    double young_cards; /* that it was chosen for */
    uint32_t free_after_pause;
    double mmu_delay_ns; /* likewise */
    struct mmu_tracker mmu;
    uint64_t age_bytes[MAX_AGE + 1];
    double refinement_target;
    struct heap_sizing heap_sizing;

    struct ihop ihop;
    uint32_t humongous_after_pause;
    double mutator_ns_since_pause;
    double mutator_ns_since_start; /* of the marking cycle; NaN after its first mixed pause */
    struct candidates candidates;

    struct pause_choice choice; /* for the running pause */
};

/* The policy must not move afterwards. False when out of memory; release it either way. */
bool policy_init(struct policy *policy, const struct policy_config *config);
void policy_release(struct policy *policy);

/* At first, and after each evacuation or full pause once the heap has expanded. */
void policy_size_young(struct policy *policy, const struct heap_facts *heap, double now_ns);

/* Between pauses. */
void policy_mutator_ran(struct policy *policy, double ns);
void policy_revise_young(struct policy *policy, const struct heap_facts *heap);
/* Asks for a concurrent start if the old generation has passed the threshold. True if it did. */
bool policy_consider_marking(struct policy *policy, const struct heap_facts *heap,
                             const char *occasion);
/* Remark and cleanup wait for the MMU. */
double policy_delay_ns(const struct policy *policy, enum pause_kind kind, double now_ns);

/* An evacuation pause. The candidates' `cards` must be up to date. */
const struct pause_choice *policy_choose_pause(struct policy *policy,
                                               const struct heap_facts *heap);
size_t policy_grant(const struct policy *policy, const struct heap_facts *heap,
                    size_t optional_done, double elapsed_ns);
void policy_learn(struct policy *policy, const struct heap_facts *before,
                  const struct pause_record *record, const uint64_t age_bytes[MAX_AGE + 1],
                  double end_ns);
/* How many regions to add. */
uint32_t policy_choose_expansion(struct policy *policy, uint32_t capacity_regions);

/* After a remark, cleanup or full pause. Before a cleanup's, fill in the candidates. */
void policy_note_pause(struct policy *policy, const struct heap_facts *after,
                       const struct pause_record *record, double end_ns);
