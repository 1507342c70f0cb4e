#include "scenes/builder.h"

#include <string.h>

bool define_classes(struct heap *heap, struct classes *classes)
{
    classes->node = heap_define_class(heap, 2, 0);
    classes->map = heap_define_class(heap, 4, 16);
    classes->map_entry = heap_define_class(heap, 3, 0);
    classes->string = heap_define_class(heap, 1, 8);
    classes->boxed_long = heap_define_class(heap, 0, 8);
    classes->record = heap_define_class(heap, 4, 16);
    return classes->record && classes->node && classes->map && classes->map_entry &&
           classes->string && classes->boxed_long;
}

struct object *new_bytes(struct builder *builder, size_t length)
{
    struct object *array = new_object(builder, CLASS_BYTE_ARRAY, (uint32_t)length);
    uint64_t noise = random_next(&builder->random);
    for (size_t offset = 0; array && offset < length; offset += sizeof noise) {
        uint64_t word = noise + offset;
        memcpy((char *)array->slots + offset, &word, sizeof word);
    }
    return array;
}
