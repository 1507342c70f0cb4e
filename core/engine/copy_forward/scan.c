/* Copy-forward's copy loop: copying one object, and the four orders in which copies are scanned. */
#include "engine/copy_forward/parts.h"

#include "engine/references.h"
#include "engine/self_forwarding.h"
#include "platform/clock.h"

#include <string.h>

enum {
    HOT_DEPTH = 3,
    DEPTH_STACK_FRAMES = 128,
};

static NOINLINE struct cache *reserve_or_abort(struct worker *worker, size_t *group, size_t bytes)
{
    struct cache *cache = NULL;
    if (!take_injected_failure(worker->state) && !(cache = reserve_cache(worker, *group, bytes)) &&
        *group < OLD_GROUP)
        cache = reserve_cache(worker, *group = OLD_GROUP + partition_of(*group), bytes);
    /* Relaxed, with other workers' exchanges and decide_next_step(): it picks the first worker to
     * fail, and is read only after the next barrier. */
    if (!cache && !atomic_exchange_explicit(&worker->engine->aborted, true, memory_order_relaxed))
        worker->statistics.values[STAT_ABORTED] = 1;
    return cache;
}

/*
 * Copies one object: find room, race to forward, and only then take the room, so that a loser has
 * nothing to undo. Returns the copy if this worker made it. Afterwards `*mark` is the forwarding
 * pointer, or is unchanged if there was no room.
 */
static ALWAYS_INLINE struct object *copy_object(struct layout layout, struct worker *worker,
                                                struct object *object, uint64_t *mark,
                                                struct region_summary source, unsigned partition)
{
    struct thread_state *state = worker->state;
    const struct object_class *class =
        &state->view.classes[class_index_with(layout, object, *mark)];
    uint32_t length = object_length(layout, class, object);
    size_t bytes = class_bytes(class, length);
    size_t group = destination_space(state, source, *mark) == SPACE_OLD
                       ? OLD_GROUP + partition
                       : partition * (size_t)MAX_AGE + mark_age(*mark);
    struct cache *cache = worker->groups[group].open;
    if ((unlikely(!cache || !fits(layout, (size_t)(cache->limit - cache->top), bytes)) ||
         failure_is_due(state)) &&
        !(cache = reserve_or_abort(worker, &group, bytes)))
        return NULL;

    struct allocation copy = {(void *)cache->top, space_of(group)};
    uint64_t original = *mark;
    if (!try_forward(object, mark, forwarding_to(copy.object, copy.space)))
        return NULL;
    *mark = forwarding_to(copy.object, copy.space);
    /* Step `scan` over an object without slots, so that a cache of only those is never
     * published. */
    if (cache->scan == cache->top && class_slots(class, length) == 0)
        cache->scan += bytes;
    cache->top += bytes;
    copy_body(copy.object, object, bytes);
    object_set_mark(copy.object, count_copy(state, copy, bytes, original, source.index));

    bool is_eden = source.young && mark_age(original) == 0;
    state->copied_objects++;
    tally(worker, by_origin(STAT_COPY_OBJECTS_EDEN, is_eden), 1);
    tally(worker, by_origin(STAT_COPY_BYTES_EDEN, is_eden), bytes);
    worker->groups[group].copied_bytes += bytes;
    worker->last_copied_into = cache;
    return copy.object;
}

/* For a copy, or an object that is marked in place: no worker forwards those. */
static ALWAYS_INLINE const struct object_class *
class_of_survivor(struct layout layout, const struct worker *worker, const struct object *survivor)
{
    return &worker->state->view.classes[object_class_index(layout, survivor)];
}

static ALWAYS_INLINE bool stays(const struct worker *worker, const struct object *object,
                                uint64_t mark, struct region_summary region)
{
    return unlikely(worker->may_mark_in_place) &&
           (worker->engine->is_marking || is_chosen_to_stay(worker->engine, region) ||
            is_pinned(worker->state, object, class_with_mark(worker->state, object, mark)));
}

/* The object that holds the slots being scanned. Its children are copied to its NUMA node. */
struct referrer {
    unsigned
        /* MAX_PARTITIONS for a root or the old partition: children keep their own node */
        partition;
    bool needs_cards;
};

