#include "scenes/snapshot_placement.h"

#include "heap/allocate.h"

/* Bump allocation in the regions of one kind. */
struct allocator {
    enum region_kind kind;
    bool has_region;
    bool follows_address_only;
    uint32_t region;
    double dead_bytes; /* to be left before the next object */
};

struct placer {
    const struct snapshot_pause *pause;
    struct layout captured;
    struct layout layout;
    size_t region_bytes;
    bool is_as_captured;
    double dead_scale;
    struct allocator allocators[REGION_KINDS];
    struct snapshot_placement placement;
};

/* How much larger the objects are than in the captured layout. */
static double growth(const struct placer *placer)
{
    if (placer->layout.kind == placer->captured.kind)
        return 1;
    uint64_t before = 0, after = 0;
    const struct snapshot_object *object = placer->pause->objects.items;
    FOR_EACH (region, placer->pause->regions) {
        for (uint32_t i = 0; i < region->object_count; i++, object++) {
            if (!snapshot_region_is_young(region))
                continue;
            before += snapshot_object_bytes(placer->captured, placer->pause, object);
            after += snapshot_object_bytes(placer->layout, placer->pause, object);
        }
    }
    return before > 0 ? (double)after / (double)before : 1;
}

static uint32_t add_region(struct placer *placer, enum region_kind kind, uint64_t used_bytes)
{
    APPEND(placer->placement.regions, {kind, used_bytes});
    return (uint32_t)placer->placement.regions.count - 1;
}

static size_t room_left(const struct placer *placer, const struct allocator *allocator)
{
    if (!allocator->has_region)
        return 0;
    return placer->region_bytes - placer->placement.regions.items[allocator->region].used_bytes;
}

static struct location take(struct placer *placer, struct allocator *allocator, size_t bytes)
{
    if (!allocator->has_region || room_left(placer, allocator) < bytes) {
        allocator->region = add_region(placer, allocator->kind, 0);
        allocator->has_region = true;
    }
    uint64_t *used = &placer->placement.regions.items[allocator->region].used_bytes;
    struct location location = {allocator->region, (uint32_t)*used};
    *used += bytes;
    allocator->follows_address_only = false;
    return location;
}

/* What is too little for a filler is added to the next dead stretch. */
static void leave_dead_stretch(struct placer *placer, struct allocator *allocator)
{
    size_t filler = min_object_bytes(placer->layout);
    while (allocator->dead_bytes >= WORD_BYTES) {
        size_t dead = (size_t)allocator->dead_bytes / WORD_BYTES * WORD_BYTES;
        size_t room = room_left(placer, allocator);
        size_t least = allocator->follows_address_only && room > 0 ? WORD_BYTES : filler;
        if (dead < least)
            return;
        size_t bytes = min_size(dead, room >= least ? room : placer->region_bytes);
        take(placer, allocator, bytes);
        allocator->dead_bytes -= (double)bytes;
    }
}

static struct location place_object(struct placer *placer, struct allocator *allocator,
                                    const struct snapshot_object *object, size_t bytes)
{
    leave_dead_stretch(placer, allocator);
    if (is_humongous_in(placer->region_bytes, bytes))
        return (struct location){add_region(placer, REGION_HUMONGOUS, bytes), 0};
    struct location location = take(placer, allocator, bytes);
    allocator->follows_address_only =
        object->kind == SNAPSHOT_ADDRESS_ONLY && allocator->kind == REGION_OLD;
    return location;
}

/* The size for an address-only object that has these regions to itself, as an array of bytes. */
static size_t humongous_bytes(const struct snapshot_region *region)
{
    return min_size(region->used_bytes, UINT32_MAX) / WORD_BYTES * WORD_BYTES;
}

static void place_region(struct placer *placer, const struct snapshot_region *region, size_t first)
{
    /*
     * A humongous object that the snapshot leaves out becomes a stretch of old regions, because the
     * pause would reclaim an array that nothing refers to.
     */
    enum region_kind kind = region->kind == SNAPSHOT_EDEN       ? REGION_EDEN
                            : region->kind == SNAPSHOT_SURVIVOR ? REGION_SURVIVOR
                                                                : REGION_OLD;
    struct allocator *allocator = &placer->allocators[kind];
    if (placer->is_as_captured)
        *allocator = (struct allocator){0};
    allocator->kind = kind;

    uint64_t end = 0; /* of the last object, as captured */
    for (size_t i = first; i < first + region->object_count; i++) {
        const struct snapshot_object *object = &placer->pause->objects.items[i];
        size_t bytes = snapshot_object_bytes(placer->layout, placer->pause, object);
        if (object->offset > end)
            allocator->dead_bytes += (double)(object->offset - end) * placer->dead_scale;
        end = object->offset + snapshot_object_bytes(placer->captured, placer->pause, object);
        if (region->kind == SNAPSHOT_HUMONGOUS) {
            end = region->used_bytes;
            if (object->kind == SNAPSHOT_ADDRESS_ONLY &&
                is_humongous_in(placer->region_bytes, humongous_bytes(region)))
                bytes = humongous_bytes(region);
        }
        placer->placement.locations[i] = place_object(placer, allocator, object, bytes);
    }
    if (region->used_bytes > end)
        allocator->dead_bytes += (double)(region->used_bytes - end) * placer->dead_scale;
    leave_dead_stretch(placer, allocator);
}

struct snapshot_placement place_snapshot(const struct snapshot_jvm *jvm,
                                         const struct snapshot_pause *pause,
                                         enum layout_kind layout, size_t region_bytes)
{
    struct placer placer = {
        .pause = pause,
        .captured = {.kind = jvm->layout},
        .layout = {.kind = layout},
        .region_bytes = region_bytes,
        .is_as_captured = layout == jvm->layout && region_bytes == jvm->region_bytes,
        .placement.locations = allocate(pause->objects.count + 1, sizeof(struct location)),
    };
    placer.dead_scale = growth(&placer);
    size_t first = 0;
    FOR_EACH (region, pause->regions) {
        place_region(&placer, region, first);
        first += region->object_count;
    }
    return placer.placement;
}

void snapshot_placement_release(struct snapshot_placement *placement)
{
    free(placement->regions.items);
    free(placement->locations);
}
