#include "import/snapshot_check.h"

#include "heap/heap.h"
#include "heap/object.h"

#include <inttypes.h>
#include <math.h>

/* Beyond any JVM, yet so low that no sum of sizes overflows. A later release may only raise them.
 */
enum {
    MOST_JDK = 999,
    MOST_JVM_WORKERS = 1 << 16,
    MOST_CLASSES = 1 << 21,
    MOST_CLASS_REFERENCES = 1 << 20,
    MOST_CLASS_PRIMITIVE_BYTES = 1 << 23,
    MOST_REGIONS = 1 << 22,
    MOST_OBJECTS = INT32_MAX,
};
#define MOST_HUMONGOUS_BYTES (32 * GIB)

static bool check_jvm(const struct snapshot_jvm *jvm, struct evac_error *error)
{
    if (jvm->jdk == 0 || jvm->jdk > MOST_JDK)
        return FAIL(error, "there is no JDK %u", jvm->jdk);
    if ((unsigned)jvm->layout >= LAYOUT_KINDS)
        return FAIL(error, "there is no layout %u", (unsigned)jvm->layout);
    if (!is_power_of_two(jvm->region_bytes) || jvm->region_bytes < MIN_REGION_BYTES ||
        jvm->region_bytes > MAX_REGION_BYTES)
        return FAIL(error, "a region cannot have %" PRIu64 " bytes", jvm->region_bytes);
    return true;
}

static bool is_amount_or_unknown(double value)
{
    return isnan(value) || (value >= 0 && value <= (double)UINT64_MAX);
}

static bool check_jvm_pause(const struct jvm_pause *jvm, struct evac_error *error)
{
    if (jvm->workers > MOST_JVM_WORKERS)
        return FAIL(error, "the JVM cannot have had %u workers", jvm->workers);
    if (jvm->tenuring_threshold > MAX_AGE + 1) /* which is how HotSpot says "never" */
        return FAIL(error, "the tenuring threshold cannot be %u", jvm->tenuring_threshold);
    if (!is_amount_or_unknown(jvm->pause_ns) || !is_amount_or_unknown(jvm->object_copy_ns) ||
        !is_amount_or_unknown(jvm->copied_bytes))
        return FAIL(error, "the JVM's times or copied bytes are out of range");
    return true;
}

static bool check_classes(const struct snapshot_pause *pause, struct evac_error *error)
{
    if (pause->classes.count > MOST_CLASSES)
        return FAIL(error, "it has over %d classes", MOST_CLASSES);
    for (size_t i = 0; i < pause->classes.count; i++) {
        const struct snapshot_class *class = &pause->classes.items[i];
        if (class->references > MOST_CLASS_REFERENCES ||
            class->primitive_bytes > MOST_CLASS_PRIMITIVE_BYTES)
            return FAIL(error, "class %zu has too many fields", i);
        if (class->is_weak && class->references == 0)
            return FAIL(error, "class %zu is weak but has no reference", i);
    }
    return true;
}

static bool check_regions(const struct snapshot_pause *pause, uint64_t region_bytes,
                          struct evac_error *error)
{
    uint64_t next_index = 0, objects = 0;
    FOR_EACH (region, pause->regions) {
        bool is_humongous = region->kind == SNAPSHOT_HUMONGOUS;
        if ((unsigned)region->kind >= SNAPSHOT_REGION_KINDS)
            return FAIL(error, "region %u is of no known kind", region->index);
        if (region->used_bytes > (is_humongous ? MOST_HUMONGOUS_BYTES : region_bytes) ||
            region->used_bytes % WORD_BYTES != 0 || (is_humongous && region->used_bytes == 0))
            return FAIL(error, "region %u cannot have %" PRIu64 " bytes in use", region->index,
                        region->used_bytes);
        if (is_humongous && region->object_count > 1)
            return FAIL(error, "humongous region %u has several objects", region->index);
        if (region->index < next_index)
            return FAIL(error, "region %u is not above the one before it", region->index);
        next_index = region->index + max_size(1, divide_up(region->used_bytes, region_bytes));
        if (next_index > MOST_REGIONS)
            return FAIL(error, "region %u lies beyond any heap", region->index);
        objects += region->object_count;
    }
    if (objects != pause->objects.count)
        return FAIL(error, "its regions hold %" PRIu64 " objects, not %zu", objects,
                    pause->objects.count);
    return objects <= MOST_OBJECTS || FAIL(error, "it has over %d objects", MOST_OBJECTS);
}