static ALWAYS_INLINE struct referrer referrer_at(const struct worker *worker, const void *address)
{
    const struct thread_state *state = worker->state;
    if (!view_contains(&state->view, address))
        return (struct referrer){MAX_PARTITIONS, false};
    const struct region_summary *region = view_summary(&state->view, address);
    return (struct referrer){region->partition < worker->engine->list_count - 1 ? region->partition
                                                                                : MAX_PARTITIONS,
                             !region->young};
}

/* Evacuates or marks a slot's target, and updates the slot. Returns the copy if it made one. */
static ALWAYS_INLINE struct object *forward_slot(struct layout layout, struct worker *worker,
                                                 struct slot *slot, struct referrer referrer)
{
    struct object *target = slot_load(layout, slot), *copy = NULL;
    if (!target)
        return NULL;
    struct region_summary source = *view_summary(&worker->state->view, target);
    if (source.role != ROLE_EVACUATED) {
        note_reference(worker->state, slot, target, source);
        return NULL;
    }
    uint64_t mark = object_mark(target);
    if (mark_is_forwarded(mark)) {
        mark = forwarding_in(target, mark);
    } else {
        if (stays(worker, target, mark, source)) {
            mark_in_place(worker, slot, target);
            return NULL;
        }
        copy = copy_object(layout, worker, target, &mark, source,
                           referrer.partition < MAX_PARTITIONS ? referrer.partition
                                                               : source.partition);
        if (unlikely(!mark_is_forwarded(mark))) {
            pointer_list_push(&worker->unresolved, slot);
            return NULL;
        }
    }
    redirect(layout, worker->state, slot, referrer.needs_cards, mark);
    return copy;
}

/*
 * OpenJ9's hot fields: copies an object's hot child right after it, to a depth of HOT_DEPTH. The
 * slot itself is updated later, when its object is scanned. With no JIT to name the hot field, we
 * take the first. It is read from the original, as the copy's cache may be published meanwhile.
 * The class is read from the copy before that, as forwarding has overwritten a compact header.
 */
static ALWAYS_INLINE void copy_hot_fields(struct layout layout, struct worker *worker,
                                          const struct object *original, const struct object *copy,
                                          unsigned partition)
{
    const struct heap_view *view = &worker->state->view;
    for (unsigned depth = 0; depth < HOT_DEPTH; depth++) {
        const struct object_class *class = class_of_survivor(layout, worker, copy);
        struct object *child = class->fixed_slots > 0 && !class->is_weak
                                   ? slot_load(layout, object_slot(layout, class, original, 0))
                                   : NULL;
        if (!child)
            return;
        struct region_summary source = *view_summary(view, child);
        if (source.role != ROLE_EVACUATED)
            return;
        uint64_t mark = object_mark(child);
        if (mark_is_forwarded(mark) || stays(worker, child, mark, source) ||
            !(copy = copy_object(layout, worker, child, &mark, source,
                                 partition < MAX_PARTITIONS ? partition : source.partition)))
            return;
        original = child;
    }
}

static ALWAYS_INLINE struct object *scan_slot(struct layout layout, struct worker *worker,
                                              struct slot *slot, struct referrer referrer,
                                              enum scan_order order)
{
    const struct object *original = slot_load(layout, slot);
    struct object *copy = forward_slot(layout, worker, slot, referrer);
    if (copy && order == ORDER_HOT_FIELDS) {
        if (unlikely(referrer.partition == MAX_PARTITIONS)) /* the copy kept its own node */
            referrer = referrer_at(worker, copy);
        copy_hot_fields(layout, worker, original, copy, referrer.partition);
    }
    return copy;
}

static ALWAYS_INLINE void scan_elements(struct layout layout, struct worker *worker,
                                        struct object *array, uint32_t first, uint32_t end)
{
    struct referrer referrer = referrer_at(worker, array);
    struct slot *slots = object_slot(layout, class_of_survivor(layout, worker, array), array, 0);
    for (uint32_t i = first; i < end; i++)
        scan_slot(layout, worker, slot_at(layout, slots, i), referrer, worker->engine->order);
}

