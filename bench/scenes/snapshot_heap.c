#include "scenes/snapshot_heap.h"

#include "heap/regions.h"
#include "scenes/snapshot_placement.h"

/*
 * A snapshot leaves out the paths from the roots to its old objects. So that the verifier reaches
 * them, and what they keep alive, rooted old arrays of this length list them. No pause scans these.
 */
enum { HOLDERS_PER_ARRAY = 1000 };

static struct snapshot_placement place_scene(const struct snapshot_scene *scene,
                                             enum layout_kind layout, size_t region_bytes)
{
    return place_snapshot(&scene->snapshot->jvm, &scene->snapshot->pauses.items[scene->pause],
                          layout, region_bytes);
}

static bool has_referent(const struct snapshot_class *class)
{
    return class->is_weak && class->references > 0;
}

/* Finding the young objects that a pause copies. */
struct tracer {
    const struct snapshot_placement *placement;
    bool *is_reached;
    VECTOR_OF(uint32_t) stack;
};

static void reach(struct tracer *tracer, const uint32_t *references, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t target = references[i] - 1;
        if (references[i] == 0 || tracer->is_reached[target])
            continue;
        tracer->is_reached[target] = true;
        if (is_young_kind(placed_kind(tracer->placement, target)))
            APPEND(tracer->stack, target);
    }
}

/* Every slot of an old object is a root of the pause, even a referent. */
static void measure_live(const struct snapshot_pause *pause,
                         const struct snapshot_placement *placement, struct layout layout,
                         struct snapshot_sizes *sizes)
{
    AUTO_FREE bool *is_reached = allocate(pause->objects.count + 1, sizeof(bool));
    AUTO_FREE const uint32_t **slots = allocate(pause->objects.count + 1, sizeof(uint32_t *));
    struct tracer tracer = {.placement = placement, .is_reached = is_reached};
    reach(&tracer, pause->roots.items, pause->roots.count);
    for (size_t i = 0, first = 0; i < pause->objects.count; i++) {
        uint32_t count = snapshot_slots(&pause->objects.items[i]);
        if (count == 0)
            continue;
        slots[i] = &pause->references.items[first];
        first += count;
        if (!is_young_kind(placed_kind(placement, i)))
            reach(&tracer, slots[i], count);
    }
    while (tracer.stack.count > 0) {
        uint32_t index = tracer.stack.items[--tracer.stack.count];
        const struct snapshot_object *object = &pause->objects.items[index];
        sizes->live_objects++;
        sizes->live_bytes += snapshot_object_bytes(layout, pause, object);
        size_t weak = object->kind < SNAPSHOT_REFERENCE_ARRAY &&
                      has_referent(&pause->classes.items[object->kind]);
        if (slots[index])
            reach(&tracer, slots[index] + weak, object->length - weak);
    }
    free(tracer.stack.items);
}

static uint64_t count_holders(const struct snapshot_pause *pause,
                              const struct snapshot_placement *placement)
{
    uint64_t holders = 0;
    for (size_t i = 0; i < pause->objects.count; i++)
        holders +=
            snapshot_slots(&pause->objects.items[i]) > 0 && placed_kind(placement, i) == REGION_OLD;
    return holders;
}

struct snapshot_sizes measure_snapshot(const struct snapshot_scene *scene, enum layout_kind layout,
                                       size_t region_bytes)
{
    const struct snapshot_pause *pause = &scene->snapshot->pauses.items[scene->pause];
    struct layout sized = {.kind = layout};
    AUTO_PLACEMENT struct snapshot_placement placement = place_scene(scene, layout, region_bytes);
    struct snapshot_sizes tile = {0};
    measure_live(pause, &placement, sized, &tile);
    FOR_EACH (region, placement.regions) {
        if (is_young_kind(region->kind)) {
            tile.young_regions++;
            tile.young_bytes += region->used_bytes;
        } else {
            uint64_t regions = divide_up(region->used_bytes, region_bytes);
            tile.old_regions += regions;
            tile.humongous_regions += region->kind == REGION_HUMONGOUS ? regions : 0;
        }
    }
    uint64_t tiles = scene->tiles;
    uint64_t arrays = divide_up(tiles * count_holders(pause, &placement), HOLDERS_PER_ARRAY);
    uint64_t arrays_per_region =
        region_bytes / array_bytes(sized, HOLDERS_PER_ARRAY, slot_bytes(sized));
    return (struct snapshot_sizes){
        .young_regions = tiles * tile.young_regions,
        .old_regions = tiles * tile.old_regions + divide_up(arrays, arrays_per_region),
        .humongous_regions = tiles * tile.humongous_regions,
        .young_bytes = tiles * tile.young_bytes,
        .live_bytes = tiles * tile.live_bytes,
        .live_objects = tiles * tile.live_objects,
        /* A root set grows by doubling. */
        .table_bytes = pause->objects.count * sizeof(struct location) +
                       2 * (tiles * pause->roots.count + arrays) * slot_bytes(sized),
    };
}

