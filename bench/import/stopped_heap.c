/* Chooses the objects that G1's young pause reads, and copies them from the dump to the snapshot.
 */
#include "import/stopped_heap.h"

#include "heap/cards.h"
#include "import/id_table.h"
#include "import/stopped/last_pause.h"
#include "import/stopped/placed_dump.h"

/* How much of an object the snapshot has. */
enum share { LEFT_OUT, ADDRESS_ONLY, IN_FULL };

struct selection {
    const struct placed_dump *heap;
    struct snapshot_pause *pause;
    uint8_t *shares;       /* by object of the dump */
    uint32_t *new_numbers; /* from a reference of the dump to one of the snapshot */
    VECTOR_OF(uint32_t) unscanned;
    VECTOR_OF(uint64_t) class_caches; /* references to those that only a class object holds */
    struct id_table dirty_cards;      /* those with a reference to a young object */
    struct id_table kinds;            /* to an index plus one in the snapshot's classes */
};

static const struct dump_object *object_at(const struct selection *selection, size_t index)
{
    return &selection->heap->dump.objects.items[index];
}

static uint32_t slots_of(const struct dump_object *object)
{
    return object->kind == DUMP_PRIMITIVE_ARRAY ? 0 : object->length;
}

static uint64_t dumped_reference(const struct selection *selection,
                                 const struct dump_object *object, size_t slot)
{
    return selection->heap->dump.references.items[object->first_reference + slot];
}

static bool refers_to_young(const struct selection *selection, uint64_t reference)
{
    return reference != 0 && is_young_object(selection->heap, reference - 1);
}

/* Cards count from 1, as the table has no key 0. */
static uint64_t card_at(uint64_t address)
{
    return address / CARD_BYTES + 1;
}

/* A class object's statics follow all its own fields, of which the dump has only some. */
static uint32_t undumped_slots(const struct selection *selection, const struct dump_object *object)
{
    uint32_t own = selection->heap->dump.class_references;
    return object->kind == DUMP_CLASS_OBJECT && own > DUMPED_CLASS_REFERENCES
               ? own - DUMPED_CLASS_REFERENCES
               : 0;
}

static uint64_t card_of_slot(const struct selection *selection, const struct dump_object *object,
                             size_t slot)
{
    struct layout layout = selection->heap->layout;
    return card_at(object->address +
                   first_slot_offset(layout, object->kind == DUMP_REFERENCE_ARRAY) +
                   (undumped_slots(selection, object) + slot) * slot_bytes(layout));
}

/* G1 discovers a reference object only once it is copied to a survivor region. The referent of one
 * that is old, or is promoted now, is strong. */
static bool has_weak_referent(const struct selection *selection, size_t index)
{
    const struct placed_dump *heap = selection->heap;
    uint32_t kind = object_at(selection, index)->kind;
    return kind < DUMP_CLASS_OBJECT && heap->dump.classes.items[kind].is_weak &&
           is_young_object(heap, index) &&
           heap->whereabouts[index].age < selection->pause->jvm.tenuring_threshold;
}

static void keep_alive(struct selection *selection, uint64_t reference)
{
    if (refers_to_young(selection, reference) && selection->shares[reference - 1] == LEFT_OUT) {
        selection->shares[reference - 1] = IN_FULL;
        APPEND(selection->unscanned, (uint32_t)(reference - 1));
    }
}

/* A young pause cannot tell which old objects are dead, so all of them count. */
static void scan_old_objects(struct selection *selection)
{
    for (size_t i = 0; i < selection->heap->dump.objects.count; i++) {
        const struct dump_object *object = object_at(selection, i);
        for (size_t slot = 0; !is_young_object(selection->heap, i) && slot < slots_of(object);
             slot++) {
            uint64_t reference = dumped_reference(selection, object, slot);
            if (refers_to_young(selection, reference)) {
                selection->shares[i] = IN_FULL;
                id_table_put(&selection->dirty_cards, card_of_slot(selection, object, slot), true);
                keep_alive(selection, reference);
            }
        }
    }
}

static void scan_young_objects(struct selection *selection)
{
    while (selection->unscanned.count > 0) {
        size_t index = selection->unscanned.items[--selection->unscanned.count];
        const struct dump_object *object = object_at(selection, index);
        for (size_t slot = has_weak_referent(selection, index); slot < slots_of(object); slot++)
            keep_alive(selection, dumped_reference(selection, object, slot));
    }
}

static bool is_class_cache(const struct selection *selection, uint64_t reference)
{
    uint32_t kind = reference ? object_at(selection, reference - 1)->kind : DUMP_CLASS_OBJECT;
    return kind < DUMP_CLASS_OBJECT && selection->heap->dump.classes.items[kind].is_class_cache;
}

static bool wraps_class_cache(const struct selection *selection, uint64_t reference)
{
    const struct dump_object *object = object_at(selection, reference - 1);
    return object->kind < DUMP_CLASS_OBJECT && object->length > 0 &&
           is_class_cache(selection, dumped_reference(selection, object, 0));
}