/* Scans the last piece of an array's first `left` slots, after publishing the rest as a cache. */
static NOINLINE void scan_array_piece(struct worker *worker, struct object *array, uint32_t left,
                                      uint8_t list)
{
    struct cache *rest = left > ARRAY_PIECE ? acquire_cache(worker) : NULL;
    uint32_t first = rest ? left - ARRAY_PIECE : 0;
    if (rest) {
        *rest = (struct cache){
            .array = array, .slot = first, .list = list, .is_carved = rest->is_carved};
        tally(worker, STAT_COPIED_ARRAYS_SPLIT, 1);
        publish_cache(worker, rest);
    }
    SPECIALISE(worker->state->view.layout, scan_elements, worker, array, first, left);
}

static size_t unscanned_bytes(const struct cache *cache)
{
    return (size_t)(cache->top - cache->scan);
}

static void publish_deferred(struct worker *worker)
{
    if (!worker->deferred)
        return;
    tally(worker, STAT_RELEASE_SCAN_LIST_COUNT, 1);
    publish_cache(worker, worker->deferred);
    worker->deferred = NULL;
}

/*
 * Hierarchical order (Siegwart and Hirzel): true if the scan should switch to the cache being
 * copied into, which keeps a subtree in one block. That also keeps work private, so it is not done
 * while over a fifth of the workers wait.
 */
static bool should_alias(struct worker *worker, const struct cache *scanning)
{
    const struct cache *filling = worker->last_copied_into;
    if (filling == scanning || unscanned_bytes(filling) == 0)
        return false;
    if (5 * monitor_waiting(&worker->engine->monitor) <= worker->engine->pool->size)
        return !scanning->is_open || unscanned_bytes(filling) < unscanned_bytes(scanning);
    publish_deferred(worker);
    return false;
}

static void defer(struct worker *worker, struct cache *paused)
{
    if (paused->is_open)
        return; /* own_unscanned_cache() will find it */
    publish_deferred(worker);
    worker->deferred = paused;
}

/* A Cheney scan of one cache. False if it was interrupted to switch to another cache. */
static ALWAYS_INLINE bool scan_copies(struct layout layout, struct worker *worker,
                                      struct cache *cache, enum scan_order order)
{
    struct thread_state *state = worker->state;
    struct referrer referrer = referrer_at(worker, cache->scan);
    while (cache->scan < cache->top) {
        struct object *object = (void *)cache->scan;
        const struct object_class *class = class_of_survivor(layout, worker, object);
        uint32_t length = object_length(layout, class, object);
        struct slot *slots = object_slot(layout, class, object, 0);
        size_t count = class_slots(class, length),
               next = order == ORDER_HIERARCHICAL ? cache->slot : 0;
        if (next == 0) {
            state->scanned_slots += count;
            next = unlikely(class->is_weak) ? discover_weak_reference(state, object) : 0;
        }
        if (unlikely(count > ARRAY_PIECE))
            scan_array_piece(worker, object, (uint32_t)count, cache->list);
        else
            while (next < count) {
                if (scan_slot(layout, worker, slot_at(layout, slots, next++), referrer, order) &&
                    order == ORDER_HIERARCHICAL && should_alias(worker, cache)) {
                    cache->slot = (uint32_t)next;
                    return false;
                }
            }
        cache->slot = 0;
        cache->scan += class_bytes(class, length);
        ASSERT(cache->scan <= cache->top);
    }
    return true;
}

void scan_cache(struct worker *worker, struct cache *cache)
{
    struct layout layout = worker->state->view.layout;
    worker->scanning = cache;
    if (cache->array) {
        scan_array_piece(worker, cache->array, cache->slot, cache->list);
    } else if (worker->engine->order == ORDER_HOT_FIELDS) {
        SPECIALISE(layout, scan_copies, worker, cache, ORDER_HOT_FIELDS);
    } else if (worker->engine->order == ORDER_BREADTH_FIRST) {
        SPECIALISE(layout, scan_copies, worker, cache, ORDER_BREADTH_FIRST);
    } else {
        while (!SPECIALISE(layout, scan_copies, worker, cache, ORDER_HIERARCHICAL)) {
            defer(worker, cache);
            worker->scanning = cache = worker->last_copied_into;
        }
    }
    worker->scanning = NULL;
    if (!cache->is_open) {
        tally(worker, STAT_RELEASE_FREE_LIST_COUNT, 1);
        free_cache(worker, cache);
    }
}

