#include "support/made_up_snapshot.h"

#include "heap/object.h"
#include "platform/random.h"

enum { CLASSES = 24, NEARBY = 16 };

struct maker {
    struct random random;
    struct layout layout;
    size_t region_bytes;
    uint32_t next_region;
    struct snapshot_pause pause;
};

static uint32_t below(struct maker *maker, size_t bound)
{
    return (uint32_t)random_below(&maker->random, bound);
}

static bool one_in(struct maker *maker, size_t odds)
{
    return below(maker, odds) == 0;
}

/* The first has no field, and every eighth is weak. */
static void add_classes(struct maker *maker)
{
    APPEND(maker->pause.classes, (struct snapshot_class){0});
    for (int i = 1; i < CLASSES; i++) {
        struct snapshot_class class = {.is_weak = i % 8 == 7};
        class.references = class.is_weak + below(maker, 5);
        class.primitive_bytes = below(maker, 21);
        APPEND(maker->pause.classes, class);
    }
}

static struct snapshot_region *add_region(struct maker *maker, enum snapshot_region_kind kind)
{
    maker->next_region += one_in(maker, 3); /* a free one */
    APPEND(maker->pause.regions,
           (struct snapshot_region){.index = maker->next_region++, .kind = kind});
    return &maker->pause.regions.items[maker->pause.regions.count - 1];
}

static struct snapshot_object make_up_object(struct maker *maker, enum snapshot_region_kind where)
{
    struct snapshot_object object = {0};
    if (where == SNAPSHOT_SURVIVOR)
        object.age = (uint8_t)(1 + below(maker, MAX_AGE));
    if (where == SNAPSHOT_OLD && one_in(maker, 2)) {
        object.kind = SNAPSHOT_ADDRESS_ONLY;
    } else if (one_in(maker, 4)) {
        object.kind = one_in(maker, 3) ? SNAPSHOT_REFERENCE_ARRAY : SNAPSHOT_PRIMITIVE_ARRAY;
        object.length = below(maker, one_in(maker, 100) ? 700 : 12);
    } else {
        object.kind = below(maker, CLASSES);
        object.length = maker->pause.classes.items[object.kind].references;
    }
    return object;
}

static size_t dead_bytes(struct maker *maker)
{
    return min_object_bytes(maker->layout) + (size_t)WORD_BYTES * below(maker, 40);
}

static void add_objects(struct maker *maker, enum snapshot_region_kind kind, size_t count)
{
    struct snapshot_region *region = add_region(maker, kind);
    for (size_t i = 0; i < count; i++) {
        struct snapshot_object object = make_up_object(maker, kind);
        size_t bytes = snapshot_object_bytes(maker->layout, &maker->pause, &object);
        size_t gap = kind == SNAPSHOT_OLD || one_in(maker, 5) ? dead_bytes(maker) : 0;
        if (region->used_bytes + gap + bytes > maker->region_bytes)
            region = add_region(maker, kind);
        object.offset = (uint32_t)(region->used_bytes + gap);
        region->used_bytes = object.offset + bytes;
        region->object_count++;
        APPEND(maker->pause.objects, object);
    }
    size_t tail = dead_bytes(maker);
    if (region->used_bytes + tail <= maker->region_bytes)
        region->used_bytes += tail;
}

static void add_humongous(struct maker *maker, uint32_t kind, size_t bytes)
{
    struct snapshot_object object = {.kind = kind};
    if (kind != SNAPSHOT_ADDRESS_ONLY)
        object.length =
            (uint32_t)(kind == SNAPSHOT_REFERENCE_ARRAY ? bytes / slot_bytes(maker->layout)
                                                        : bytes);
    struct snapshot_region *region = add_region(maker, SNAPSHOT_HUMONGOUS);
    region->used_bytes = array_bytes(maker->layout, bytes, 1);
    region->object_count = 1;
    maker->next_region =
        region->index + (uint32_t)divide_up(region->used_bytes, maker->region_bytes);
    APPEND(maker->pause.objects, object);
}

struct slots {
    VECTOR_MEMBERS(size_t);
};