/* What is wrong with the object, wherever in the region it lies, or NULL. */
static const char *object_fault(const struct snapshot_pause *pause,
                                const struct snapshot_region *region,
                                const struct snapshot_object *object)
{
    if (object->age > MAX_AGE)
        return "has an age over 15";
    switch (object->kind) {
    case SNAPSHOT_ADDRESS_ONLY:
        if (snapshot_region_is_young(region))
            return "is young but only an address";
        return object->length == 0 ? NULL : "is only an address but has a length";
    case SNAPSHOT_PRIMITIVE_ARRAY:
        return NULL;
    case SNAPSHOT_REFERENCE_ARRAY:
        return object->length <= INT32_MAX ? NULL : "is longer than any array";
    default:
        if (object->kind >= pause->classes.count)
            return "has no class";
        return object->length == pause->classes.items[object->kind].references
                   ? NULL
                   : "has other references than its class";
    }
}

static const char *place_fault(const struct snapshot_region *region, uint64_t previous_end,
                               uint64_t start, uint64_t end)
{
    if (start % WORD_BYTES != 0)
        return "is not aligned";
    if (start < previous_end)
        return "overlaps the one before it";
    if (region->kind == SNAPSHOT_HUMONGOUS && start != 0)
        return "is humongous but not at its region's bottom";
    return end <= region->used_bytes ? NULL : "ends beyond its region's used bytes";
}

static bool check_objects(const struct snapshot_pause *pause, struct layout layout,
                          struct evac_error *error)
{
    size_t index = 0;
    uint64_t slots = 0;
    FOR_EACH (region, pause->regions) {
        uint64_t end = 0;
        for (uint32_t i = 0; i < region->object_count; i++, index++) {
            const struct snapshot_object *object = &pause->objects.items[index];
            const char *fault = object_fault(pause, region, object);
            if (!fault) {
                uint64_t previous_end = end;
                end = object->offset + snapshot_object_bytes(layout, pause, object);
                fault = place_fault(region, previous_end, object->offset, end);
            }
            if (fault)
                return FAIL(error, "object %zu, at %u in region %u, %s", index, object->offset,
                            region->index, fault);
            slots += snapshot_slots(object);
        }
    }
    return slots == pause->references.count ||
           FAIL(error, "its objects have %" PRIu64 " references, not %zu", slots,
                pause->references.count);
}

static bool check_targets(const struct snapshot_pause *pause, struct evac_error *error)
{
    for (size_t i = 0; i < pause->references.count; i++)
        if (pause->references.items[i] > pause->objects.count)
            return FAIL(error, "reference %zu is to no object", i);
    for (size_t i = 0; i < pause->roots.count; i++)
        if (pause->roots.items[i] == 0 || pause->roots.items[i] > pause->objects.count)
            return FAIL(error, "root %zu is to no object", i);
    return true;
}

bool check_snapshot(const struct snapshot *snapshot, struct evac_error *error)
{
    if (!check_jvm(&snapshot->jvm, error))
        return false;
    for (size_t i = 0; i < snapshot->pauses.count; i++) {
        const struct snapshot_pause *pause = &snapshot->pauses.items[i];
        struct evac_error fault;
        if (!check_jvm_pause(&pause->jvm, &fault) || !check_classes(pause, &fault) ||
            !check_regions(pause, snapshot->jvm.region_bytes, &fault) ||
            !check_objects(pause, (struct layout){.kind = snapshot->jvm.layout}, &fault) ||
            !check_targets(pause, &fault))
            return FAIL(error, "in pause %zu, %s", i + 1, fault.message);
    }
    return snapshot->pauses.count > 0 || FAIL(error, "it has no pause");
}
