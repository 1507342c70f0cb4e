/*
 * A snapshot: the structure of a JVM's heap at the start of each of some young pauses, and what the
 * JVM's own pause did with it. It has no name, string or field value. docs/snapshots.md describes
 * the file.
 */
#pragma once

#include "base/text.h"
#include "base/vector.h"
#include "heap/layout.h"

/* An instance has the index of its class as its kind, which is below these. */
enum {
    SNAPSHOT_REFERENCE_ARRAY = INT32_MAX - 2,
    SNAPSHOT_PRIMITIVE_ARRAY,
    SNAPSHOT_ADDRESS_ONLY, /* an old object that is only pointed at; its size is not kept */
};

/* Field sizes, from which an instance's size follows in any layout. */
struct snapshot_class {
    uint32_t references;
    uint32_t primitive_bytes;
    bool is_weak; /* its first reference is a referent that a young pause does not keep alive */
};

enum snapshot_region_kind {
    SNAPSHOT_EDEN,
    SNAPSHOT_SURVIVOR,
    SNAPSHOT_OLD,
    SNAPSHOT_HUMONGOUS, /* all the regions of one humongous object */
    SNAPSHOT_REGION_KINDS
};

/* A region in use. What its objects leave of `used_bytes` is dead, or old and of no interest. */
struct snapshot_region {
    uint64_t used_bytes;
    uint32_t index; /* in the JVM's heap */
    uint32_t object_count;
    enum snapshot_region_kind kind;
};

struct snapshot_object {
    uint32_t offset; /* in bytes from its region's bottom, in the captured layout */
    uint32_t kind;
    uint32_t length; /* its references; of a primitive array, its elements' bytes */
    uint8_t age;
};

/* What the JVM's own pause did, from its log. Reals that it did not tell are NaN. */
struct jvm_pause {
    uint32_t workers;
    uint32_t tenuring_threshold;
    uint32_t max_survivor_regions;
    double pause_ns;
    double object_copy_ns; /* the mean over its workers */
    double copied_bytes;
};

/*
 * The objects are the live young ones, the old ones that refer to young ones, and whatever those
 * point at. A reference is an object's index plus one, or 0 for null.
 */
struct snapshot_pause {
    struct jvm_pause jvm;
    VECTOR_OF(struct snapshot_class) classes;
    VECTOR_OF(struct snapshot_region) regions; /* by address */
    VECTOR_OF(struct snapshot_object) objects; /* by address, so region after region */
    VECTOR_OF(uint32_t) references;            /* object after object */
    VECTOR_OF(uint32_t) roots;                 /* never null */
};

/* What is the same in every pause of one JVM. */
struct snapshot_jvm {
    uint32_t jdk; /* the feature release, such as 17 */
    enum layout_kind layout;
    uint64_t region_bytes;
};

struct snapshot {
    struct snapshot_jvm jvm;
    VECTOR_OF(struct snapshot_pause) pauses; /* in the JVM's order; at least one */
};

static inline uint32_t snapshot_slots(const struct snapshot_object *object)
{
    return object->kind <= SNAPSHOT_REFERENCE_ARRAY ? object->length : 0;
}

static inline size_t snapshot_object_bytes(struct layout layout, const struct snapshot_pause *pause,
                                           const struct snapshot_object *object)
{
    if (object->kind == SNAPSHOT_ADDRESS_ONLY)
        return min_object_bytes(layout);
    if (object->kind < SNAPSHOT_REFERENCE_ARRAY)
        return instance_bytes(layout, object->length,
                              pause->classes.items[object->kind].primitive_bytes);
    return array_bytes(layout, object->length,
                       object->kind == SNAPSHOT_PRIMITIVE_ARRAY ? 1 : slot_bytes(layout));
}

static inline bool snapshot_region_is_young(const struct snapshot_region *region)
{
    return region->kind == SNAPSHOT_EDEN || region->kind == SNAPSHOT_SURVIVOR;
}

void snapshot_pause_release(struct snapshot_pause *pause);
void snapshot_release(struct snapshot *snapshot);
