/* Building the tree of idle workers, and the changes that climb it. tests/models has its model. */
#include "work/idle_tree.h"

#include <stdlib.h>

/* Set in a leaf's `waiting` while donors in other leaves can find its idle workers. */
#define ADVERTISED (UINT64_C(1) << IDLE_LEAF_WORKERS)
#define NEXT_VERSION (UINT64_C(1) << 32) /* in `busy` */

static uint64_t bit_at(unsigned index)
{
    return UINT64_C(1) << index;
}

static uint32_t busy_children(uint64_t busy)
{
    return (uint32_t)busy;
}

/* Where a worker runs. Sorting these puts the workers of one node, and of one cache, together. */
struct seat {
    unsigned node;
    unsigned cache;
    unsigned worker;
};

static int compare_seats(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    if (a->cache != b->cache)
        return a->cache < b->cache ? -1 : 1;
    return a->worker < b->worker ? -1 : 1;
}

/*
 * True if the worker at `at` starts a new subtree. The sorted workers are split by node; if they
 * share one, by last-level cache; and if they share that too, into leaves of a fixed size.
 */
static bool starts_part(const struct seat *seats, size_t count, size_t at)
{
    if (seats[0].node != seats[count - 1].node)
        return seats[at].node != seats[at - 1].node;
    if (seats[0].cache != seats[count - 1].cache)
        return seats[at].cache != seats[at - 1].cache;
    return at % IDLE_LEAF_WORKERS == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree has at most five levels. */
static void destroy_group(struct idle_group *group)
{
    for (unsigned i = 0; group && !group->is_leaf && i < group->child_count; i++)
        destroy_group(group->children[i].group);
    memory_unmap(group, sizeof *group);
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree has at most five levels. */
static struct idle_group *create_group(struct idle_tree *tree, const struct pool *pool,
                                       const struct seat *seats, size_t count)
{
    struct idle_group *group = pool_map_local(pool, seats[0].worker, sizeof *group);
    if (!group)
        return NULL;
    tree->group_count++;
    size_t parts = 1;
    for (size_t at = 1; at < count; at++)
        parts += starts_part(seats, count, at);

    group->is_leaf = parts == 1;
    if (group->is_leaf) {
        for (unsigned i = 0; i < count; i++) {
            group->children[group->child_count++].worker = seats[i].worker;
            tree->members[seats[i].worker] = (struct idle_member){group, i};
        }
        return group;
    }
    size_t parts_per_child = divide_up(parts, IDLE_MAX_CHILDREN);
    for (size_t first = 0, end = 1, ended = 0; end <= count; end++) {
        if (end < count && (!starts_part(seats, count, end) || ++ended % parts_per_child != 0))
            continue;
        struct idle_group *child = create_group(tree, pool, seats + first, end - first);
        if (!child) {
            destroy_group(group);
            return NULL;
        }
        child->parent = group;
        child->index = group->child_count++;
        group->children[child->index].group = child;
        first = end;
    }
    return group;
}

struct idle_tree *idle_tree_create(const struct pool *pool)
{
    struct idle_tree *tree = calloc(1, sizeof *tree + pool->size * sizeof tree->members[0]);
    if (!tree)
        return NULL;
    struct seat seats[MAX_WORKERS] = {0};
    for (unsigned worker = 0; worker < pool->size; worker++) {
        const struct place *place = pool->workers[worker].place;
        seats[worker] = (struct seat){(unsigned)place->node, place->cache, worker};
    }
    qsort(seats, pool->size, sizeof *seats, compare_seats);
    if ((tree->root = create_group(tree, pool, seats, pool->size)))
        return tree;
    free(tree);
    return NULL;
}

void idle_tree_destroy(struct idle_tree *tree)
{
    if (tree)
        destroy_group(tree->root);
    free(tree);
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree has at most five levels. */
static void reset_group(struct idle_group *group)
{
    atomic_init(&group->busy, group->child_count);
    atomic_init(&group->waiting, 0);
    for (unsigned i = 0; !group->is_leaf && i < group->child_count; i++)
        reset_group(group->children[i].group);
}

void idle_tree_reset(struct idle_tree *tree)
{
    reset_group(tree->root);
}

/*
 * Toggles the ancestors' bits that lead donors to this leaf. Call it whenever the leaf's ADVERTISED
 * flag changes. XORs commute, so the bits are right once all are done, in any order.
 */
static void flip_hints_above(const struct idle_group *group)
{
    for (; group->parent; group = group->parent) {
        uint64_t bit = bit_at(group->index);
        /* Relaxed, with the loads in claim_below(): a hint, which the claim in a leaf confirms. */
        if (atomic_fetch_xor_explicit(&group->parent->waiting, bit, memory_order_relaxed) & ~bit)
            return;
    }
}

void idle_tree_advertise(struct idle_tree *tree, unsigned worker)
{
    struct idle_group *leaf = tree->members[worker].leaf;
    uint64_t own_bit = bit_at(tree->members[worker].index);
    /* Both relaxed, with the CAS in claim_in_leaf(): the flag publishes nothing. */
    uint64_t waiting = atomic_load_explicit(&leaf->waiting, memory_order_relaxed);
    do {
        if (!leaf->parent || (waiting & (own_bit | ADVERTISED)) != own_bit)
            return;
    } while (!atomic_compare_exchange_weak_explicit(&leaf->waiting, &waiting, waiting | ADVERTISED,
                                                    memory_order_relaxed, memory_order_relaxed));
    flip_hints_above(leaf);
}

bool idle_tree_enter(struct idle_tree *tree, unsigned worker)
{
    struct idle_group *group = tree->members[worker].leaf;
    /* Release: pairs with the acquire in claim_in_leaf(). A donor may claim us before the decrement
     * below, which only leaves the count too high for a moment. */
    atomic_fetch_or_explicit(&group->waiting, bit_at(tree->members[worker].index),
                             memory_order_release);
    for (; group; group = group->parent) {
        /* Acq_rel: pairs with the other decrements, so that the last worker sees what all wrote,
         * and with the acquire in has_one_busy_path(). */
        if (busy_children(atomic_fetch_sub_explicit(&group->busy, 1, memory_order_acq_rel)) > 1)
            return false;
        if (group->is_leaf)
            idle_tree_advertise(tree, worker);
    }
    return true;
}

/* The first set bit from `start` on, wrapping round. Donors start apart, so they seldom race. */
static unsigned next_bit(uint64_t bits, unsigned start)
{
    uint64_t later = bits & ~(bit_at(start) - 1);
    return (unsigned)__builtin_ctzl(later ? later : bits);
}

static int claim_in_leaf(struct idle_group *leaf, unsigned start)
{
    /* Relaxed, with no partner: the CAS confirms it. */
    uint64_t waiting = atomic_load_explicit(&leaf->waiting, memory_order_relaxed);
    while (waiting) {
        unsigned index = next_bit(waiting & ~ADVERTISED, start % leaf->child_count);
        uint64_t rest = waiting & ~bit_at(index);
        bool ends_advertising = rest == ADVERTISED;
        /* Acquire: pairs with the release in idle_tree_enter(); the worker is ours to wake. */
        if (atomic_compare_exchange_weak_explicit(&leaf->waiting, &waiting,
                                                  ends_advertising ? 0 : rest, memory_order_acquire,
                                                  memory_order_relaxed)) {
            if (ends_advertising)
                flip_hints_above(leaf);
            return (int)leaf->children[index].worker;
        }
    }
    return NO_WORKER;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree has at most five levels. */
static int claim_below(struct idle_group *group, unsigned start)
{
    if (group->is_leaf)
        return claim_in_leaf(group, start);
    int worker = NO_WORKER;
    /* Relaxed, with flip_hints_above(): a hint. */
    uint64_t hints = atomic_load_explicit(&group->waiting, memory_order_relaxed);
    while (hints && worker == NO_WORKER) {
        unsigned index = next_bit(hints, start % group->child_count);
        hints &= ~bit_at(index);
        worker = claim_below(group->children[index].group, start);
    }
    return worker;
}

static void count_as_busy(struct idle_group *group)
{
    /* Relaxed, with the decrements in idle_tree_enter(): program order puts it before the donor's
     * own, and the donation before the receiver's next. */
    while (group && busy_children(atomic_fetch_add_explicit(&group->busy, NEXT_VERSION + 1,
                                                            memory_order_relaxed)) == 0)
        group = group->parent;
}

int idle_tree_claim(struct idle_tree *tree, unsigned donor)
{
    for (struct idle_group *group = tree->members[donor].leaf; group; group = group->parent) {
        int worker = claim_below(group, donor);
        if (worker != NO_WORKER) {
            count_as_busy(tree->members[worker].leaf);
            return worker;
        }
    }
    return NO_WORKER;
}

/*
 * True if this group and all above it had one busy child, at the same moment. Work can move between
 * two loads, so each word is read again after those above it, and must have the same version.
 */
/* NOLINTNEXTLINE(misc-no-recursion): the tree has at most five levels. */
static bool has_one_busy_path(const struct idle_group *group)
{
    /* Both acquire: they pair with the decrements in idle_tree_enter(). */
    uint64_t busy = atomic_load_explicit(&group->busy, memory_order_acquire);
    if (busy_children(busy) != 1)
        return false;
    return !group->parent || (has_one_busy_path(group->parent) &&
                              atomic_load_explicit(&group->busy, memory_order_acquire) == busy);
}

bool idle_tree_is_alone(const struct idle_tree *tree, unsigned worker)
{
    return has_one_busy_path(tree->members[worker].leaf);
}
