/*
 * Which workers are busy and which wait for work, in a tree that follows the machine: up to 16
 * workers of one last-level cache, then that cache, its node, and the root. Levels with one child
 * are left out. Each group has its own cache line, and a change climbs only while it turns a word
 * from or to zero, so most changes stay in a leaf.
 *
 * Invariant: the root's busy count is zero only when no worker has a task or is about to get one,
 * because a donor counts its receiver as busy, at every level, before it can go idle itself.
 */
#pragma once

#include "platform/pool.h"

enum { IDLE_LEAF_WORKERS = 16, IDLE_MAX_CHILDREN = 64, NO_WORKER = -1 };

struct idle_group {
    /* The low half counts the busy children. The high half counts its increments, as a version. */
    CACHE_ALIGNED _Atomic uint64_t busy;
    /* In a leaf, a bit for each idle worker that no donor has claimed, and one for "advertised".
     * Above, a bit for each child that leads to an advertised leaf: only a hint. */
    _Atomic uint64_t waiting;
    struct idle_group *parent;
    unsigned index; /* among the parent's children */
    unsigned child_count;
    bool is_leaf;
    union {
        struct idle_group *group;
        unsigned worker;
    } children[IDLE_MAX_CHILDREN];
};

struct idle_tree {
    struct idle_group *root;
    size_t group_count;
    struct idle_member {
        struct idle_group *leaf;
        unsigned index;
    } members[]; /* by worker */
};

/* Each group lies on the node of its first worker. NULL when out of memory. */
struct idle_tree *idle_tree_create(const struct pool *pool);
void idle_tree_destroy(struct idle_tree *tree);

/* Makes every worker busy. Call it while none runs. */
void idle_tree_reset(struct idle_tree *tree);

/*
 * Makes a busy worker idle. True if it was the last. While its leaf has a busy worker, only that
 * leaf learns of it, so that a neighbour has the first chance to donate.
 */
bool idle_tree_enter(struct idle_tree *tree, unsigned worker);

/* Shows an idle worker's leaf to all donors, unless the worker has been claimed. */
void idle_tree_advertise(struct idle_tree *tree, unsigned worker);

/* Makes the idle worker that is nearest to `donor` busy, and returns it; or else NO_WORKER. */
int idle_tree_claim(struct idle_tree *tree, unsigned donor);

/* True if a claim is worth trying. Relaxed, with no partner: a hint. */
static inline bool idle_tree_has_waiting(const struct idle_tree *tree, unsigned donor)
{
    return atomic_load_explicit(&tree->members[donor].leaf->waiting, memory_order_relaxed) ||
           atomic_load_explicit(&tree->root->waiting, memory_order_relaxed);
}

/*
 * For a busy worker: true if all the others are idle, and then it sees all that they wrote. It
 * takes one load while a neighbour is busy.
 */
bool idle_tree_is_alone(const struct idle_tree *tree, unsigned worker);
