/*
 * Evacuation failure, as G1 handles it. An object that cannot be copied is forwarded to itself and
 * scanned in place. Its region becomes old, and is made walkable again after the evacuation.
 *
 * It is forwarded either by a pointer, which overwrites its mark word, or by one bit of the mark
 * (JDK-8305898), which keeps its hash, its age and a compact header's class.
 *
 * A primitive array in a pinned region fails in the same way (JEP 423), though the heap has room.
 */
#pragma once

#include "engine/engine.h"
#include "engine/forwarding.h"
#include "heap/preserved_marks.h"

/* Arms the injector at the start of a pause. A rate of 0 turns it off. */
void arm_failure_injection(struct thread_state *state, double rate, uint64_t seed);

/* True if the next copy is to fail by injection. The engine must then call self_forward(). */
static inline bool failure_is_due(const struct thread_state *state)
{
    return unlikely(state->copied_objects == state->fail_at_object);
}

/* `mark` is the object's mark word, loaded while it was not forwarded. */
static inline const struct object_class *class_with_mark(const struct thread_state *state,
                                                         const struct object *object, uint64_t mark)
{
    return &state->view.classes[class_index_with(state->view.layout, object, mark)];
}

/* Native code can hold only a primitive array's address, so the region's other objects may move. */
static inline bool is_pinned(const struct thread_state *state, const struct object *object,
                             const struct object_class *class)
{
    return unlikely(state->has_pinned_regions) && class_is_primitive_array(class) &&
           region_of(state->heap, object)->pin_count > 0;
}

/*
 * True if the engine must call self_forward() rather than copy: a failure is due, or the object is
 * pinned. While no region is pinned, this costs the same one comparison as failure_is_due().
 */
static ALWAYS_INLINE bool must_stay(const struct thread_state *state, const struct object *object,
                                    uint64_t mark)
{
    return unlikely(state->copied_objects >= state->may_stay_from_object) &&
           (failure_is_due(state) ||
            is_pinned(state, object, class_with_mark(state, object, mark)));
}

/* Like failure_is_due(), but also consumes the failure and schedules the next one. */
bool take_injected_failure(struct thread_state *state);

/* Counts a live object that is not copied, and marks its region as failed. Call it once each. */
void count_failed_object(struct thread_state *state, const struct object *object);

/*
 * For an engine's recover(): gives an object that stayed its mark word, enters it in the
 * block-offset table, and logs the cards of its references into tracked regions.
 */
void keep_in_place(struct thread_state *state, struct object *object, size_t bytes, uint64_t mark);

/* Always true with compact headers: a pointer would overwrite the class, and there is no copy. */
static inline bool forwards_by_bit(const struct thread_state *state)
{
    return state->on_failure.forwards_by_bit || state->view.layout.kind == LAYOUT_COMPACT;
}

/*
 * Races to forward an object to itself. True if we won, and so must scan it. Either way, `*mark`
 * becomes a forwarding pointer to the survivor, even if a bit stands for it in the object.
 */
bool self_forward(struct thread_state *state, struct object *object, uint64_t *mark);

/*
 * A recover() for engines that self-forward. Objects that stayed get a plain mark word and cards,
 * and the gaps between them become fillers. The pause then restores hashes that pointers overwrote.
 */
void remove_self_forwards(struct thread_state *state, struct region *region);

/*
 * The same for a chunk of the region, by the mark bitmap, so that no dead object is read. A chunk
 * owns the objects that start in it and the gap after each, and the first chunk also the gap at the
 * region's bottom. The caller clears the bitmap once all chunks are done.
 */
void remove_self_forwards_in_chunk(struct thread_state *state, const struct region *region,
                                   const char *start, size_t bytes);

/* False for an engine with its own way to leave objects in place, such as copy-forward. */
static inline bool engine_self_forwards(const struct engine_type *engine)
{
    return engine->recover == remove_self_forwards;
}
