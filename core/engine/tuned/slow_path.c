/*
 * The tuned engine's slow path, which can run any task. It gets those that the hot loop cannot:
 * slot ranges, large objects, weak references, buffer refills and evacuation failure.
 */
#include "engine/tuned/worker.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"

enum { RUN_SLOTS = 32 };

/* Of up to RUN_SLOTS slots, those that are not null, as a bit mask in which the last has bit 0. */
static ALWAYS_INLINE uint32_t find_set_slots(struct layout layout, const struct slot *slots,
                                             size_t count)
{
    typedef uint32_t four_slots __attribute__((vector_size(16), aligned(4), may_alias));
    uint32_t set = 0;
    size_t done = 0;
    if (layout.kind != LAYOUT_WIDE) {
        four_slots sets = {0};
        for (; done + 4 <= count; done += 4) {
            four_slots references = *(const four_slots *)slot_at(layout, slots, done);
            sets = sets << 4 | ((four_slots)(references != 0) & (four_slots){8, 4, 2, 1});
        }
        set = sets[0] | sets[1] | sets[2] | sets[3];
    }
    for (; done < count; done++)
        set = 2 * set + !slot_is_null(layout, slot_at(layout, slots, done));
    return set;
}

/*
 * Pushes a task for each slot that points into the collection set, with the first slot's on top. It
 * takes no branch on whether a slot is null, because hash tables would mispredict that.
 */
static ALWAYS_INLINE void push_slots(struct layout layout, struct worker *worker, uintptr_t slots,
                                     size_t count)
{
    const struct heap_view view = worker->state->view;
    struct task *top = worker->lanes.running->top;
    while (count > 0) {
        uintptr_t last = slots + (count - 1) * slot_bytes(layout);
        size_t first = count - min_size(count, RUN_SLOTS);
        uint32_t set =
            find_set_slots(layout, slot_at(layout, slot_of(slots), first), count - first);
        for (; set; set &= set - 1) {
            uintptr_t slot = last - (unsigned)__builtin_ctz(set) * slot_bytes(layout);
            struct object *target = slot_load_not_null(layout, slot_of(slot));
            struct region_summary region = *view_summary(&view, target);
            if (region.role == ROLE_EVACUATED)
                *top++ = (struct task){slot, (uintptr_t)target};
            else
                note_reference(worker->state, slot_of(slot), target, region);
        }
        count = first;
    }
    worker->lanes.running->top = top;
}

/*
 * Scans the first chunk of a range, and pushes the rest as ranges that halve in size. The largest
 * lie deepest in the stack, which is the end that other lanes and workers get their tasks from.
 */
static void scan_range(struct worker *worker, uintptr_t slots, size_t count)
{
    struct layout layout = worker->state->view.layout;
    for (; count > SCAN_CHUNK; count /= 2)
        *worker->lanes.running->top++ =
            range_task(slots + count / 2 * slot_bytes(layout), count - count / 2);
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

/* A small object goes to the running lane's buffer, and any other to the worker's PLAB. */
static struct lab *lane_lab_for(struct worker *worker, enum space space, size_t bytes)
{
    struct thread_state *state = worker->state;
    struct lab *lab = &worker->lanes.running->labs[space];
    bool fits = bytes <= SMALL_OBJECT_BYTES &&
                (lab_has_room(lab, bytes) ||
                 refill_lane_lab(&worker->lanes, &state->labs, space, state->partition, bytes));
    return fits ? lab : NULL;
}

/*
 * Evacuates one object, and returns its forwarding pointer. Survivors go to the copying worker's
 * node, so that it writes local memory, and children stay on their parents' node.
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
    struct lab *lane_lab = NULL;
    if (!must_stay(state, object, mark)) {
        enum space space = destination_space(state, source, mark);
        lane_lab = lane_lab_for(worker, space, bytes);
        copy = lane_lab ? (struct allocation){lab_take(lane_lab, bytes), space}
                        : labs_allocate(&state->labs, space, state->partition, bytes);
    }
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
        if (lane_lab)
            lane_lab->top -= bytes;
        else
            labs_undo(&state->labs, copy, state->partition, bytes);
        return mark;
    }
    mark = count_copy(state, copy, bytes, mark, source.index);
    state->copied_objects++;
    worker->previous_end = (uintptr_t)object + bytes;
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

void run_slow_path(struct worker *worker)
{
    make_room_in_lane(worker->lanes.running, &worker->stack);
    struct task task = *--worker->lanes.running->top;
    if (is_range(task)) {
        scan_range(worker, task.first & ~(uintptr_t)TAG_RANGE, task.second);
        return;
    }
    struct object *target = target_of(task);
    uint64_t mark = object_mark(target);
    uint64_t forwarding =
        mark_is_forwarded(mark) ? forwarding_in(target, mark) : evacuate(worker, target, mark);
    redirect(worker->state->view.layout, worker->state, slot_of(task.first),
             task.first & TAG_NEEDS_CARDS, forwarding);
}
