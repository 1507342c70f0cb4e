/*
 * The steps that pause.c runs in order. They run on the coordinator, except the scan_ functions,
 * which each worker calls.
 */
#pragma once

#include "pause/phase_workers.h"
#include "platform/clock.h"

/* collection_set.c */
bool check_plan(const struct heap *heap, const struct plan *plan, struct evac_error *error);
void choose_collection_set(struct collector *collector);
void register_regions(struct collector *collector);
void add_optional_regions(struct collector *collector, size_t count);
void abandon_optional_regions(struct collector *collector);
void reclaim_humongous(struct collector *collector);
void free_collection_set(struct collector *collector);

/* card_scan.c */
struct slot_batch;
bool card_chunks_init(struct card_chunks *chunks, const struct heap *heap);
void card_chunks_release(struct card_chunks *chunks);
void merge_heap_roots(struct collector *collector);
void scan_heap_roots(struct collector *collector, struct slot_batch *batch);
void clear_card_table(struct collector *collector);

/* refinement_table.c */
void merge_refinement_table(struct collector *collector);
void adopt_refinement_table(struct collector *collector);

/* increment.c */
void evacuate_increment(struct collector *collector);

/* code_roots.c */
void scan_code_roots(struct collector *collector, struct slot_batch *batch);
void fix_up_code_roots(struct collector *collector);
void purge_code_roots(struct collector *collector);

/* weak.c */
void process_references(struct collector *collector);
void process_weak_roots(struct collector *collector);

/* recovery.c */
bool allocation_has_failed(const struct collector *collector);
void recover_failed_regions(struct collector *collector);
void recalculate_used(struct collector *collector);
void restore_preserved_marks(struct collector *collector);
void clear_failed_bitmaps(struct collector *collector);

/* invariants.c */
bool check_invariants(const struct collector *collector, struct evac_error *error);

/* statistics.c */
bool begin_statistics(struct collector *collector, const struct plan *plan,
                      struct evac_error *error);
void merge_thread_states(struct collector *collector);
void finish_statistics(struct collector *collector);
bool lists_are_intact(const struct collector *collector, struct evac_error *error);
bool states_are_intact(const struct collector *collector, struct evac_error *error);

static inline struct thread_times *worker_times(const struct collector *collector, unsigned worker)
{
    return &collector->times.threads[worker];
}

/* Picks a metric or its OPTIONAL_ counterpart: optional increments are counted separately. */
#define IN_INCREMENT(collector, name) \
    ((collector)->optional_done > 0 ? METRIC_OPTIONAL_##name : METRIC_##name)
