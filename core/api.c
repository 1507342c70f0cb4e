/* The public API: a topology, a pool, a heap and a collector behind one handle. */
#include "evac/evac.h"

#include "cycle/compaction.h"
#include "heap/allocate.h"
#include "heap/cards.h"
#include "heap/regions.h"
#include "heap/roots.h"
#include "pause/collector.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <unistd.h>

enum { RESERVE_PERCENT = 10 }; /* of the heap, kept free if it can be: G1ReservePercent */

struct evac_heap {
    struct topology *topology;
    struct pool *pool;
    struct heap *heap;
    struct collector *collector;
    pid_t owner;    /* the process that has the workers */
    bool is_broken; /* a pause failed halfway */

    uint64_t full_collection_ns; /* of the last pause, or NOT_MEASURED */
    size_t free_after_pause;     /* these two count regions */
    size_t tenured_after_full;
    size_t largest_request_bytes; /* since the last pause, granted or not */
};

/* As G1 chooses it: a power of two that gives about 2048 regions. */
static size_t region_bytes_for(size_t heap_bytes)
{
    size_t bytes = MIB;
    while (bytes < 32 * MIB && bytes * 2048 < heap_bytes)
        bytes *= 2;
    return bytes;
}

_Static_assert((int)EVAC_LAYOUT_WIDE == LAYOUT_WIDE &&
                   (int)EVAC_LAYOUT_COMPRESSED == LAYOUT_COMPRESSED &&
                   (int)EVAC_LAYOUT_COMPACT == LAYOUT_COMPACT,
               "the public layouts are the heap's");

static bool assemble(struct evac_heap *self, const char *engine_name, enum evac_layout layout,
                     size_t heap_bytes, unsigned workers, struct evac_error *error)
{
    if (!engine_name)
        return FAIL(error, "the engine's name is NULL");
    const struct engine_type *engine = engine_named(engine_name);
    if (!engine)
        return FAIL(error, "there is no engine named '%s'", engine_name);
    if ((unsigned)layout >= LAYOUT_KINDS)
        return FAIL(error, "there is no layout number %d", (int)layout);
    struct heap_config config = {.bytes = heap_bytes,
                                 .region_bytes = region_bytes_for(heap_bytes),
                                 .layout = (enum layout_kind)layout,
                                 .huge_pages = true};
    if (!heap_check_config(&config, error))
        return false;
    size_t memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (heap_bytes > memory_bytes)
        return FAIL(error, "a heap of %zu MiB does not fit in this machine's %zu MiB",
                    heap_bytes / MIB, memory_bytes / MIB);
    if (!(self->topology = topology_load(error)))
        return false;
    if (workers == 0)
        workers = (unsigned)min_size(self->topology->cpu_count, MAX_WORKERS);
    if (!(self->pool = pool_create(self->topology, PLACEMENT_COMPACT, workers, error)))
        return false;
    self->owner = getpid();
    if (!(self->heap = heap_create(&config, self->pool, error)))
        return false;
    self->free_after_pause = self->heap->region_count;
    self->full_collection_ns = NOT_MEASURED;
    self->collector =
        collector_create(self->heap, self->pool, engine, &(struct engine_options){0}, error);
    return self->collector != NULL;
}

struct evac_heap *evac_create_with_layout(const char *engine, enum evac_layout layout,
                                          size_t heap_bytes, unsigned workers,
                                          struct evac_error *error)
{
    struct evac_error unwanted;
    error = error ? error : &unwanted;
    struct evac_heap *self = calloc(1, sizeof *self);
    if (self ? assemble(self, engine, layout, heap_bytes, workers, error)
             : FAIL(error, "out of memory"))
        return self;
    evac_destroy(self);
    return NULL;
}

struct evac_heap *evac_create(const char *engine, size_t heap_bytes, unsigned workers,
                              struct evac_error *error)
{
    return evac_create_with_layout(engine, EVAC_LAYOUT_WIDE, heap_bytes, workers, error);
}

void evac_destroy(struct evac_heap *heap)
{
    if (!heap)
        return;
    collector_destroy(heap->collector);
    heap_destroy(heap->heap);
    if (heap->owner == getpid()) /* a forked child has no workers to join */
        pool_destroy(heap->pool);
    topology_destroy(heap->topology);
    free(heap);
}

static struct object *inside(struct evac_object *object)
{
    return (struct object *)object;
}

static struct evac_object *outside(struct object *object)
{
    return (struct evac_object *)object;
}

static bool is_usable(const struct evac_heap *heap)
{
    return heap && !heap->is_broken;
}

static bool is_ordinary_class(const struct heap *heap, uint32_t class_index)
{
    return class_index > 0 && class_index < heap->class_count &&
           !is_filler_class(heap->view.layout, class_index);
}

