/* How each JDK release keeps track of a partly scanned array. */
#include "engine/g1/array_tasks.h"

#include "engine/forwarding.h"

static void push_tasks(const struct array_tasks *tasks, void *subject, unsigned count)
{
    while (count-- > 0)
        queue_push(tasks->queue, (char *)subject + PARTIAL_ARRAY_TAG);
}

/*
 * JDK 14: the task is the original. Until the last chunk, the copy's length field holds the next
 * index. Only the holder of the array's one task uses it.
 */
static struct array_chunk next_single(struct layout layout, const struct array_tasks *tasks,
                                      struct object *original, struct object *copy)
{
    uint32_t length = *array_length_field(layout, original);
    uint32_t start = *array_length_field(layout, copy);
    bool is_last = length - start <= 2 * ARRAY_CHUNK;
    uint32_t end = is_last ? length : start + ARRAY_CHUNK;
    *array_length_field(layout, copy) = end;
    push_tasks(tasks, original, !is_last);
    return (struct array_chunk){copy, start, end};
}

static unsigned tasks_after_claiming(const struct array_tasks *tasks, uint32_t start,
                                     uint32_t length)
{
    ASSERT(start + ARRAY_CHUNK <= length);
    return fan_out_tasks(&tasks->fan_out, start / ARRAY_CHUNK, (length - start) / ARRAY_CHUNK);
}

/* The same from JDK 16, where an array has several tasks at once and each must claim a chunk. */
static struct array_chunk next_fanned_out(struct layout layout, const struct array_tasks *tasks,
                                          struct object *original, struct object *copy)
{
    uint32_t length = *array_length_field(layout, original);
    /* Relaxed, with the other claims: popping or stealing the task already acquired the copy. */
    uint32_t start =
        __atomic_fetch_add(array_length_field(layout, copy), ARRAY_CHUNK, __ATOMIC_RELAXED);
    push_tasks(tasks, original, tasks_after_claiming(tasks, start, length));
    return (struct array_chunk){copy, start, start + ARRAY_CHUNK};
}

/*
 * From JDK 24 the task is a state, and the copy's length stays intact. JDK 25's splitter drops its
 * reference before it scans the chunk, not after.
 */
static struct array_chunk next_by_state(struct array_tasks *tasks, struct array_state *state)
{
    /* Relaxed, with the other claims: popping or stealing the task already acquired the state. */
    uint32_t start =
        atomic_fetch_add_explicit(&state->next_index, ARRAY_CHUNK, memory_order_relaxed);
    struct array_chunk chunk = {state->copy, start, start + ARRAY_CHUNK};
    unsigned count = tasks_after_claiming(tasks, start, state->length);
    if (count > 0) {
        /* Relaxed, with array_state_drop(): our own reference keeps the count above 0, and the
         * pushes order this before the new tasks' drops. */
        atomic_fetch_add_explicit(&state->references, count, memory_order_relaxed);
        push_tasks(tasks, state, count);
    }
    if (tasks->scheme == ARRAY_SPLITTER)
        array_state_drop(&tasks->states, state);
    else
        tasks->held = state;
    return chunk;
}

struct array_chunk array_first_chunk(struct layout layout, struct array_tasks *tasks,
                                     struct object *original, struct object *copy)
{
    if (tasks->scheme == ARRAY_SINGLE) {
        *array_length_field(layout, copy) = 0;
        return next_single(layout, tasks, original, copy);
    }
    uint32_t length = *array_length_field(layout, original), odd = length % ARRAY_CHUNK;
    if (tasks->scheme == ARRAY_FAN_OUT) {
        *array_length_field(layout, copy) = odd;
        push_tasks(tasks, original, 1);
        return (struct array_chunk){copy, 0, odd};
    }
    struct array_state *state = array_state_create(&tasks->states, copy, length, odd);
    if (!state) /* out of memory, so the array cannot be shared */
        return (struct array_chunk){copy, 0, length};
    push_tasks(tasks, state, 1);
    return (struct array_chunk){copy, 0, odd};
}

struct array_chunk array_next_chunk(struct layout layout, struct array_tasks *tasks, void *task)
{
    void *subject = (char *)task - PARTIAL_ARRAY_TAG;
    if (tasks->scheme == ARRAY_STATE || tasks->scheme == ARRAY_SPLITTER)
        return next_by_state(tasks, subject);
    struct object *original = subject;
    struct object *copy = forwardee(object_mark(original));
    return tasks->scheme == ARRAY_SINGLE ? next_single(layout, tasks, original, copy)
                                         : next_fanned_out(layout, tasks, original, copy);
}
