/*
 * Long reference arrays are scanned in chunks, so that one does not flood the queue and other
 * workers can take part of it. These functions hand out the chunks and push the tasks for the rest.
 */
#pragma once

#include "engine/g1/array_state.h"
#include "engine/g1/fan_out.h"
#include "work/stealing.h"

enum {
    ARRAY_CHUNK = 50,      /* ParGCArrayScanChunk */
    PARTIAL_ARRAY_TAG = 2, /* marks a task that is part of an array, not a slot */
};

enum array_scheme { ARRAY_SINGLE, ARRAY_FAN_OUT, ARRAY_STATE, ARRAY_SPLITTER };

/* One worker's. */
struct array_tasks {
    enum array_scheme scheme;
    struct fan_out fan_out;
    struct task_queue *queue;
    struct array_state_arena states;
    struct array_state *held; /* to drop once the current chunk is scanned, or NULL */
};

/* The elements that the caller must now scan. */
struct array_chunk {
    struct object *array;
    uint32_t start;
    uint32_t end;
};

/* For the worker that has just copied an array of at least ARRAY_CHUNK elements. */
struct array_chunk array_first_chunk(struct layout layout, struct array_tasks *tasks,
                                     struct object *original, struct object *copy);

/* For a worker that has taken a task with PARTIAL_ARRAY_TAG. */
struct array_chunk array_next_chunk(struct layout layout, struct array_tasks *tasks, void *task);

/* Call after scanning a chunk. */
static inline void array_chunk_scanned(struct array_tasks *tasks)
{
    if (tasks->held)
        array_state_drop(&tasks->states, tasks->held);
    tasks->held = NULL;
}
