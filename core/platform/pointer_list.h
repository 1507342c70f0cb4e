/*
 * A growable stack of pointers, owned by one thread. A zeroed struct is an empty list.
 *
 * If memory runs out, a push drops its item and sets `lost_items`. Hot paths thus need no error
 * branch: the pause runs to its end, checks the flag and reports the error.
 */
#pragma once

#include "platform/assertions.h"

struct pointer_list {
    void **items;
    size_t count;
    size_t capacity;
    bool lost_items;
};

bool pointer_list_grow(struct pointer_list *list);
void pointer_list_release(struct pointer_list *list);

static inline void pointer_list_push(struct pointer_list *list, void *item)
{
    if (likely(list->count < list->capacity) || pointer_list_grow(list))
        list->items[list->count++] = item;
}

static inline void *pointer_list_pop(struct pointer_list *list)
{
    ASSERT(list->count > 0);
    return list->items[--list->count];
}
