/* Marks that forwarding overwrites in objects that get no copy: object, mark, object, mark, ... */
#pragma once

#include "heap/object.h"
#include "platform/pointer_list.h"

/* `place` is where the object will be. An age is not worth keeping, as it is about to be old. */
static inline void preserve_mark(struct pointer_list *preserved, struct object *place,
                                 uint64_t mark)
{
    if ((mark & ~MARK_AGE_MASK) != MARK_UNLOCKED) {
        pointer_list_push(preserved, place);
        pointer_list_push(preserved, (void *)(uintptr_t)mark);
    }
}

static inline void restore_marks(struct pointer_list *preserved)
{
    while (preserved->count >= 2 && !preserved->lost_items) {
        uint64_t mark = (uintptr_t)pointer_list_pop(preserved);
        object_set_mark(pointer_list_pop(preserved), mark);
    }
}
