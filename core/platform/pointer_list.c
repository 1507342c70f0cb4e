/* Growing and freeing a pointer list. */
#include "platform/pointer_list.h"

#include <stdlib.h>

bool pointer_list_grow(struct pointer_list *list)
{
    size_t capacity = max_size(2 * list->capacity, 16);
    void **items = reallocarray(list->items, capacity, sizeof *items);
    if (!items) {
        list->lost_items = true;
        return false;
    }
    list->items = items;
    list->capacity = capacity;
    return true;
}

void pointer_list_release(struct pointer_list *list)
{
    free(list->items);
    *list = (struct pointer_list){0};
}