static bool is_same_class(const struct heap *heap, size_t index, const struct snapshot_class *class)
{
    const struct object_class *defined = &heap->view.classes[index];
    return defined->fixed_slots == class->references && defined->is_weak == has_referent(class) &&
           defined->fixed_bytes ==
               instance_bytes(heap->view.layout, class->references, class->primitive_bytes);
}

/* Where the heap has these classes in a row, or 0. */
static uint32_t find_classes(const struct heap *heap, const struct snapshot_class *classes,
                             size_t count)
{
    uint32_t first = CLASS_WORD_FILLER + 1;
    for (; first + count <= heap->class_count; first++) {
        size_t same = 0;
        while (same < count && is_same_class(heap, first + same, &classes[same]))
            same++;
        if (same == count)
            return first;
    }
    return 0;
}

/* Returns the first one's index. A heap keeps its classes across resets, so they may be there. */
static uint32_t require_classes(struct heap *heap, const struct snapshot_class *classes,
                                size_t count)
{
    uint32_t first = find_classes(heap, classes, count);
    if (first != 0)
        return first;
    first = heap->class_count;
    for (const struct snapshot_class *class = classes; class < classes + count; class ++) {
        uint32_t index =
            heap_define_instance_class(heap, class->references, class->primitive_bytes);
        require_memory(index != 0);
        heap->view.classes[index].is_weak = has_referent(class);
    }
    return first;
}

/* Defines those of the whole series at once, so that no later pause meets a new class. */
static uint32_t require_pause_classes(struct heap *heap, const struct snapshot_scene *scene)
{
    const struct snapshot_pause *pause = &scene->snapshot->pauses.items[scene->pause];
    if (pause->classes.count == 0)
        return 0;
    if (!find_classes(heap, pause->classes.items, pause->classes.count))
        FOR_EACH (each, scene->snapshot->pauses)
            if (each->classes.count > 0)
                require_classes(heap, each->classes.items, each->classes.count);
    return require_classes(heap, pause->classes.items, pause->classes.count);
}

/* A placed region of the tile that is being built. */
struct built_region {
    char *bottom;
    char *top;             /* of what has been written */
    uint64_t object_bytes; /* from here on, without fillers */
    uint64_t objects;
    uint64_t slots;
};

struct slot_list {
    VECTOR_MEMBERS(struct slot *);
};

struct rebuilder {
    struct builder *builder;
    const struct snapshot_pause *pause;
    const struct snapshot_placement *placement;
    struct built_region *regions;
    uint32_t first_class;
    uint32_t fieldless_class;
    struct object *holder_array;
    size_t listed_holders;
    VECTOR_OF(struct region *) humongous; /* taken ahead, for all tiles */
    size_t used_humongous;
    struct slot_list eden_slots;  /* of old objects, with targets in eden */
    struct slot_list older_slots; /* the same, with survivors or humongous objects as targets */
};

static struct object *built_object(const struct rebuilder *rebuilder, size_t index)
{
    struct location location = rebuilder->placement->locations[index];
    return (void *)(rebuilder->regions[location.region].bottom + location.offset);
}

static struct region *take_region(struct heap *heap, const struct placed_region *placed)
{
    struct region *region = region_take(heap, placed->kind, heap->next_partition++);
    if (!region)
        return NULL;
    region_set_top(region, region->bottom + placed->used_bytes);
    if (placed->kind == REGION_EDEN) {
        heap->eden_count++;
        if (!heap->eden || placed->used_bytes < region_used_bytes(heap->eden))
            heap->eden = region;
    }
    return region;
}

/* For a heap on several nodes, whose free regions are in one run only while it is empty. */
static void take_humongous_regions(struct rebuilder *rebuilder)
{
    FOR_EACH (placed, rebuilder->placement->regions)
        if (placed->kind == REGION_HUMONGOUS)
            APPEND(rebuilder->humongous,
                   heap_take_humongous(rebuilder->builder->heap, placed->used_bytes));
}

static struct region *next_humongous(struct rebuilder *rebuilder,
                                     const struct placed_region *placed)
{
    if (rebuilder->used_humongous < rebuilder->humongous.count)
        return rebuilder->humongous.items[rebuilder->used_humongous++];
    return heap_take_humongous(rebuilder->builder->heap, placed->used_bytes);
}