/* Their class objects keep them alive. The dump does not say which, so they become roots. */
static void keep_class_caches(struct selection *selection,
                              bool (*is_held)(const struct selection *, uint64_t reference))
{
    for (size_t i = 0; i < selection->heap->dump.objects.count; i++) {
        if (is_young_object(selection->heap, i) && selection->shares[i] == LEFT_OUT &&
            is_held(selection, i + 1)) {
            APPEND(selection->class_caches, i + 1);
            keep_alive(selection, i + 1);
            scan_young_objects(selection);
        }
    }
}

static void keep_live_young_objects(struct selection *selection)
{
    FOR_EACH_VALUE (root, selection->heap->dump.roots)
        keep_alive(selection, root);
    FOR_EACH_VALUE (root, selection->heap->dump.class_roots)
        keep_alive(selection, root);
    scan_old_objects(selection);
    scan_young_objects(selection);
    keep_class_caches(selection, wraps_class_cache); /* reflection's is behind a soft reference */
    keep_class_caches(selection, is_class_cache);
}

/* The scan of a card walks every object on it. Any card between an object's first and last is its
 * own. */
static void keep_objects_on_dirty_cards(struct selection *selection)
{
    const struct placed_dump *heap = selection->heap;
    for (size_t i = 0; i < heap->dump.objects.count; i++) {
        uint64_t address = object_at(selection, i)->address;
        if (heap->whereabouts[i].region_kind == SNAPSHOT_OLD &&
            (id_table_get(&selection->dirty_cards, card_at(address)) ||
             id_table_get(&selection->dirty_cards, card_at(address + dumped_bytes(heap, i) - 1))))
            selection->shares[i] = IN_FULL;
    }
}

/* Null on the clean cards of a large old array, which no pause reads. */
static uint64_t kept_reference(const struct selection *selection, size_t index, size_t slot)
{
    const struct dump_object *object = object_at(selection, index);
    bool is_unread = object->kind == DUMP_REFERENCE_ARRAY &&
                     !is_young_object(selection->heap, index) &&
                     dumped_bytes(selection->heap, index) > CARD_BYTES &&
                     !id_table_get(&selection->dirty_cards, card_of_slot(selection, object, slot));
    return is_unread ? 0 : dumped_reference(selection, object, slot);
}

/* A humongous primitive array keeps its size, as a young pause may reclaim it. */
static void keep_if_old(struct selection *selection, uint64_t reference)
{
    if (reference == 0 || refers_to_young(selection, reference) ||
        selection->shares[reference - 1] != LEFT_OUT)
        return;
    bool has_size = selection->heap->whereabouts[reference - 1].region_kind == SNAPSHOT_HUMONGOUS &&
                    object_at(selection, reference - 1)->kind == DUMP_PRIMITIVE_ARRAY;
    selection->shares[reference - 1] = has_size ? IN_FULL : ADDRESS_ONLY;
}

static void keep_old_targets(struct selection *selection)
{
    FOR_EACH_VALUE (root, selection->heap->dump.roots)
        keep_if_old(selection, root);
    for (size_t i = 0; i < selection->heap->dump.objects.count; i++)
        for (size_t slot = 0;
             selection->shares[i] == IN_FULL && slot < slots_of(object_at(selection, i)); slot++)
            keep_if_old(selection, kept_reference(selection, i, slot));
}

/* What is left out becomes null: a dead weak referent. */
static void number_objects(struct selection *selection)
{
    size_t count = selection->heap->dump.objects.count;
    selection->new_numbers = allocate(count + 1, sizeof *selection->new_numbers);
    for (uint32_t i = 0, kept = 0; i < count; i++)
        if (selection->shares[i] != LEFT_OUT)
            selection->new_numbers[i + 1] = ++kept;
}

static uint32_t include_class(struct selection *selection, uint64_t key,
                              struct snapshot_class class)
{
    if (!id_table_get(&selection->kinds, key)) {
        APPEND(selection->pause->classes, class);
        id_table_put(&selection->kinds, key, selection->pause->classes.count);
    }
    return (uint32_t)id_table_get(&selection->kinds, key) - 1;
}

/* Class objects and stack chunks fill the room that they have. Those of one size share a class. */
static uint32_t class_by_size(struct selection *selection, const struct snapshot_region *region,
                              size_t index)
{
    struct layout layout = selection->heap->layout;
    const struct dump_object *object = object_at(selection, index);
    uint64_t bytes = room_for(selection->heap, region, index);
    if (!snapshot_region_is_young(region)) /* the room may hold dead objects that were not dumped */
        bytes = min_size(bytes, dumped_bytes(selection->heap, index) + CARD_BYTES / 2);
    uint64_t field_bytes = bytes - header_bytes(layout);
    uint64_t references = min_size(object->length + undumped_slots(selection, object),
                                   field_bytes / slot_bytes(layout));
    struct snapshot_class class = {.references = (uint32_t)references,
                                   .primitive_bytes =
                                       (uint32_t)(field_bytes - references * slot_bytes(layout))};
    return include_class(selection, (references + 1) << 32 | class.primitive_bytes, class);
}

