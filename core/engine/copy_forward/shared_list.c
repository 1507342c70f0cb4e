/* The lock-striped list that holds caches and work packets. */
#include "engine/copy_forward/shared_list.h"

#include "platform/memory.h"

#include <stdlib.h>

enum { WORKERS_PER_STACK = 8 };

/*
 * This load and the store below are relaxed, with each other as partners: under the lock the value
 * is exact, and outside it only a hint.
 */
static struct link *first_of(const struct locked_stack *stack)
{
    return atomic_load_explicit(&stack->first, memory_order_relaxed);
}

static void set_first(struct locked_stack *stack, struct link *item)
{
    atomic_store_explicit(&stack->first, item, memory_order_relaxed);
}

bool shared_list_init(struct shared_list *list, unsigned workers)
{
    size_t count = divide_up(workers, WORKERS_PER_STACK);
    *list = (struct shared_list){.stacks = memory_allocate_aligned(count * sizeof *list->stacks)};
    for (; list->stacks && list->count < count; list->count++)
        pthread_mutex_init(&list->stacks[list->count].lock, NULL);
    return list->stacks != NULL;
}

void shared_list_release(struct shared_list *list)
{
    for (unsigned i = 0; i < list->count; i++)
        pthread_mutex_destroy(&list->stacks[i].lock);
    free(list->stacks);
}

void shared_list_push(struct shared_list *list, unsigned worker, struct link *item)
{
    struct locked_stack *stack = &list->stacks[worker / WORKERS_PER_STACK];
    pthread_mutex_lock(&stack->lock);
    item->next = first_of(stack);
    set_first(stack, item);
    pthread_mutex_unlock(&stack->lock);
}

void *shared_list_pop(struct shared_list *list, unsigned worker)
{
    struct link *item = NULL;
    for (unsigned step = 0; !item && step < list->count; step++) {
        struct locked_stack *stack =
            &list->stacks[(worker / WORKERS_PER_STACK + step) % list->count];
        if (!first_of(stack))
            continue;
        pthread_mutex_lock(&stack->lock);
        if ((item = first_of(stack)))
            set_first(stack, item->next);
        pthread_mutex_unlock(&stack->lock);
    }
    return item;
}

bool shared_list_has_items(const struct shared_list *list)
{
    for (unsigned i = 0; i < list->count; i++)
        if (first_of(&list->stacks[i]))
            return true;
    return false;
}
