/*
 * How many workers a phase wakes. Its work is counted in items of a few nanoseconds each: a card, a
 * root, a cache line. Each function enters the number in the metric `workers`, which keeps the
 * largest if the phase runs more than once.
 */
#pragma once

#include "pause/collector.h"

/* A worker's share takes about as long as waking it does. */
enum { ITEMS_PER_WORKER = 4096 };

/* A visit to another worker's state misses the cache several times. */
enum { ITEMS_PER_STATE = 128 };

/* The coordinator does the work itself, as worker 0. */
enum { NO_WORKERS = 0 };

/* One worker for each whole share, up to the pool's size. NO_WORKERS for fewer than two shares. */
unsigned workers_for(const struct collector *collector, size_t items);

void record_workers(struct collector *collector, enum metric_id workers, unsigned count);

/* Runs a task that claims its work, on `count` workers. */
void run_on(struct collector *collector, enum metric_id workers, pool_task *task, unsigned count);

/* The same, on as many as the items ask for. */
void run_sized(struct collector *collector, enum metric_id workers, pool_task *task, size_t items);

/* Runs a task once for each worker's state. If only some workers wake, they claim the states. */
void run_for_each_state(struct collector *collector, enum metric_id workers, pool_task *task,
                        size_t items);
