/*
 * Preserved marks. Forwarding overwrites the mark word of an object that stays in place or is
 * compacted, so it is saved on a list and restored later. The list holds pairs: object, mark word.
 */
#pragma once

#include "heap/object.h"
#include "platform/pointer_list.h"

/*
 * Saves a mark word if it has a hash. `place` is the object's final address. An age alone is not
 * worth saving, because the object becomes old. Other objects get their initial_mark() again.
 */
static inline void preserve_mark(struct pointer_list *preserved, struct object *place,
                                 uint64_t mark)
{
    if ((mark & ~(MARK_AGE_MASK | MARK_CLASS_MASK)) != MARK_UNLOCKED) {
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
