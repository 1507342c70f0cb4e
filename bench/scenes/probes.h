/*
 * Bare loops that find the limits of the memory under an empty heap. Each worker has a slice of it,
 * on its own node where the heap has one. They are false if a loop computed the wrong answer.
 */
#pragma once

#include "heap/heap.h"
#include "model/sample.h"
#include "platform/pool.h"

extern const struct metric bare_copied_bytes_metric, libc_copy_ns_metric, streamed_copy_ns_metric,
    bare_copy_ns_metric, load_latency_ns_metric, overlapped_miss_ns_metric, own_atomic_ns_metric,
    shared_atomic_ns_metric;

/* Copies up to `bytes` in all, with libc and with streamed stores. The faster is the limit. */
bool probe_bandwidth(struct heap *heap, struct pool *pool, size_t bytes,
                     struct measurements *found);

/* Dependent loads, overlapped misses and atomics, over the memory that such a copy touches. */
bool probe_latencies(struct heap *heap, struct pool *pool, size_t bytes,
                     struct measurements *found);

/*
 * Fills the sample's node matrix with one thread's latency and bandwidth. It moves the calling
 * thread. A cell is empty where the kernel refuses to place the thread or the memory.
 */
bool probe_nodes(const struct topology *topology, size_t bytes, bool huge_pages,
                 struct sample *sample);
