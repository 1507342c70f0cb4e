/*
 * A LIFO list that all workers share, striped into one locked stack for every eight workers. A
 * worker pushes to its own stack, and pops from that first and then from the others. The locks
 * publish an item, and the objects that it describes.
 */
#pragma once

#include "platform/basics.h"

#include <pthread.h>
#include <stdatomic.h>

/* The first member of an item. */
struct link {
    struct link *next;
};

struct shared_list {
    unsigned count;
    struct locked_stack {
        CACHE_ALIGNED pthread_mutex_t lock;
        _Atomic(struct link *) first;
    } * stacks;
};

/* False when out of memory. Release it either way. */
bool shared_list_init(struct shared_list *list, unsigned workers);
void shared_list_release(struct shared_list *list);

void shared_list_push(struct shared_list *list, unsigned worker, struct link *item);
void *shared_list_pop(struct shared_list *list, unsigned worker);

/* Only a hint, unless all workers wait on the monitor that the caller holds. */
bool shared_list_has_items(const struct shared_list *list);
