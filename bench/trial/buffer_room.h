/*
 * Bounds on the heap that copy buffers leave unused in a pause, whichever engine runs. A worker can
 * have a survivor buffer open on each node, and an old one.
 *
 * One or two workers are sized alike on every machine, as if each had a node of its own.
 */
#pragma once

#include "model/params.h"
#include "platform/topology.h"

struct buffer_users {
    uint64_t workers;
    uint64_t nodes; /* that have a partition of the heap */
    uint64_t region_bytes;
    uint64_t fixed_bytes; /* of --plab-size, or 0 */
    bool boosts;          /* --plab-growth boost */
};

struct buffer_users buffer_users_of(const struct params *params, const struct topology *topology);

/* For old space, in which a worker has one buffer however many nodes there are. */
struct buffer_users as_promoters(struct buffer_users users);

/* The destination regions that can be partly empty when a pause ends. */
uint64_t open_regions(struct buffer_users users);

/* All buffers, at their fixed or their first size. */
uint64_t least_buffer_bytes(struct buffer_users users);

/* What adaptive sizes can add to that, in a pause that copies `copies` bytes. */
uint64_t grown_buffer_bytes(struct buffer_users users, uint64_t copies);

/* What copy-forward adds, as it has a buffer for each age on each node. */
uint64_t older_age_bytes(struct buffer_users users, unsigned older_ages);

/* The survivor space that these workers can leave unused, beyond what two would on one node. */
uint64_t crowding_bytes(struct buffer_users users, uint64_t copies);
