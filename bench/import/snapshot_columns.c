/* Each put_x() is followed by the take_x() that undoes it. */
#include "import/snapshot_columns.h"

/* After a fault it yields zeros, so that a loop need not test for one. */
struct cursor {
    const uint8_t *next;
    const uint8_t *end;
    const char *fault;
};

static uint64_t stop(struct cursor *in, const char *fault)
{
    in->fault = in->fault ? in->fault : fault;
    in->next = in->end;
    return 0;
}

/* Unsigned LEB128: seven bits to a byte, the lowest first. */
static void put(struct bytes *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        APPEND(*out, (uint8_t)(value | 0x80));
    APPEND(*out, (uint8_t)value);
}

static ALWAYS_INLINE uint64_t take(struct cursor *in, uint64_t most)
{
    uint64_t value = 0;
    for (unsigned shift = 0; in->next < in->end; shift += 7) {
        uint64_t byte = *in->next++;
        value |= (byte & 0x7f) << shift;
        if (value > most || (shift == 63 && byte > 1))
            return stop(in, "a number is out of range");
        if (byte < 0x80)
            return value;
    }
    return stop(in, "its columns end early");
}

static ALWAYS_INLINE uint32_t take_32(struct cursor *in)
{
    return (uint32_t)take(in, UINT32_MAX);
}

/* The bytes that are left bound every count, and so the memory that a file can ask for. */
static size_t bounded(struct cursor *in, uint64_t count, size_t least_bytes_each)
{
    return count <= (size_t)(in->end - in->next) / least_bytes_each
               ? count
               : stop(in, "a count is larger than its column");
}

static size_t take_count(struct cursor *in, size_t least_bytes_each)
{
    return bounded(in, take_32(in), least_bytes_each);
}

#define ALLOCATE_ITEMS(vector, how_many)              \
    ((vector).count = (vector).capacity = (how_many), \
     (vector).items = allocate((vector).count, sizeof *(vector).items))

/* The bits of an IEEE 754 double. */
static void put_real(struct bytes *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put(out, bits);
}

