/* Making HotSpot's class structures from the heap's class table. */
#include "engine/g1/klass.h"

#include <stdlib.h>

_Static_assert((sizeof(struct klass) & (sizeof(struct klass) - 1)) == 0,
               "a shift must find a class");

static struct klass klass_for(struct layout layout, const struct object_class *class)
{
    if (class_is_array(class)) {
        uint32_t fields = class->fixed_bytes << HELPER_HEADER_SHIFT |
                          (uint32_t)__builtin_ctz(class->element_bytes);
        return (struct klass){
            .layout_helper = INT32_MIN | (int32_t)fields,
            .kind = class->element_slots ? KLASS_REFERENCE_ARRAY : KLASS_PRIMITIVE_ARRAY,
        };
    }
    uint32_t referents = class->is_weak, strong_slots = class->fixed_slots - referents;
    size_t offset = first_slot_offset(layout, false) + referents * slot_bytes(layout);
    return (struct klass){
        /* An instance that is too large for this is humongous, so no copy loop asks its size. */
        .layout_helper = (int32_t)min_size(class_bytes(class, 0), INT32_MAX),
        .kind = class->is_weak ? KLASS_WEAK_REFERENCE : KLASS_INSTANCE,
        .map_count = strong_slots > 0,
        .maps = {{(uint32_t)offset, strong_slots}},
    };
}

void class_space_init(struct class_space *space)
{
    *space = (struct class_space){0};
    pthread_mutex_init(&space->lock, NULL);
}

void class_space_release(struct class_space *space)
{
    pthread_mutex_destroy(&space->lock);
    free(space->klasses);
}

static void rebuild_once(struct class_space *space, const struct heap *heap)
{
    pthread_mutex_lock(&space->lock);
    /* Relaxed, with the store below: the lock orders them. */
    if (atomic_load_explicit(&space->count, memory_order_relaxed) != heap->class_count) {
        free(space->klasses);
        space->klasses = memory_allocate_aligned(heap->class_count * sizeof *space->klasses);
        uint32_t count = space->klasses ? heap->class_count : 0;
        for (uint32_t i = CLASS_FILLER; i < count; i++)
            space->klasses[i] = klass_for(heap->view.layout, &heap->view.classes[i]);
        /* Release: pairs with the acquire in is_current(), to publish the classes. */
        atomic_store_explicit(&space->count, count, memory_order_release);
    }
    pthread_mutex_unlock(&space->lock);
}

static bool is_current(const struct class_space *space, const struct heap *heap)
{
    /* Acquire: pairs with the release in rebuild_once(). */
    return atomic_load_explicit(&space->count, memory_order_acquire) == heap->class_count;
}

struct klass_encoding class_space_update(struct class_space *space, const struct heap *heap)
{
    if (!is_current(space, heap))
        rebuild_once(space, heap);
    return (struct klass_encoding){is_current(space, heap) ? (const char *)space->klasses : NULL,
                                   (unsigned)__builtin_ctzl(sizeof(struct klass))};
}
