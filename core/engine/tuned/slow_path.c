/*
 * The tuned engine's slow path, which can run any task. It gets those that the hot loop cannot:
 * slot ranges, large objects, weak references, PLAB refills and evacuation failure.
 */
#include "engine/tuned/worker.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"

/*
 * Pushes a task for each slot that points into the collection set, with the first slot's on top.
 * The null test is branch-free, because hash tables would mispredict it.
 */
static ALWAYS_INLINE void push_slots(struct layout layout, struct worker *worker, uintptr_t slots,
                                     size_t count)
{
    const struct heap_view view = worker->state->view;
    struct task *top = worker->stack.top;
    for (size_t i = count; i-- > 0;) {
        struct slot *slot = slot_at(layout, slot_of(slots), i);
        struct object *target = slot_load(layout, slot);
        bool is_set = target != NULL;
        const struct region_summary *region =
            view_summary(&view, is_set ? (void *)target : view.base);
        bool is_task = is_set & (region->role == ROLE_EVACUATED);
        *top = (struct task){slots + i * slot_bytes(layout), (uintptr_t)target};
        top += is_task;
        if (unlikely(is_set != is_task))
            note_reference(worker->state, slot, target, *region);
    }
    worker->stack.top = top;
}

/*
 * Scans the first chunk of a range, and pushes the rest as ranges that halve in size. The largest
 * lie deepest in the stack, which is the end that donations come from.
 */
static void scan_range(struct worker *worker, uintptr_t slots, size_t count)
{
    struct layout layout = worker->state->view.layout;
    for (; count > SCAN_CHUNK; count /= 2)
        *worker->stack.top++ =
            range_task(layout, slots + count / 2 * slot_bytes(layout), count - count / 2);
    SPECIALISE(layout, push_slots, worker, slots, count);
}

static void scan_object(struct worker *worker, const struct object_class *class,
                        struct object *survivor, uintptr_t tags)
{
    struct layout layout = worker->state->view.layout;
    size_t count = class_slots(class, object_length(layout, class, survivor));
    size_t first = class->is_weak ? discover_weak_reference(worker->state, survivor) : 0;
    worker->state->scanned_slots += count;
    scan_range(worker, (uintptr_t)object_slot(layout, class, survivor, first) | tags,
               count - first);
}

/*
 * Evacuates one object, and returns its forwarding pointer. Survivors go to the copying worker's
 * node, so that all its survivor copies go to one PLAB, in local memory.
 */
static uint64_t evacuate(struct worker *worker, struct object *object, uint64_t mark)
{
    struct thread_state *state = worker->state;
    struct region_summary source = *view_summary(&state->view, object);
    struct layout layout = state->view.layout;
    const struct object_class *class = &state->view.classes[class_index_with(layout, object, mark)];
    uint32_t length = object_length(layout, class, object);
    size_t bytes = class_bytes(class, length);

    struct allocation copy = {0};
    if (!must_stay(state, object, mark))
        copy = labs_allocate(&state->labs, destination_space(state, source, mark), state->partition,
                             bytes);
    if (!copy.object) {
        /* Log no cards now: the region's recovery does that. */
        if (self_forward(state, object, &mark))
            scan_object(worker, class, object, 0);
        return mark;
    }

    uint64_t forwarding = forwarding_to(copy.object, copy.space);
    if (worker->is_alone) {
        object_set_mark(object, forwarding);
    } else if (!try_forward(object, &mark, forwarding)) {
        labs_undo(&state->labs, copy, state->partition, bytes);
        return mark;
    }
    mark = count_copy(state, copy, bytes, mark, source.index);
    state->copied_objects++;
    worker->locality.previous_end = (uintptr_t)object + bytes;
    if (is_streamed(worker, bytes, class_slots(class, length))) {
        defer_body(&worker->bodies,
                   (struct body){(char *)copy.object, (char *)object, bytes, mark});
    } else {
        object_set_mark(copy.object, mark);
        memcpy((char *)copy.object + WORD_BYTES, (char *)object + WORD_BYTES, bytes - WORD_BYTES);
        scan_object(worker, class, copy.object, copy.space == SPACE_OLD ? TAG_NEEDS_CARDS : 0);
    }
    return forwarding;
}

void run_slow_path(struct worker *worker, struct task task)
{
    struct layout layout = worker->state->view.layout;
    if (task.first & TAG_RANGE) {
        scan_range(worker, task.first & ~(uintptr_t)TAG_RANGE,
                   slots_between(layout, slot_of(task.first), slot_of(task.second)));
        return;
    }
    struct object *target = target_of(task);
    uint64_t mark = object_mark(target);
    uint64_t forwarding =
        mark_is_forwarded(mark) ? forwarding_in(target, mark) : evacuate(worker, target, mark);
    redirect(layout, worker->state, slot_of(task.first), task.first & TAG_NEEDS_CARDS, forwarding);
}
