#include "scenes/graph_profile.h"

enum { MOST_IDEAL_WORKERS = 256 };

/* A breadth-first walk. Its order is the same for any number of workers, so one walk serves all. */
struct walk {
    const struct heap_view *view;
    uint8_t *seen; /* a bit for each word of the heap */
    size_t count;
    union {
        const struct object *object; /* until it is scanned */
        size_t count_after;          /* from then on: the queue's count after its scan */
    } * queue;
};

static void enqueue_targets(struct walk *walk, const struct slot *slots, size_t count)
{
    struct layout layout = walk->view->layout;
    for (size_t i = 0; i < count; i++) {
        const struct object *target = slot_load(layout, slot_at(layout, slots, i));
        size_t bit = ((uintptr_t)target - (uintptr_t)walk->view->base) / WORD_BYTES;
        if (!target || walk->seen[bit / 8] >> (bit % 8) & 1)
            continue;
        walk->seen[bit / 8] |= (uint8_t)(1U << (bit % 8));
        walk->queue[walk->count++].object = target;
    }
}

static size_t count_ticks(const struct walk *walk, size_t roots, size_t workers)
{
    size_t ticks = 0;
    for (size_t done = 0, queued = roots; done < walk->count; ticks++) {
        done += min_size(workers, queued - done);
        queued = walk->queue[done - 1].count_after;
    }
    return ticks;
}

struct graph_profile *profile_graph(const struct heap *heap)
{
    struct walk walk = {.view = &heap->view,
                        .seen = allocate(heap->view.bytes / WORD_BYTES / 8, 1)};
    walk.queue =
        allocate(heap->view.bytes / min_object_bytes(heap->view.layout), sizeof *walk.queue);
    enqueue_targets(&walk, heap->roots.slots, heap->roots.count);
    size_t roots = walk.count;
    for (size_t i = 0; i < walk.count; i++) {
        __builtin_prefetch(walk.queue[min_size(i + 16, walk.count - 1)].object);
        const struct object *object = walk.queue[i].object;
        size_t weak = class_of(walk.view, object)->is_weak;
        enqueue_targets(&walk, slot_of_object(walk.view, object, weak),
                        object_slots(walk.view, object) - weak);
        walk.queue[i].count_after = walk.count;
    }

    struct graph_profile *profile = allocate_lasting(sizeof *profile);
    profile->objects = walk.count;
    profile->depth = count_ticks(&walk, roots, SIZE_MAX);
    for (unsigned workers = 1; workers <= MOST_IDEAL_WORKERS; workers *= 2)
        APPEND(profile->ideal_speed_up,
               {workers, (double)walk.count / (double)count_ticks(&walk, roots, workers)});
    free(walk.seen);
    free(walk.queue);
    return profile;
}