static bool take_regions(struct rebuilder *rebuilder)
{
    struct built_region *built = rebuilder->regions;
    FOR_EACH (placed, rebuilder->placement->regions) {
        struct region *region = placed->kind == REGION_HUMONGOUS
                                    ? next_humongous(rebuilder, placed)
                                    : take_region(rebuilder->builder->heap, placed);
        if (!region)
            return false;
        *built++ = (struct built_region){.bottom = region->bottom, .top = region->bottom};
    }
    return true;
}

/* Only a filler's header is written. */
static void fill_up_to(struct heap *heap, struct built_region *region, const char *end)
{
    struct layout layout = heap->view.layout;
    size_t gap = (size_t)(end - region->top), least = min_object_bytes(layout);
    if (gap >= least) {
        heap_fill(heap, region->top, gap);
    } else if (gap > 0) { /* the address-only object before it grows */
        char *grown = region->top - least;
        *array_length_field(layout, object_init(layout, grown, CLASS_BYTE_ARRAY)) = (uint32_t)gap;
        memset(region->top, 0, gap);
        record_block(heap, grown, least + gap);
    }
}

/* Writes all but the slots. The rest of the body is a pattern that no other object has. */
static ALWAYS_INLINE size_t write_object(struct layout layout, struct rebuilder *rebuilder,
                                         const struct snapshot_object *object,
                                         const struct placed_region *region, char *memory)
{
    uint32_t length = object->length, class_index = rebuilder->first_class + object->kind;
    if (object->kind == SNAPSHOT_REFERENCE_ARRAY) {
        class_index = CLASS_REFERENCE_ARRAY;
    } else if (object->kind == SNAPSHOT_PRIMITIVE_ARRAY) {
        class_index = CLASS_BYTE_ARRAY;
    } else if (object->kind == SNAPSHOT_ADDRESS_ONLY) {
        bool is_humongous = region->kind == REGION_HUMONGOUS;
        class_index = is_humongous ? CLASS_BYTE_ARRAY : rebuilder->fieldless_class;
        length = is_humongous ? (uint32_t)(region->used_bytes - array_header_bytes(layout)) : 0;
    }
    const struct object_class *class = &rebuilder->builder->heap->view.classes[class_index];
    size_t bytes = class_bytes(class, length);
    uint32_t serial = rebuilder->builder->serial++;
    for (size_t offset = WORD_BYTES; offset < bytes; offset += WORD_BYTES) {
        uint32_t halves[2] = {serial + (uint32_t)offset, serial};
        memcpy(memory + offset, halves, sizeof halves);
    }
    struct object *built = object_init(layout, memory, class_index);
    if (is_young_kind(region->kind))
        object_set_mark(built, initial_mark(layout, class_index) +
                                   min_size(object->age, MAX_AGE) * MARK_AGE_ONE);
    if (class_is_array(class))
        *array_length_field(layout, built) = length;
    return bytes;
}

static void list_holder(struct rebuilder *rebuilder, struct object *holder)
{
    struct heap *heap = rebuilder->builder->heap;
    if (region_of(heap, holder)->humongous) { /* a reference from an array would need a card */
        add_root(&heap->roots, holder);
        return;
    }
    size_t index = rebuilder->listed_holders++ % HOLDERS_PER_ARRAY;
    if (index == 0) {
        rebuilder->holder_array = heap_allocate_old(heap, CLASS_REFERENCE_ARRAY, HOLDERS_PER_ARRAY);
        rebuilder->builder->is_full |= !rebuilder->holder_array;
        add_root(&heap->roots, rebuilder->holder_array);
    }
    if (rebuilder->holder_array)
        slot_store(heap->view.layout, slot_of_object(&heap->view, rebuilder->holder_array, index),
                   holder);
}

static void note_old_slots(struct rebuilder *rebuilder, struct object *holder)
{
    const struct heap *heap = rebuilder->builder->heap;
    size_t count = object_slots(&heap->view, holder);
    for (size_t i = 0; i < count; i++) {
        struct slot *slot = slot_of_object(&heap->view, holder, i);
        const struct object *target = slot_load(heap->view.layout, slot);
        enum region_kind kind = target ? region_of(heap, target)->kind : REGION_OLD;
        if (kind == REGION_EDEN)
            APPEND(rebuilder->eden_slots, slot);
        else if (kind != REGION_OLD)
            APPEND(rebuilder->older_slots, slot);
    }
    if (count > 0)
        list_holder(rebuilder, holder);
}

