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
static void push_slots(struct worker *worker, uintptr_t slots, size_t count)
{
    const struct heap_view view = worker->state->view;
    struct task *top = worker->stack.top;
    for (size_t i = count; i-- > 0;) {
        struct object *target = slot_load(slot_of(slots) + i);

        bool is_set = target != NULL;
        const struct region_summary *region =
            view_summary(&view, is_set ? (void *)target : view.base);
        bool is_task = is_set & (region->role == ROLE_EVACUATED);
        *top = (struct task){slots + i * sizeof(struct slot), (uintptr_t)target};
        top += is_task;
        if (unlikely(is_set != is_task))
            note_reference(worker->state, slot_of(slots) + i, target, *region);
    }
    worker->stack.top = top;
}

/*
 * Scans the first chunk of a range, and pushes the rest as ranges that halve in size. The largest
 * lie deepest in the stack, which is the end that donations come from.
 */
static void scan_range(struct worker *worker, uintptr_t slots, size_t count)
{
    for (; count > SCAN_CHUNK; count /= 2)
        *worker->stack.top++ =
            range_task(slots + count / 2 * sizeof(struct slot), count - count / 2);
    push_slots(worker, slots, count);
}

static void scan_object(struct worker *worker, struct object *survivor, uintptr_t tags)
{
    const struct object_class *class = class_of(&worker->state->view, survivor);
    size_t count = class_slots(class, survivor->length);
    size_t first = class->is_weak ? discover_weak_reference(worker->state, survivor) : 0;
    worker->state->scanned_slots += count;
    scan_range(worker, (uintptr_t)&survivor->slots[first] | tags, count - first);
}

/*
 * Evacuates one object, and returns its forwarding pointer. Survivors go to the copying worker's
 * node, so that all its survivor copies go to one PLAB, in local memory.
 */
static uint64_t evacuate(struct worker *worker, struct object *object, uint64_t mark)
{
    struct thread_state *state = worker->state;
    struct region_summary source = *view_summary(&state->view, object);
    size_t bytes = object_bytes(&state->view, object);

    struct allocation copy = {0};
    if (!failure_is_due(state))
        copy = labs_allocate(&state->labs, destination_space(state, source, mark), state->partition,
                             bytes);
    if (!copy.object) {
        /* Log no cards now: the region's recovery does that. */
        if (self_forward(state, object, &mark))
            scan_object(worker, object, 0);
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
    if (is_streamed(worker, bytes, object_slots(&state->view, object))) {
        defer_body(&worker->bodies,
                   (struct body){(char *)copy.object, (char *)object, bytes, mark});
    } else {
        object_set_mark(copy.object, mark);
        memcpy((char *)copy.object + WORD_BYTES, (char *)object + WORD_BYTES, bytes - WORD_BYTES);
        scan_object(worker, copy.object, copy.space == SPACE_OLD ? TAG_NEEDS_CARDS : 0);
    }
    return forwarding;
}

void run_slow_path(struct worker *worker, struct task task)
{
    if (task.first & TAG_RANGE) {
        scan_range(worker, task.first & ~(uintptr_t)TAG_RANGE,
                   (size_t)(slot_of(task.second) - slot_of(task.first)));
        return;
    }
    uint64_t mark = object_mark(target_of(task));
    if (!mark_is_forwarded(mark))
        mark = evacuate(worker, target_of(task), mark);
    redirect(worker->state, slot_of(task.first), task.first & TAG_NEEDS_CARDS, mark);
}
