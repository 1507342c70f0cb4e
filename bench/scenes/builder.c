#include "scenes/builder.h"

#include <string.h>

struct fields {
    uint32_t references;
    uint32_t primitive_bytes;
};

static const struct fields node = {2, 0}, map = {4, 20}, map_entry = {3, 4}, string = {1, 5},
                           boxed_long = {0, 8}, record = {4, 20};

static size_t size_of(struct layout layout, struct fields fields)
{
    return instance_bytes(layout, fields.references, fields.primitive_bytes);
}

size_t node_bytes(struct layout layout)
{
    return size_of(layout, node);
}

size_t entry_instances_bytes(struct layout layout)
{
    return size_of(layout, map_entry) + size_of(layout, string) + size_of(layout, boxed_long);
}

static uint32_t define(struct heap *heap, struct fields fields)
{
    return heap_define_instance_class(heap, fields.references, fields.primitive_bytes);
}

bool define_classes(struct heap *heap, struct classes *classes)
{
    classes->node = define(heap, node);
    classes->map = define(heap, map);
    classes->map_entry = define(heap, map_entry);
    classes->string = define(heap, string);
    classes->boxed_long = define(heap, boxed_long);
    classes->record = define(heap, record);
    uint32_t lacking = (uint32_t)(OLD_RECORD_BYTES - size_of(heap->view.layout, record));
    struct fields old_record = {record.references, record.primitive_bytes + lacking};
    classes->old_record = lacking == 0 ? classes->record : define(heap, old_record);
    classes->end = heap->class_count;
    return classes->record && classes->node && classes->map && classes->map_entry &&
           classes->string && classes->boxed_long && classes->old_record;
}

struct object *new_bytes(struct builder *builder, size_t length)
{
    struct object *array = new_object(builder, CLASS_BYTE_ARRAY, (uint32_t)length);
    uint64_t noise = random_next(&builder->random);
    if (!array)
        return NULL;
    struct layout layout = builder->heap->view.layout;
    char *elements = (char *)array + array_header_bytes(layout);
    size_t room = array_bytes(layout, length, 1) - array_header_bytes(layout);
    for (size_t offset = 0; offset + sizeof noise <= room; offset += sizeof noise) {
        uint64_t word = noise + offset;
        memcpy(elements + offset, &word, sizeof word);
    }
    return array;
}
