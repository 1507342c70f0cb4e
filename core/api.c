/* The public API: a topology, a pool, a heap and a collector behind one handle. */
#include "evac/evac.h"

#include "heap/allocate.h"
#include "heap/cards.h"
#include "heap/roots.h"
#include "pause/collector.h"

#include <stdlib.h>

struct evac_heap {
    struct topology *topology;
    struct pool *pool;
    struct heap *heap;
    struct collector *collector;
};

/* As G1 chooses it: a power of two that gives about 2048 regions. */
static size_t region_bytes_for(size_t heap_bytes)
{
    size_t bytes = MIB;
    while (bytes < 32 * MIB && bytes * 2048 < heap_bytes)
        bytes *= 2;
    return bytes;
}

static bool assemble(struct evac_heap *self, const char *engine_name, size_t heap_bytes,
                     unsigned workers, struct evac_error *error)
{
    const struct engine_type *engine = engine_named(engine_name);
    if (!engine)
        return FAIL(error, "there is no engine named '%s'", engine_name);
    if (!(self->topology = topology_load(error)))
        return false;
    if (workers == 0)
        workers = (unsigned)min_size(self->topology->cpu_count, MAX_WORKERS);
    if (!(self->pool = pool_create(self->topology, PLACEMENT_COMPACT, workers, error)))
        return false;
    struct heap_config config = {
        .bytes = heap_bytes, .region_bytes = region_bytes_for(heap_bytes), .huge_pages = true};
    if (!(self->heap = heap_create(&config, self->pool, error)))
        return false;
    self->collector =
        collector_create(self->heap, self->pool, engine, &(struct engine_options){0}, error);
    return self->collector != NULL;
}

struct evac_heap *evac_create(const char *engine, size_t heap_bytes, unsigned workers,
                              struct evac_error *error)
{
    struct evac_heap *self = calloc(1, sizeof *self);
    if (self ? assemble(self, engine, heap_bytes, workers, error) : FAIL(error, "out of memory"))
        return self;
    evac_destroy(self);
    return NULL;
}

void evac_destroy(struct evac_heap *heap)
{
    if (!heap)
        return;
    collector_destroy(heap->collector);
    heap_destroy(heap->heap);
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

int evac_define_class(struct evac_heap *heap, uint32_t references, uint32_t payload_bytes)
{
    uint32_t index = heap_define_class(heap->heap, references, payload_bytes);
    return index > 0 ? (int)index : -1;
}

struct evac_object *evac_new(struct evac_heap *heap, int class_index)
{
    if (class_index < BUILTIN_CLASS_COUNT || (uint32_t)class_index >= heap->heap->class_count)
        return NULL;
    return outside(heap_allocate(heap->heap, (uint32_t)class_index, 0));
}

struct evac_object *evac_new_reference_array(struct evac_heap *heap, uint32_t length)
{
    return outside(heap_allocate(heap->heap, CLASS_REFERENCE_ARRAY, length));
}

struct evac_object *evac_new_byte_array(struct evac_heap *heap, uint32_t length)
{
    return outside(heap_allocate(heap->heap, CLASS_BYTE_ARRAY, length));
}

struct evac_object *evac_load(struct evac_object *holder, uint32_t index)
{
    return outside(slot_load(&inside(holder)->slots[index]));
}

void evac_store(struct evac_heap *heap, struct evac_object *holder, uint32_t index,
                struct evac_object *target)
{
    heap_store(heap->heap, &inside(holder)->slots[index], inside(target));
}

void *evac_payload(const struct evac_heap *heap, struct evac_object *object)
{
    return object_payload(&heap->heap->view, inside(object));
}

long evac_add_root(struct evac_heap *heap, struct evac_object *target)
{
    struct root_set *roots = &heap->heap->roots;
    return root_set_add(roots, inside(target)) ? (long)roots->count - 1 : -1;
}

struct evac_object *evac_root(const struct evac_heap *heap, long root)
{
    return outside(slot_load(&heap->heap->roots.slots[root]));
}

void evac_set_root(struct evac_heap *heap, long root, struct evac_object *target)
{
    slot_store(&heap->heap->roots.slots[root], inside(target));
}

bool evac_pause(struct evac_heap *heap, struct evac_error *error)
{
    struct plan plan = young_plan();
    return collector_pause(heap->collector, &plan, error);
}

bool evac_metric(const struct evac_heap *heap, const char *name, uint64_t *value)
{
    enum metric_id metric = metric_id_named(name);
    if (metric == METRIC_COUNT || !record_has(&heap->collector->record, metric))
        return false;
    *value = heap->collector->record.values[metric];
    return true;
}