static ALWAYS_INLINE void write_objects(struct layout layout, struct rebuilder *rebuilder)
{
    struct heap *heap = rebuilder->builder->heap;
    const struct snapshot_pause *pause = rebuilder->pause;
    for (size_t i = 0, next_reference = 0; i < pause->objects.count; i++) {
        const struct snapshot_object *object = &pause->objects.items[i];
        struct location location = rebuilder->placement->locations[i];
        const struct placed_region *placed = &rebuilder->placement->regions.items[location.region];
        struct built_region *region = &rebuilder->regions[location.region];
        char *memory = region->bottom + location.offset;
        if (memory != region->top)
            fill_up_to(heap, region, memory);
        size_t bytes = write_object(layout, rebuilder, object, placed, memory);

        uint32_t count = snapshot_slots(object);
        size_t first = first_slot_offset(layout, object->kind == SNAPSHOT_REFERENCE_ARRAY);
        for (size_t slot = 0; slot < count; slot++) {
            uint32_t reference = pause->references.items[next_reference++];
            slot_store(layout, slot_at(layout, (void *)(memory + first), slot),
                       reference ? built_object(rebuilder, reference - 1) : NULL);
        }
        region->top = memory + bytes;
        region->object_bytes += bytes;
        region->objects++;
        region->slots += count;
        if (placed->kind == REGION_OLD)
            record_block(heap, memory, bytes);
        if (!is_young_kind(placed->kind))
            note_old_slots(rebuilder, (void *)memory);
    }
}

/* A snapshot does not count dead objects, so they are taken to be like their live neighbours. */
static void finish_region(struct heap *heap, struct built_region *built)
{
    struct region *region = region_of(heap, built->bottom);
    if (!region->humongous)
        fill_up_to(heap, built, region_top(region));
    double scale = region->humongous || built->objects == 0
                       ? 1
                       : (double)region_used_bytes(region) / (double)built->object_bytes;
    region->allocated_objects = (uint32_t)((double)built->objects * scale);
    region->allocated_slots = (uint32_t)((double)built->slots * scale);
}

static void build_tile(struct rebuilder *rebuilder)
{
    struct heap *heap = rebuilder->builder->heap;
    if (!take_regions(rebuilder)) {
        rebuilder->builder->is_full = true;
        return;
    }
    SPECIALISE(heap->view.layout, write_objects, rebuilder);
    for (size_t i = 0; i < rebuilder->placement->regions.count; i++)
        finish_region(heap, &rebuilder->regions[i]);
    FOR_EACH_VALUE (root, rebuilder->pause->roots)
        add_root(&heap->roots, built_object(rebuilder, root - 1));
}

/* Stores each slot's value again, this time with the barriers. */
static void dirty_cards_of(struct heap *heap, const struct slot_list *slots)
{
    FOR_EACH_VALUE (slot, *slots)
        heap_store(heap, slot, slot_load(heap->view.layout, slot));
}

/*
 * The JVM's pause found its objects and its free regions in memory, not in the caches. Here
 * building has just written the former, and the last pause the latter.
 */
static void evict_heap(const struct heap *heap)
{
    for (unsigned i = 0; i < heap->partition_count; i++) {
        const struct partition *partition = &heap->partitions[i];
        memory_evict(heap->view.base + partition->first_region * heap->region_bytes,
                     (partition->committed_end - partition->first_region) * heap->region_bytes);
    }
}

void build_snapshot(struct builder *builder, const struct snapshot_scene *scene)
{
    struct heap *heap = builder->heap;
    AUTO_PLACEMENT struct snapshot_placement placement =
        place_scene(scene, heap->view.layout.kind, heap->region_bytes);
    AUTO_FREE struct built_region *regions = allocate(placement.regions.count + 1, sizeof *regions);
    struct rebuilder rebuilder = {
        .builder = builder,
        .pause = &scene->snapshot->pauses.items[scene->pause],
        .placement = &placement,
        .regions = regions,
    };
    rebuilder.fieldless_class = require_classes(heap, &(struct snapshot_class){0}, 1);
    rebuilder.first_class = require_pause_classes(heap, scene);
    for (uint32_t tile = 0; heap->partition_count > 1 && tile < scene->tiles; tile++)
        take_humongous_regions(&rebuilder);
    for (uint32_t tile = 0; tile < scene->tiles && !builder->is_full; tile++)
        build_tile(&rebuilder);

    /*
     * A snapshot has no cards. Those of references into eden were dirtied since the last pause, and
     * are left so. The others are taken to have been refined.
     */
    if (!builder->is_full) {
        dirty_cards_of(heap, &rebuilder.older_slots);
        heap_refine(heap, 0);
        dirty_cards_of(heap, &rebuilder.eden_slots);
    }
    free(rebuilder.humongous.items);
    free(rebuilder.older_slots.items);
    free(rebuilder.eden_slots.items);
    evict_heap(heap);
}