/* Catches NULL, another heap's objects and most stale pointers. It does not walk the region. */
static bool is_object_of(const struct evac_heap *heap, struct evac_object *object)
{
    if (!is_usable(heap) || !view_contains(&heap->heap->view, object) ||
        (uintptr_t)object % WORD_BYTES != 0)
        return false;
    struct layout layout = heap->heap->view.layout;
    if ((char *)object + min_object_bytes(layout) > region_top(region_of(heap->heap, object)))
        return false;
    return is_ordinary_class(heap->heap, object_class_index(layout, inside(object)));
}

static bool is_target_of(const struct evac_heap *heap, struct evac_object *target)
{
    return target ? is_object_of(heap, target) : is_usable(heap);
}

static bool has_root(const struct evac_heap *heap, long root)
{
    return is_usable(heap) && root >= 0 && (size_t)root < heap->heap->roots.count;
}

/* NULL if `holder` is none of this heap's objects, or has no such slot. */
static struct slot *find_slot(const struct evac_heap *heap, struct evac_object *holder,
                              uint32_t index)
{
    if (!is_object_of(heap, holder) || index >= object_slots(&heap->heap->view, inside(holder)))
        return NULL;
    return slot_of_object(&heap->heap->view, inside(holder), index);
}

/* A payload that may hold an 8-byte value starts on a word. A wide instance's always does. */
static size_t payload_offset(struct layout layout, size_t references, size_t payload_bytes)
{
    size_t offset = first_slot_offset(layout, false) + references * slot_bytes(layout);
    return payload_bytes > sizeof(uint32_t) ? round_up(offset, WORD_BYTES) : offset;
}

int evac_define_class(struct evac_heap *heap, uint32_t references, uint32_t payload_bytes)
{
    if (!is_usable(heap))
        return -1;
    struct layout layout = heap->heap->view.layout;
    size_t primitive_bytes = payload_offset(layout, references, payload_bytes) + payload_bytes -
                             header_bytes(layout) - references * slot_bytes(layout);
    if (primitive_bytes > UINT32_MAX)
        return -1;
    uint32_t index = heap_define_instance_class(heap->heap, references, (uint32_t)primitive_bytes);
    return index > 0 ? (int)index : -1;
}

static struct evac_object *allocate(struct evac_heap *heap, uint32_t class_index, uint32_t length)
{
    if (!is_usable(heap))
        return NULL;
    size_t bytes = class_bytes(&heap->heap->view.classes[class_index], length);
    if (bytes > heap->heap->view.bytes)
        return NULL; /* no collection could help */
    heap->largest_request_bytes = max_size(heap->largest_request_bytes, bytes);
    return outside(heap_allocate(heap->heap, class_index, length));
}

struct evac_object *evac_new(struct evac_heap *heap, int class_index)
{
    if (!is_usable(heap) || class_index < BUILTIN_CLASS_COUNT ||
        !is_ordinary_class(heap->heap, (uint32_t)class_index))
        return NULL;
    const struct heap_view *view = &heap->heap->view;
    uint32_t length = view->layout.kind == LAYOUT_WIDE ? view->classes[class_index].fixed_slots : 0;
    return allocate(heap, (uint32_t)class_index, length); /* for evac_load() */
}

struct evac_object *evac_new_reference_array(struct evac_heap *heap, uint32_t length)
{
    return allocate(heap, CLASS_REFERENCE_ARRAY, length);
}

struct evac_object *evac_new_byte_array(struct evac_heap *heap, uint32_t length)
{
    return allocate(heap, CLASS_BYTE_ARRAY, length);
}

/*
 * evac_load() has no heap argument, and so neither a class table nor the base of 4-byte references.
 * It recognises a wide object by the zero class bits of its mark. A wide instance stores its number
 * of references where an array has its length.
 */
struct evac_object *evac_load(struct evac_object *holder, uint32_t index)
{
    const struct layout wide = {.kind = LAYOUT_WIDE};
    const struct object *object = inside(holder);
    if (!object || (object_mark(object) & MARK_CLASS_MASK) != 0 ||
        object_class_index(wide, object) == CLASS_BYTE_ARRAY ||
        index >= *array_length_field(wide, object))
        return NULL;
    const void *first = (const char *)object + array_header_bytes(wide);
    return outside(slot_load(wide, slot_at(wide, first, index)));
}

struct evac_object *evac_heap_load(const struct evac_heap *heap, struct evac_object *holder,
                                   uint32_t index)
{
    const struct slot *slot = find_slot(heap, holder, index);
    return slot ? outside(slot_load(heap->heap->view.layout, slot)) : NULL;
}

void evac_store(struct evac_heap *heap, struct evac_object *holder, uint32_t index,
                struct evac_object *target)
{
    struct slot *slot = find_slot(heap, holder, index);
    if (slot && is_target_of(heap, target))
        heap_store(heap->heap, slot, inside(target));
}

