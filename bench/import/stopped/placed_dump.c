#include "import/stopped/placed_dump.h"

#include <errno.h>
#include <inttypes.h>

/* A mark ends in `age:4 x:1 lock:2` in every layout of JDK 17 to 25. Only the use of x changed. */
enum { LOCK_MASK = 3, UNLOCKED = 1, AGE_SHIFT = 3, AGE_MASK = 15 };

uint64_t dumped_bytes(const struct placed_dump *heap, size_t index)
{
    const struct dump_object *object = &heap->dump.objects.items[index];
    if (object->kind < DUMP_CLASS_OBJECT)
        return instance_bytes(heap->layout, object->length,
                              heap->dump.classes.items[object->kind].primitive_bytes);
    if (object->kind == DUMP_CLASS_OBJECT)
        return instance_bytes(heap->layout, object->length, 0);
    return array_bytes(heap->layout, object->length,
                       object->kind == DUMP_PRIMITIVE_ARRAY ? 1 : slot_bytes(heap->layout));
}

uint64_t room_for(const struct placed_dump *heap, const struct snapshot_region *region,
                  size_t index)
{
    const struct dump_object *object = &heap->dump.objects.items[index];
    uint64_t end = region_bottom(heap, region) + region->used_bytes;
    if (index + 1 < heap->dump.objects.count && object[1].address < end)
        end = object[1].address;
    return end - object->address;
}

static bool read_dump_file(const char *path, struct heap_dump *dump, struct evac_error *error)
{
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    bool is_read = read_heap_dump_as_laid_out(&input, dump, error);
    struct evac_error later;
    if (!input_close(&input, is_read ? error : &later) || !is_read)
        return false;
    return dump->objects.count < UINT32_MAX || FAIL(error, "the heap has too many objects");
}

/* Whatever saves the heap allocates, so eden may have grown since the table was printed. */
static bool find_regions(struct placed_dump *heap, struct evac_error *error)
{
    const struct heap_dump *dump = &heap->dump;
    size_t next = 0;
    FOR_EACH (region, heap->table.regions) {
        uint64_t bottom = region_bottom(heap, region), top = 0;
        uint64_t limit = region->kind == SNAPSHOT_EDEN ? heap->region_bytes : region->used_bytes;
        for (; next < dump->objects.count && dump->objects.items[next].address - bottom < limit;
             next++) {
            uint64_t offset = dump->objects.items[next].address - bottom;
            if (offset < top || offset % WORD_BYTES != 0 ||
                offset + dumped_bytes(heap, next) > limit ||
                (region->kind == SNAPSHOT_HUMONGOUS && offset > 0 && region->object_count == 0))
                return FAIL(error,
                            "the object at %#" PRIx64 " does not fit its place in the JVM's layout",
                            bottom + offset);
            top = offset + dumped_bytes(heap, next);
            heap->whereabouts[next].region_kind = (uint8_t)region->kind;
            region->object_count++;
        }
        region->used_bytes = max_size(region->used_bytes, top);
    }
    return next == dump->objects.count ||
           FAIL(error, "the object at %#" PRIx64 " is in none of G1's regions",
                dump->objects.items[next].address);
}

/* A locked object's mark may be elsewhere. It has survived at least once. */
static uint8_t age_in(uint64_t mark)
{
    return (mark & LOCK_MASK) == UNLOCKED ? (uint8_t)(mark >> AGE_SHIFT & AGE_MASK) : 1;
}

static bool read_ages(const char *path, struct placed_dump *heap, struct evac_error *error)
{
    FILE *file = open_file(path, "rb");
    if (!file)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    AUTO_FREE uint64_t *words = allocate(heap->region_bytes, 1);
    bool is_whole = true;
    size_t end = 0;
    FOR_EACH (region, heap->table.regions) {
        end += region->object_count;
        if (region->kind != SNAPSHOT_SURVIVOR)
            continue;
        is_whole &= fread(words, 1, region->used_bytes, file) == region->used_bytes;
        for (size_t i = end - region->object_count; i < end; i++)
            heap->whereabouts[i].age =
                age_in(words[(heap->dump.objects.items[i].address - region_bottom(heap, region)) /
                             WORD_BYTES]);
    }
    is_whole &= fgetc(file) == EOF;
    fclose(file);
    return is_whole || FAIL(error, "%s is not as long as the survivor regions", path);
}

/*
 * HotSpot injects fields into some classes and pads others, and dumps neither. A young region has
 * no holes, so the least room that an instance has there is the class's size. An old region may
 * have: the dump skips what marking found dead.
 */
static void add_hidden_fields(struct placed_dump *heap)
{
    struct spare {
        uint64_t least_bytes;
        bool is_seen, is_seen_young;
    };
    struct heap_dump *dump = &heap->dump;
    AUTO_FREE struct spare *spares = allocate(dump->classes.count + 1, sizeof *spares);
    size_t next = 0;
    FOR_EACH (region, heap->table.regions) {
        for (size_t end = next + region->object_count; next < end; next++) {
            if (dump->objects.items[next].kind >= DUMP_CLASS_OBJECT)
                continue;
            struct spare *spare = &spares[dump->objects.items[next].kind];
            uint64_t bytes = room_for(heap, region, next) - dumped_bytes(heap, next);
            spare->least_bytes = spare->is_seen ? min_size(spare->least_bytes, bytes) : bytes;
            spare->is_seen = true;
            spare->is_seen_young |= snapshot_region_is_young(region);
        }
    }
    for (size_t i = 0; i < dump->classes.count; i++)
        if (spares[i].is_seen_young)
            dump->classes.items[i].primitive_bytes += (uint32_t)spares[i].least_bytes;
}

bool place_dump(const struct stopped_heap *files, struct placed_dump *heap,
                struct evac_error *error)
{
    if (!read_dump_file(files->dump, &heap->dump, error))
        return false;
    heap->whereabouts = allocate(heap->dump.objects.count, sizeof *heap->whereabouts);
    if (!find_regions(heap, error) || !read_ages(files->survivors, heap, error))
        return false;
    add_hidden_fields(heap);
    return true;
}

void placed_dump_release(struct placed_dump *heap)
{
    heap_dump_release(&heap->dump);
    free(heap->table.regions.items);
    free(heap->whereabouts);
}