static double take_real(struct cursor *in)
{
    uint64_t bits = take(in, UINT64_MAX);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 0, -1, 1, -2 ... become 0, 1, 2, 3 ... Differences wrap around at 32 bits. */
static uint32_t zigzag(uint32_t difference)
{
    return (difference << 1) ^ -(difference >> 31);
}

static uint32_t unzigzag(uint32_t code)
{
    return (code >> 1) ^ -(code & 1);
}

static void put_jvm_pause(struct bytes *out, const struct jvm_pause *jvm)
{
    put(out, jvm->workers);
    put(out, jvm->tenuring_threshold);
    put(out, jvm->max_survivor_regions);
    put_real(out, jvm->pause_ns);
    put_real(out, jvm->object_copy_ns);
    put_real(out, jvm->copied_bytes);
}

static void take_jvm_pause(struct cursor *in, struct jvm_pause *jvm)
{
    jvm->workers = take_32(in);
    jvm->tenuring_threshold = take_32(in);
    jvm->max_survivor_regions = take_32(in);
    jvm->pause_ns = take_real(in);
    jvm->object_copy_ns = take_real(in);
    jvm->copied_bytes = take_real(in);
}

static void put_classes(struct bytes *out, const struct snapshot_pause *pause)
{
    put(out, pause->classes.count);
    FOR_EACH (class, pause->classes) {
        put(out, class->references);
        put(out, class->primitive_bytes);
        put(out, class->is_weak);
    }
}

static void take_classes(struct cursor *in, struct snapshot_pause *pause)
{
    ALLOCATE_ITEMS(pause->classes, take_count(in, 3));
    FOR_EACH (class, pause->classes) {
        class->references = take_32(in);
        class->primitive_bytes = take_32(in);
        class->is_weak = take(in, 1);
    }
}

static void put_regions(struct bytes *out, const struct snapshot_pause *pause)
{
    put(out, pause->regions.count);
    FOR_EACH (region, pause->regions) {
        put(out, region->index);
        put(out, region->kind);
        put(out, region->used_bytes);
        put(out, region->object_count);
    }
}

/* Returns how many objects they hold. */
static uint64_t take_regions(struct cursor *in, struct snapshot_pause *pause)
{
    uint64_t objects = 0;
    ALLOCATE_ITEMS(pause->regions, take_count(in, 4));
    FOR_EACH (region, pause->regions) {
        region->index = take_32(in);
        region->kind = (enum snapshot_region_kind)take(in, SNAPSHOT_REGION_KINDS - 1);
        region->used_bytes = take(in, UINT64_MAX);
        region->object_count = take_32(in);
        objects += region->object_count;
    }
    return objects;
}

/* The kinds that are not classes come first in the file, to take one byte. */
enum { CLASSLESS_KINDS = 3 };

static uint32_t kind_code(uint32_t kind)
{
    return kind >= SNAPSHOT_REFERENCE_ARRAY ? kind - SNAPSHOT_REFERENCE_ARRAY
                                            : kind + CLASSLESS_KINDS;
}

static bool is_array(const struct snapshot_object *object)
{
    return object->kind == SNAPSHOT_REFERENCE_ARRAY || object->kind == SNAPSHOT_PRIMITIVE_ARRAY;
}

static void put_objects(struct bytes *out, const struct snapshot_pause *pause)
{
    FOR_EACH (object, pause->objects)
        put(out, kind_code(object->kind));
    FOR_EACH (object, pause->objects)
        if (is_array(object))
            put(out, object->length);
    FOR_EACH (object, pause->objects)
        put(out, object->age);
}

/* Returns how many references they hold. */
static uint64_t take_objects(struct cursor *in, struct snapshot_pause *pause, uint64_t count)
{
    ALLOCATE_ITEMS(pause->objects, bounded(in, count, 3));
    FOR_EACH (object, pause->objects) {
        uint32_t code = (uint32_t)take(in, pause->classes.count + CLASSLESS_KINDS - 1);
        if (code < CLASSLESS_KINDS) {
            object->kind = SNAPSHOT_REFERENCE_ARRAY + code;
        } else {
            object->kind = code - CLASSLESS_KINDS;
            object->length = pause->classes.items[object->kind].references;
        }
    }
    FOR_EACH (object, pause->objects)
        if (is_array(object))
            object->length = take_32(in);
    uint64_t references = 0;
    FOR_EACH (object, pause->objects) {
        object->age = (uint8_t)take(in, UINT8_MAX);
        references += snapshot_slots(object);
    }
    return references;
}

/* The words between each object and the end of the one before it, or its region's bottom. */
static void put_gaps(struct bytes *out, const struct snapshot_pause *pause, struct layout layout)
{
    size_t index = 0;
    FOR_EACH (region, pause->regions)
        for (uint64_t i = 0, end = 0; i < region->object_count; i++) {
            const struct snapshot_object *object = &pause->objects.items[index++];
            put(out, (object->offset - end) / WORD_BYTES);
            end = object->offset + snapshot_object_bytes(layout, pause, object);
        }
}

static void take_gaps(struct cursor *in, struct snapshot_pause *pause, struct layout layout)
{
    size_t index = 0;
    FOR_EACH (region, pause->regions)
        for (uint64_t i = 0, end = 0; i < region->object_count && !in->fault; i++) {
            struct snapshot_object *object = &pause->objects.items[index++];
            uint64_t offset = end + (uint64_t)take_32(in) * WORD_BYTES;
            if (offset > UINT32_MAX)
                stop(in, "an object lies beyond any region");
            object->offset = (uint32_t)offset;
            end = offset + snapshot_object_bytes(layout, pause, object);
        }
}

/*
 * A reference is mostly near its holder, or near the last one in the same field of that class. It
 * is stored as the smaller of the two differences, with a bit to say which.
 */
enum { RECENT_TARGETS = 1 << 16 };

static uint32_t *recent_target(uint32_t *recent, const struct snapshot_object *holder,
                               uint32_t slot)
{
    uint32_t field = holder->kind == SNAPSHOT_REFERENCE_ARRAY ? 0 : slot;
    return &recent[(kind_code(holder->kind) * 37 + field) % RECENT_TARGETS];
}

static void put_references(struct bytes *out, const struct snapshot_pause *pause)
{
    AUTO_FREE uint32_t *recent = allocate(RECENT_TARGETS, sizeof *recent);
    size_t index = 0;
    uint32_t holder = 0;
    FOR_EACH (object, pause->objects) {
        holder++;
        for (uint32_t slot = 0; slot < snapshot_slots(object); slot++) {
            uint32_t target = pause->references.items[index++];
            if (target == 0) {
                put(out, 0);
                continue;
            }
            uint32_t *last = recent_target(recent, object, slot);
            uint64_t from_holder = zigzag(target - holder), from_last = zigzag(target - *last);
            put(out, from_last < from_holder ? 2 * from_last + 2 : 2 * from_holder + 1);
            *last = target;
        }
    }
}

static void take_references(struct cursor *in, struct snapshot_pause *pause, uint64_t count)
{
    ALLOCATE_ITEMS(pause->references, bounded(in, count, 1));
    if (in->fault)
        return;
    AUTO_FREE uint32_t *recent = allocate(RECENT_TARGETS, sizeof *recent);
    size_t index = 0;
    uint32_t holder = 0;
    FOR_EACH (object, pause->objects) {
        holder++;
        for (uint32_t slot = 0; slot < snapshot_slots(object); slot++, index++) {
            uint64_t code = take(in, 2 * (uint64_t)UINT32_MAX + 2);
            if (code == 0)
                continue;
            uint32_t *last = recent_target(recent, object, slot);
            *last = (code % 2 ? holder : *last) + unzigzag((uint32_t)((code - 1) / 2));
            pause->references.items[index] = *last;
        }
    }
}

static void put_roots(struct bytes *out, const struct snapshot_pause *pause)
{
    put(out, pause->roots.count);
    uint32_t last = 0;
    FOR_EACH_VALUE (root, pause->roots) {
        put(out, zigzag(root - last));
        last = root;
    }
}

static void take_roots(struct cursor *in, struct snapshot_pause *pause)
{
    ALLOCATE_ITEMS(pause->roots, take_count(in, 1));
    uint32_t last = 0;
    FOR_EACH (root, pause->roots)
        *root = last += unzigzag(take_32(in));
}

void encode_snapshot(const struct snapshot *snapshot, struct bytes *bytes)
{
    put(bytes, snapshot->jvm.jdk);
    put(bytes, snapshot->jvm.layout);
    put(bytes, snapshot->jvm.region_bytes);
    put(bytes, snapshot->pauses.count);
    FOR_EACH (pause, snapshot->pauses) {
        put_jvm_pause(bytes, &pause->jvm);
        put_classes(bytes, pause);
        put_regions(bytes, pause);
        put_objects(bytes, pause);
        put_gaps(bytes, pause, (struct layout){.kind = snapshot->jvm.layout});
        put_references(bytes, pause);
        put_roots(bytes, pause);
    }
}

bool decode_snapshot(const uint8_t *bytes, size_t count, struct snapshot *snapshot,
                     struct evac_error *error)
{
    struct cursor in = {bytes, bytes + count, NULL};
    *snapshot = (struct snapshot){0};
    snapshot->jvm.jdk = take_32(&in);
    snapshot->jvm.layout = (enum layout_kind)take(&in, LAYOUT_KINDS - 1);
    snapshot->jvm.region_bytes = take(&in, UINT64_MAX);
    for (uint32_t left = take_32(&in); left > 0 && !in.fault; left--) {
        struct snapshot_pause pause = {0};
        take_jvm_pause(&in, &pause.jvm);
        take_classes(&in, &pause);
        uint64_t objects = take_regions(&in, &pause);
        uint64_t references = take_objects(&in, &pause, objects);
        take_gaps(&in, &pause, (struct layout){.kind = snapshot->jvm.layout});
        take_references(&in, &pause, references);
        take_roots(&in, &pause);
        APPEND(snapshot->pauses, pause);
    }
    if (in.next != in.end)
        stop(&in, "bytes follow its last pause");
    return !in.fault || FAIL(error, "%s", in.fault);
}