void *evac_payload(const struct evac_heap *heap, struct evac_object *object)
{
    if (!is_object_of(heap, object))
        return NULL;
    const struct heap_view *view = &heap->heap->view;
    const struct object_class *class = class_of(view, inside(object));
    char *start = (char *)object, *after_slots = object_payload(view, inside(object));
    if (class_is_array(class))
        return after_slots;
    size_t room = (size_t)(start + class->fixed_bytes - after_slots);
    return start + payload_offset(view->layout, class->fixed_slots, room);
}

long evac_add_root(struct evac_heap *heap, struct evac_object *target)
{
    if (!is_target_of(heap, target) || !root_set_add(&heap->heap->roots, inside(target)))
        return -1;
    return (long)heap->heap->roots.count - 1;
}

struct evac_object *evac_root(const struct evac_heap *heap, long root)
{
    return has_root(heap, root) ? outside(root_load(&heap->heap->roots, (size_t)root)) : NULL;
}

void evac_set_root(struct evac_heap *heap, long root, struct evac_object *target)
{
    if (has_root(heap, root) && is_target_of(heap, target))
        root_store(&heap->heap->roots, (size_t)root, inside(target));
}

static size_t tenured_regions(const struct heap *heap)
{
    return heap_count_regions(heap, REGION_OLD) + heap_count_regions(heap, REGION_HUMONGOUS);
}

/* Whether there are enough adjacent free regions for an object of this size. */
static bool has_room_for(const struct heap *heap, size_t bytes)
{
    size_t run_bytes = 0;
    for (size_t i = 0; i < heap->region_count && run_bytes < bytes; i++)
        run_bytes = heap->regions[i].kind == REGION_FREE ? run_bytes + heap->region_bytes : 0;
    return run_bytes >= bytes;
}

/* After an evacuation. The program is expected to allocate as it did before this pause. */
static bool needs_full_collection(const struct evac_heap *self, size_t allocated_regions)
{
    const struct heap *heap = self->heap;
    if (self->collector->record.evacuation_failed ||
        !has_room_for(heap, self->largest_request_bytes))
        return true;
    size_t free = heap_count_regions(heap, REGION_FREE), tenured = tenured_regions(heap);
    if (free < allocated_regions)
        return tenured > 0;
    /* The next pause also needs regions to copy into. Asking that the tenured space has grown
     * keeps a heap that is mostly live from being compacted in every pause. */
    size_t to_space =
        heap_count_regions(heap, REGION_SURVIVOR) + heap->region_count * RESERVE_PERCENT / 100;
    return free < allocated_regions + to_space && tenured > self->tenured_after_full;
}

static bool collect_fully(struct evac_heap *self, struct evac_error *error)
{
    uint64_t start = now_ns(), *values = self->collector->record.values;
    struct marking marking = {.heap = self->heap};
    /* Only an object of several regions is worth moving the others off their NUMA nodes. */
    bool needs_run = self->largest_request_bytes > self->heap->region_bytes;
    if (!(needs_run ? compact_heap_to_bottom(&marking) : compact_heap(&marking)))
        return FAIL(error, "out of memory for the full collection's stacks and tables");
    self->tenured_after_full = tenured_regions(self->heap);
    values[METRIC_HEAP_USED_AFTER_BYTES] = heap_used_bytes(self->heap);
    self->full_collection_ns = now_ns() - start;
    values[METRIC_PAUSE_NS] += self->full_collection_ns;
    return true;
}

static bool collect(struct evac_heap *self, struct evac_error *error)
{
    size_t allocated_regions = self->free_after_pause - heap_count_regions(self->heap, REGION_FREE);
    struct plan plan = young_plan();
    self->full_collection_ns = NOT_MEASURED;
    if (!collector_pause(self->collector, &plan, error) ||
        (needs_full_collection(self, allocated_regions) && !collect_fully(self, error)))
        return false;
    self->free_after_pause = heap_count_regions(self->heap, REGION_FREE);
    self->largest_request_bytes = 0;
    return true;
}

bool evac_pause(struct evac_heap *heap, struct evac_error *error)
{
    struct evac_error unwanted;
    error = error ? error : &unwanted;
    if (!heap)
        return FAIL(error, "the heap is NULL");
    if (heap->is_broken)
        return FAIL(error, "an earlier pause failed, so the heap can only be destroyed");
    if (heap->owner != getpid())
        return FAIL(error, "the heap was made before a fork, and its workers are in the parent");
    heap->is_broken = !collect(heap, error);
    return !heap->is_broken;
}

bool evac_metric(const struct evac_heap *heap, const char *name, uint64_t *value)
{
    if (!is_usable(heap) || !name || !value)
        return false;
    uint64_t found = NOT_MEASURED;
    if (strcmp(name, "full_collection_ns") == 0)
        found = heap->full_collection_ns;
    else if (metric_id_named(name) != METRIC_COUNT)
        found = heap->collector->record.values[metric_id_named(name)];
    if (found != NOT_MEASURED)
        *value = found;
    return found != NOT_MEASURED;
}
