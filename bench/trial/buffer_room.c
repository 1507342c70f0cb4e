#include "trial/buffer_room.h"

#include "trial/heap_setup.h"

#include <math.h>

/* Upper bounds on what the engines do. tests/full/scale fails if one outgrows them. */
enum {
    G1_PLABS_PER_WORKER = 5, /* in a pause of the expected size */
    G1_REFILLS_PER_BOOST = 8,
};
#define FIRST_BUFFER_BYTES (8 * KIB)
#define FIRST_CACHE_BYTES (9 * KIB)   /* of copy-forward */
#define TUNED_BUFFER_BYTES (64 * KIB) /* with its lanes', until they follow the bytes copied */

static bool are_few(struct buffer_users users)
{
    return users.workers <= 2;
}

static uint64_t count_partitions(const struct params *params, const struct topology *topology)
{
    if (wants_interleaving(params) || bound_node(param_text(params, &memory_parameter)) != NO_NODE)
        return 1;
    struct node_list nodes = {0};
    for (unsigned worker = 0; worker < param_count(params, &workers_parameter); worker++)
        node_list_add(&nodes, topology_place(topology, placement_of(params), worker)->memory_node);
    return nodes.count;
}

struct buffer_users buffer_users_of(const struct params *params, const struct topology *topology)
{
    struct buffer_users users = {
        .workers = param_count(params, &workers_parameter),
        .region_bytes = param_count(params, &region_size_parameter),
        .fixed_bytes = param_count(params, &plab_size_parameter),
        .boosts = same_text(param_text(params, &plab_growth_parameter), "boost"),
    };
    users.nodes = are_few(users) ? users.workers : count_partitions(params, topology);
    return users;
}

struct buffer_users as_promoters(struct buffer_users users)
{
    if (!are_few(users))
        users.nodes = 1;
    return users;
}

uint64_t open_regions(struct buffer_users users)
{
    return are_few(users) ? users.workers : 2 * users.nodes;
}

static uint64_t first_size(struct buffer_users users)
{
    return max_size(users.fixed_bytes, are_few(users) ? FIRST_BUFFER_BYTES : FIRST_CACHE_BYTES);
}

uint64_t least_buffer_bytes(struct buffer_users users)
{
    return users.workers * (users.nodes + 1) * first_size(users);
}

/*
 * G1 sizes a PLAB as if the worker had only one, and then opens one on each node. Under boost, the
 * open ones are the last terms of a geometric series, whose earlier terms hold the copies.
 */
static uint64_t g1_plab_bytes(struct buffer_users users, uint64_t copies)
{
    double one_each =
        fmax((double)copies / G1_PLABS_PER_WORKER, (double)(users.workers * MIN_LAB_BYTES));
    double nodes = (double)users.nodes;
    double bytes = users.boosts ? (exp2(nodes / G1_REFILLS_PER_BOOST) - 1) *
                                      ((double)copies + G1_REFILLS_PER_BOOST * one_each)
                                : nodes * (double)copies / G1_PLABS_PER_WORKER;
    return (uint64_t)fmin(bytes, nodes * (double)users.workers * (double)users.region_bytes / 2);
}

uint64_t grown_buffer_bytes(struct buffer_users users, uint64_t copies)
{
    if (are_few(users) || users.fixed_bytes > 0)
        return 0;
    return max_size(g1_plab_bytes(users, copies),
                    min_size(users.workers * TUNED_BUFFER_BYTES, copies));
}

uint64_t older_age_bytes(struct buffer_users users, unsigned older_ages)
{
    return are_few(users) ? 0 : users.workers * users.nodes * older_ages * first_size(users);
}

uint64_t crowding_bytes(struct buffer_users users, uint64_t copies)
{
    if (are_few(users))
        return 0;
    uint64_t grown = users.fixed_bytes > 0 ? 0 : g1_plab_bytes(users, copies);
    return (users.workers * users.nodes - 2) * first_size(users) +
           (grown - min_size(grown, copies / 4)) + (users.nodes - 1) * users.region_bytes;
}
