/*
 * A digest of the reachable graph. For each object, in the order of graph_walk.h, it has a hash of
 * the content and a hash of the numbers that the object refers to. It holds no address, so it
 * matches any heap with the same structure, sharing and payload.
 */
#pragma once

#include "heap/graph_walk.h"

struct object_digest {
    uint32_t content : 27; /* class, length, identity hash and payload */
    uint32_t age : 4;      /* not compared, as a pause changes it */
    uint32_t edges;
};

struct graph_digest {
    struct object_digest *objects;
    size_t capacity;
    size_t object_count;
    size_t referents; /* of the reachable weak references */
    size_t enqueued;  /* the cleared references that count as roots */
    uint64_t root_edges;
    uint64_t weak_edges; /* weak references to objects that are also strongly reachable */

    /* For messages alone: the number in each slot, in the order of the walk, and then weak ones. */
    uint32_t *targets;
    size_t target_capacity;
    size_t target_count;
    size_t first_weak_target;
    const struct object *const *addresses; /* the walk's, which must stay open */
};

/* In `targets`: a referent that is not strongly reachable, and so has no number. */
#define UNREACHABLE_TARGET UINT32_MAX

/*
 * Both of these take a walk that has just been opened on a sound heap, and leave the reachable
 * objects in it. The comparison also checks that weak references cleared since are enqueued.
 */
bool graph_digest_take(struct graph_digest *digest, struct graph_walk *walk,
                       struct evac_error *error);
bool graph_digest_compare(const struct graph_digest *before, struct graph_walk *walk,
                          struct evac_error *error);

void graph_digest_release(struct graph_digest *digest);

/* One number for the whole graph. Result files store it, so it must never change. */
uint64_t graph_digest_checksum(const struct graph_digest *digest);