/* Starts scanning an entry: counts its object, and publishes all but one piece of a long array. */
static ALWAYS_INLINE struct entry begin_entry(struct layout layout, struct worker *worker,
                                              struct entry entry)
{
    struct thread_state *state = worker->state;
    const struct region_summary *region = view_summary(&state->view, entry.object);
    bool is_in_place = region->role == ROLE_EVACUATED;
    if (entry.next == 0) {
        state->scanned_slots += entry.end;
        if (unlikely(class_of_survivor(layout, worker, entry.object)->is_weak))
            entry.next = (uint32_t)discover_weak_reference(state, entry.object);
        if (is_in_place) {
            bool is_eden = region_of(state->heap, entry.object)->kind == REGION_EDEN;
            tally(worker, by_origin(STAT_SCAN_OBJECTS_EDEN, is_eden), 1);
            tally(worker, by_origin(STAT_SCAN_BYTES_EDEN, is_eden),
                  object_bytes(&state->view, entry.object));
        }
    }
    if (entry.end - entry.next > ARRAY_PIECE &&
        publish_entry(worker, (struct entry){entry.object, entry.next + ARRAY_PIECE, entry.end})) {
        tally(worker, is_in_place ? STAT_MARKED_ARRAYS_SPLIT : STAT_COPIED_ARRAYS_SPLIT, 1);
        entry.end = entry.next + ARRAY_PIECE;
    }
    return entry;
}

/*
 * Scans an object that is in no cache: one marked in place or, in depth-first order, any copy.
 *
 * Depth-first order descends into each new copy at once, and keeps the parent on a bounded stack.
 * If the stack is full, the child goes to a work packet. If a worker is waiting, the oldest frame
 * does.
 */
static ALWAYS_INLINE void scan_from_entry(struct layout layout, struct worker *worker,
                                          struct entry entry)
{
    struct entry stack[DEPTH_STACK_FRAMES];
    size_t bottom = 0, top = 0;
    enum scan_order order = worker->engine->order;
    entry = begin_entry(layout, worker, entry);
    for (;;) {
        if (entry.next == entry.end) {
            if (top == bottom)
                return;
            entry = stack[--top % DEPTH_STACK_FRAMES];
            tally(worker, STAT_OBJECTS_SCANNED_FROM_DEPTH_STACK, 1);
        }
        struct slot *slot = object_slot(layout, class_of_survivor(layout, worker, entry.object),
                                        entry.object, entry.next++);
        struct object *copy =
            scan_slot(layout, worker, slot, referrer_at(worker, entry.object), order);
        struct entry child =
            copy && order == ORDER_DEPTH_FIRST ? whole_object(worker, copy) : (struct entry){0};
        if (child.end == 0)
            continue;
        if (top - bottom == DEPTH_STACK_FRAMES) {
            push_object(worker, copy);
            continue;
        }
        if (entry.next < entry.end)
            stack[top++ % DEPTH_STACK_FRAMES] = entry;
        entry = begin_entry(layout, worker, child);
        tally(worker, STAT_OBJECTS_SCANNED_FROM_NEXT_IN_CHAIN, 1);
        if (top - bottom > 4 && wants_packets(worker->engine) &&
            publish_entry(worker, stack[bottom % DEPTH_STACK_FRAMES]))
            bottom++;
    }
}

void scan_entry(struct worker *worker, struct entry entry)
{
    SPECIALISE(worker->state->view.layout, scan_from_entry, worker, entry);
}

/* Evacuates a root's target. As in OpenJ9, only depth-first order scans copies at this point. */
void visit_root(struct worker *worker, struct slot *slot)
{
    enum scan_order order = worker->engine->order;
    struct object *copy = SPECIALISE(worker->state->view.layout, scan_slot, worker, slot,
                                     referrer_at(worker, slot), order);
    if (!copy || order != ORDER_DEPTH_FIRST)
        return;
    if (view_contains(&worker->state->view, slot)) {
        push_object(worker, copy);
        return;
    }
    uint64_t start = now_ns();
    tally(worker, STAT_OBJECTS_SCANNED_FROM_ROOT, 1);
    scan_entry(worker, whole_object(worker, copy));
    worker->state->trim_ns += now_ns() - start;
}
