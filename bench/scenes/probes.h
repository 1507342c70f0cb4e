/*
 * Bare loops that find the limits of the memory under an empty heap. Each worker has a slice of it,
 * on its own node where the heap has one. They are false if a loop computed the wrong answer.
 */
#pragma once

#include "base/support.h"
#include "heap/heap.h"
#include "platform/pool.h"

/* Copies up to `bytes` in all, with libc and with streamed stores. The faster is the limit. */
bool probe_bandwidth(struct heap *heap, struct pool *pool, size_t bytes, json_t *sample);

/* Dependent loads, overlapped misses and atomics, over the memory that such a copy touches. */
bool probe_latencies(struct heap *heap, struct pool *pool, size_t bytes, json_t *sample);

/*
 * One thread's latency and bandwidth, by its node and then the memory's. It moves the calling
 * thread, and leaves null where the kernel refuses to place the thread or the memory.
 */
bool probe_nodes(const struct topology *topology, size_t bytes, bool huge_pages, json_t *matrix);
