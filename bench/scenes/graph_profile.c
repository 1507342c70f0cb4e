#include "scenes/graph_profile.h"

#include "heap/roots.h"
#include "scenes/snapshot_placement.h"

enum { MOST_IDEAL_WORKERS = 256 };

/* A breadth-first walk. Its order is the same for any number of workers, so one walk serves all. */
struct walk {
    const struct heap *heap;
    bool only_young;
    uint8_t *seen; /* a bit for each word of the heap */
    size_t count;
    union {
        const struct object *object; /* until it is scanned */
        size_t count_after;          /* from then on: the queue's count after its scan */
    } * queue;
};

static struct walk walk_start(const struct heap *heap, bool only_young)
{
    struct walk walk = {heap, only_young, .seen = allocate(heap->view.bytes / WORD_BYTES / 8, 1)};
    size_t used_bytes = 0;
    for (size_t i = 0; i < heap->region_count; i++)
        if (!only_young || is_young_kind(heap->regions[i].kind))
            used_bytes += region_used_bytes(&heap->regions[i]);
    walk.queue = allocate(used_bytes / min_object_bytes(heap->view.layout) + 1, sizeof *walk.queue);
    return walk;
}

static void walk_release(struct walk *walk)
{
    free(walk->seen);
    free(walk->queue);
}

static void enqueue_targets(struct walk *walk, const struct slot *slots, size_t count)
{
    const struct heap_view *view = &walk->heap->view;
    for (size_t i = 0; i < count; i++) {
        const struct object *target = slot_load(view->layout, slot_at(view->layout, slots, i));
        size_t bit = ((uintptr_t)target - (uintptr_t)view->base) / WORD_BYTES;
        if (!target || walk->seen[bit / 8] >> (bit % 8) & 1 ||
            (walk->only_young && !is_young_kind(region_of(walk->heap, target)->kind)))
            continue;
        walk->seen[bit / 8] |= (uint8_t)(1U << (bit % 8));
        walk->queue[walk->count++].object = target;
    }
}

/* Enqueues what the queue's object at `index` keeps alive, and returns that object. */
static const struct object *scan(struct walk *walk, size_t index)
{
    const struct heap_view *view = &walk->heap->view;
    __builtin_prefetch(walk->queue[min_size(index + 16, walk->count - 1)].object);
    const struct object *object = walk->queue[index].object;
    size_t weak = class_of(view, object)->is_weak;
    enqueue_targets(walk, slot_of_object(view, object, weak), object_slots(view, object) - weak);
    walk->queue[index].count_after = walk->count;
    return object;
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
    AUTO_RELEASE(walk_release) struct walk walk = walk_start(heap, false);
    enqueue_targets(&walk, heap->roots.slots, heap->roots.count);
    size_t roots = walk.count;
    for (size_t i = 0; i < walk.count; i++)
        scan(&walk, i);

    struct graph_profile *profile = allocate_lasting(sizeof *profile);
    profile->objects = walk.count;
    profile->depth = count_ticks(&walk, roots, SIZE_MAX);
    for (unsigned workers = 1; workers <= MOST_IDEAL_WORKERS; workers *= 2)
        APPEND(profile->ideal_speed_up,
               {workers, (double)walk.count / (double)count_ticks(&walk, roots, workers)});
    return profile;
}

/* To a young pause every old object is alive, and even its weak slot is strong. */
static void enqueue_from_old_region(struct walk *walk, const struct region *region)
{
    const struct heap_view *view = &walk->heap->view;
    for (const char *next = region->bottom; next < region_top(region);) {
        const struct object *object = (const void *)next;
        enqueue_targets(walk, slot_of_object(view, object, 0), object_slots(view, object));
        next += object_bytes(view, object);
    }
}

static void enqueue_roots_of_young_pause(struct walk *walk)
{
    const struct heap *heap = walk->heap;
    enqueue_targets(walk, heap->roots.slots, heap->roots.count);
    enqueue_targets(walk, heap->cleared_references.slots, heap->cleared_references.count);
    for (size_t i = 0; i < heap->code_blobs.count; i++) {
        const struct code_blob *blob = heap->code_blobs.items[i];
        enqueue_targets(walk, code_slot(heap->view.layout, blob, 0), blob->slot_count);
    }
    for (size_t i = 0; i < heap->region_count; i++) {
        const struct region *region = &heap->regions[i];
        if (region->kind == REGION_OLD || (char *)region->humongous == region->bottom)
            enqueue_from_old_region(walk, region);
    }
}

struct young_work measure_young_work(const struct heap *heap)
{
    AUTO_RELEASE(walk_release) struct walk walk = walk_start(heap, true);
    enqueue_roots_of_young_pause(&walk);

    /* A path to the last level passes through every level, at best through its smallest object. */
    struct young_work work = {0};
    while (work.objects < walk.count) {
        size_t smallest = SIZE_MAX;
        for (size_t level_end = walk.count; work.objects < level_end; work.objects++) {
            const struct object *object = scan(&walk, work.objects);
            work.bytes += object_bytes(&heap->view, object);
            smallest = min_size(smallest, class_bytes(class_of(&heap->view, object), 0));
        }
        work.chain_objects++;
        work.chain_bytes += smallest;
    }
    return work;
}
