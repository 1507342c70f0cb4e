/*
 * The verifier. It knows the object layout and nothing of how any engine copies.
 *
 * A snapshot numbers the reachable objects in the order in which a walk from the roots meets them,
 * and keeps a digest of each one's content and of the numbers that it refers to. It holds no
 * address, so it matches any heap with the same structure, sharing and payload, and no other.
 */
#pragma once

#include "heap/heap.h"

struct object_digest {
    uint32_t content : 27; /* class, length, identity hash and payload */
    uint32_t is_young : 1;
    uint32_t age : 4;
    uint32_t edges;
};

struct heap_snapshot {
    struct object_digest *digests;
    size_t capacity;
    size_t object_count;
    size_t live_bytes;
    size_t referents; /* of the reachable weak references */
    size_t enqueued;  /* the cleared references that count as roots */
    uint64_t root_edges;
    uint64_t weak_edges; /* weak references to objects that are also strongly reachable */
};

/* The heap must be sound, as it is when the mutator leaves it. */
bool heap_snapshot_take(const struct heap *heap, struct heap_snapshot *snapshot,
                        struct evac_error *error);
void heap_snapshot_release(struct heap_snapshot *snapshot);

/* One number for the whole graph. */
uint64_t heap_snapshot_checksum(const struct heap_snapshot *snapshot);

/* Checks the invariants at the top of heap.h, trusting nothing in the heap. */
bool heap_verify_structure(const struct heap *heap, struct evac_error *error);

/* After one pause: the same, and that the reachable graph is that of the snapshot, that eden is
 * gone, that survivors have aged, and that cleared references are enqueued. */
bool heap_verify(const struct heap *heap, const struct heap_snapshot *before,
                 struct evac_error *error);

/* The same after a remark or cleanup pause, which leaves eden and the ages alone. */
bool heap_verify_unmoved(const struct heap *heap, const struct heap_snapshot *before,
                         struct evac_error *error);