static uint32_t kind_of_instance(struct selection *selection, const struct snapshot_region *region,
                                 size_t index)
{
    uint32_t kind = object_at(selection, index)->kind;
    const struct dump_class *classes = selection->heap->dump.classes.items;
    if (kind == DUMP_CLASS_OBJECT || classes[kind].is_stack_chunk)
        return class_by_size(selection, region, index);
    struct snapshot_class class = {classes[kind].references, classes[kind].primitive_bytes,
                                   has_weak_referent(selection, index)};
    return include_class(selection, 2 * (uint64_t)kind + class.is_weak + 1, class);
}

static void copy_object(struct selection *selection, const struct snapshot_region *region,
                        size_t index)
{
    struct snapshot_pause *pause = selection->pause;
    const struct dump_object *object = object_at(selection, index);
    struct snapshot_object copy = {
        .offset = (uint32_t)(object->address - region_bottom(selection->heap, region)),
        .length = object->length,
        .age = selection->heap->whereabouts[index].age};
    if (selection->shares[index] == ADDRESS_ONLY) {
        copy.kind = SNAPSHOT_ADDRESS_ONLY;
        copy.length = 0;
    } else if (object->kind > DUMP_CLASS_OBJECT) {
        copy.kind = object->kind == DUMP_PRIMITIVE_ARRAY ? SNAPSHOT_PRIMITIVE_ARRAY
                                                         : SNAPSHOT_REFERENCE_ARRAY;
    } else {
        copy.kind = kind_of_instance(selection, region, index);
        copy.length = pause->classes.items[copy.kind].references;
    }
    APPEND(pause->objects, copy);
    uint32_t slots = snapshot_slots(&copy), unknown = slots > 0 ? slots - object->length : 0;
    for (uint32_t slot = 0; slot < slots; slot++)
        APPEND(pause->references,
               slot < unknown
                   ? 0
                   : selection->new_numbers[kept_reference(selection, index, slot - unknown)]);
}

static void copy_regions(struct selection *selection)
{
    struct snapshot_pause *pause = selection->pause;
    size_t next = 0;
    FOR_EACH (region, selection->heap->table.regions) {
        size_t before = pause->objects.count;
        for (size_t end = next + region->object_count; next < end; next++)
            if (selection->shares[next] != LEFT_OUT)
                copy_object(selection, region, next);
        struct snapshot_region copy = *region;
        copy.object_count = (uint32_t)(pause->objects.count - before);
        if (copy.kind == SNAPSHOT_HUMONGOUS ? copy.object_count > 0 : copy.used_bytes > 0)
            APPEND(pause->regions, copy);
    }
}

/* A young pause skips a class loader that holds nothing young. */
static void copy_roots(struct selection *selection)
{
    FOR_EACH_VALUE (root, selection->heap->dump.class_roots)
        if (refers_to_young(selection, root))
            APPEND(selection->pause->roots, selection->new_numbers[root]);
    FOR_EACH_VALUE (root, selection->class_caches)
        APPEND(selection->pause->roots, selection->new_numbers[root]);
    FOR_EACH_VALUE (root, selection->heap->dump.roots)
        if (root != 0)
            APPEND(selection->pause->roots, selection->new_numbers[root]);
}

static void select_objects(const struct placed_dump *heap, struct snapshot_pause *pause)
{
    struct selection selection = {heap, pause, .shares = allocate(heap->dump.objects.count, 1)};
    keep_live_young_objects(&selection);
    keep_objects_on_dirty_cards(&selection);
    keep_old_targets(&selection);
    number_objects(&selection);
    copy_regions(&selection);
    copy_roots(&selection);
    free(selection.shares);
    free(selection.new_numbers);
    free(selection.unscanned.items);
    free(selection.class_caches.items);
    free(selection.dirty_cards.cells);
    free(selection.kinds.cells);
}

static size_t count_survivor_regions(const struct region_table *table)
{
    size_t count = 0;
    FOR_EACH (region, table->regions)
        count += region->kind == SNAPSHOT_SURVIVOR;
    return count;
}

bool read_stopped_heap(const struct stopped_heap *files, struct snapshot_jvm jvm,
                       struct snapshot_pause *pause, struct evac_error *error)
{
    *pause = (struct snapshot_pause){0};
    AUTO_RELEASE(placed_dump_release)
    struct placed_dump heap = {.layout = {.kind = jvm.layout}, .region_bytes = jvm.region_bytes};
    if (!read_region_table(files->regions, jvm.region_bytes, &heap.table, error) ||
        !read_last_pause(files->log, count_survivor_regions(&heap.table), &pause->jvm, error) ||
        !place_dump(files, &heap, error))
        return false;
    select_objects(&heap, pause);
    return true;
}