/* Adds the object's slots, all null. The strong ones join `unused`; of a long array, only some. */
static void add_slots(struct maker *maker, const struct snapshot_object *object,
                      struct slots *unused)
{
    struct snapshot_pause *pause = &maker->pause;
    bool is_weak = object->kind < CLASSES && pause->classes.items[object->kind].is_weak;
    for (uint32_t slot = 0; slot < snapshot_slots(object); slot++) {
        if (is_weak && slot == 0) {
            APPEND(pause->references, below(maker, pause->objects.count + 1));
            continue;
        }
        if (slot < 1000 || slot % 1000 == 0)
            APPEND(*unused, pause->references.count);
        APPEND(pause->references, 0);
    }
}

/* From a root, or a slot of an old or an earlier object, which is live already. */
static void keep_alive(struct maker *maker, uint32_t reference, struct slots *unused)
{
    if (unused->count == 0 || one_in(maker, 100)) {
        APPEND(maker->pause.roots, reference);
        return;
    }
    size_t choices = one_in(maker, 8) ? unused->count : min_size(unused->count, NEARBY);
    size_t *slot = &unused->items[unused->count - 1 - below(maker, choices)];
    maker->pause.references.items[*slot] = reference;
    *slot = unused->items[--unused->count];
}

static void link_objects(struct maker *maker)
{
    struct snapshot_pause *pause = &maker->pause;
    AUTO_FREE struct slots unused = {0};
    uint32_t index = 0;
    FOR_EACH (region, pause->regions)
        for (uint32_t i = 0; i < region->object_count; i++, index++) {
            const struct snapshot_object *object = &pause->objects.items[index];
            if (snapshot_region_is_young(region)) {
                keep_alive(maker, index + 1, &unused);
                pause->jvm.copied_bytes +=
                    (double)snapshot_object_bytes(maker->layout, pause, object);
            } else if (region->kind == SNAPSHOT_HUMONGOUS) {
                APPEND(pause->roots, index + 1);
            }
            add_slots(maker, object, &unused);
        }
    FOR_EACH_VALUE (slot, unused)
        if (one_in(maker, 2))
            pause->references.items[slot] = 1 + below(maker, pause->objects.count);
}

static struct snapshot_pause make_up_pause(struct maker *maker, size_t young_objects)
{
    maker->pause = (struct snapshot_pause){0};
    maker->next_region = 0;
    size_t survivors = young_objects / 4, eden = young_objects - survivors;
    add_classes(maker);
    add_objects(maker, SNAPSHOT_OLD, young_objects / 10 + 2);
    add_humongous(maker, SNAPSHOT_REFERENCE_ARRAY, maker->region_bytes * 5 / 8);
    add_humongous(maker, SNAPSHOT_PRIMITIVE_ARRAY, maker->region_bytes * 3 / 2);
    add_objects(maker, SNAPSHOT_EDEN, eden / 2);
    add_objects(maker, SNAPSHOT_SURVIVOR, survivors);
    add_humongous(maker, SNAPSHOT_ADDRESS_ONLY, maker->region_bytes * 3 / 4);
    add_objects(maker, SNAPSHOT_OLD, young_objects / 10);
    add_objects(maker, SNAPSHOT_EDEN, 0); /* all dead */
    add_objects(maker, SNAPSHOT_EDEN, eden - eden / 2);
    link_objects(maker);

    struct jvm_pause *jvm = &maker->pause.jvm;
    jvm->workers = 2;
    jvm->tenuring_threshold = 7 + below(maker, MAX_AGE - 6);
    jvm->max_survivor_regions = maker->next_region;
    jvm->object_copy_ns = 1e5 + below(maker, 1000000);
    jvm->pause_ns = jvm->object_copy_ns + below(maker, 1000000);
    return maker->pause;
}

struct snapshot make_up_snapshot(struct snapshot_recipe recipe)
{
    struct maker maker = {.random = {recipe.seed},
                          .layout = {.kind = recipe.layout},
                          .region_bytes = recipe.region_bytes ? recipe.region_bytes : MIB};
    struct snapshot snapshot = {.jvm = {.jdk = recipe.layout == LAYOUT_COMPACT ? 25 : 17,
                                        .layout = recipe.layout,
                                        .region_bytes = maker.region_bytes}};
    for (size_t i = 0; i < max_size(1, recipe.pauses); i++)
        APPEND(snapshot.pauses, make_up_pause(&maker, recipe.objects));
    return snapshot;
}
