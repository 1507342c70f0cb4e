/* The entry points of G1's copy loop, for g1.c. */
#pragma once

#include "engine/g1/array_tasks.h"
#include "engine/g1/klass.h"
#include "engine/thread_state.h"

enum { COUNT_ARRAY_CHUNKS, COUNT_OVERFLOWED_TASKS };

struct g1_worker {
    CACHE_ALIGNED struct thread_state *state;
    struct task_queue *queue;
    struct klass_encoding klasses; /* its `base` is NULL if classes come from the flat table */
    struct array_tasks arrays;
};

/* As in G1, an external root's target is copied at once, and a slot on a card is queued. */
void g1_visit_slots(struct g1_worker *worker, struct slot *const *slots, size_t count);

/* Runs the worker's own tasks until no more than `keep` are left. */
void g1_drain(struct g1_worker *worker, unsigned keep);

/* Runs a stolen task and all that it leads to. `worker` is a struct g1_worker. */
void g1_run_stolen_task(void *worker, void *task);
