#include "scenes/dump_shape.h"

#include "heap/roots.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LARGE_OBJECT_BYTES (64 * KIB)

static struct dump_shape loaded;
static char *loaded_path;

/* As HotSpot lays it out: four bytes of narrow fields go beside the class index. */
static uint32_t payload_bytes(const struct dump_class *class)
{
    return class->wide_bytes + class->narrow_bytes - (uint32_t)min_size(class->narrow_bytes, 4);
}

static uint64_t size_with(const struct heap_dump *dump, const struct dump_object *object,
                          size_t reference_bytes)
{
    if (object->kind >= DUMP_CLASS_OBJECT)
        return round_up(HEADER_BYTES +
                            object->length *
                                (object->kind == DUMP_PRIMITIVE_ARRAY ? 1 : reference_bytes),
                        WORD_BYTES);
    const struct dump_class *class = &dump->classes.items[object->kind];
    size_t fields = object->length * reference_bytes;
    if (reference_bytes == sizeof(struct slot))
        return round_up(HEADER_BYTES + fields + payload_bytes(class), WORD_BYTES);
    return round_up(HEADER_BYTES - 4 + fields + class->narrow_bytes, WORD_BYTES) +
           class->wide_bytes;
}

static bool read_file(const char *path, struct heap_dump *dump, struct evac_error *error)
{
    struct stat status;
    if (same_text(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(error, "--heap-dump: every fork reads it again, so %s must be a plain file",
                    path);
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    bool is_read = read_heap_dump(&input, dump, error);
    struct evac_error later; /* the reader's own message has the offset */
    return input_close(&input, is_read ? error : &later) && is_read;
}

const struct dump_shape *load_dump_shape(const char *path, struct evac_error *error)
{
    if (same_text(path, loaded_path))
        return &loaded;
    heap_dump_release(&loaded.dump);
    free(loaded_path);
    loaded = (struct dump_shape){0};
    loaded_path = NULL;

    if (read_file(path, &loaded.dump, error))
        loaded_path = format_text("%s", path);
    for (size_t i = 0; loaded_path && i < loaded.dump.objects.count; i++) {
        uint64_t bytes =
            size_with(&loaded.dump, &loaded.dump.objects.items[i], sizeof(struct slot));
        loaded.bytes += bytes;
        loaded.room_bytes += bytes < LARGE_OBJECT_BYTES ? bytes : 2 * bytes;
    }
    loaded.table_bytes =
        loaded.dump.objects.count * (sizeof(struct dump_object) + sizeof(struct object *)) +
        loaded.dump.references.count * sizeof(uint64_t);
    return loaded_path ? &loaded : NULL;
}

/* Returns the index of the first. A heap keeps its classes, so this is done once for each. */
static uint32_t define_dump_classes(struct heap *heap, const struct builder *builder)
{
    uint32_t first = builder->classes.record + 1;
    for (size_t i = heap->class_count - first; i < loaded.dump.classes.count; i++) {
        const struct dump_class *class = &loaded.dump.classes.items[i];
        uint32_t index = heap_define_class(heap, class->references, payload_bytes(class));
        require_memory(index != 0);
        heap->view.classes[index].is_weak = class->is_weak;
    }
    return first;
}

static struct object *new_twin(struct builder *builder, const struct dump_object *object,
                               uint32_t first_class)
{
    if (object->kind == DUMP_PRIMITIVE_ARRAY)
        return new_object(builder, CLASS_BYTE_ARRAY, object->length);
    if (object->kind >= DUMP_CLASS_OBJECT)
        return new_references(builder, object->length);
    return new_object(builder, first_class + object->kind, builder->serial++);
}

static struct object *build_dump(struct builder *builder, size_t live)
{
    (void)live;
    const struct heap_dump *dump = &loaded.dump;
    uint32_t first_class = define_dump_classes(builder->heap, builder);
    struct object **twins =
        allocate(dump->objects.count + 1, sizeof(struct object *)); /* 0 is null */
    for (size_t i = 0; i < dump->objects.count && !builder->is_full; i++)
        twins[i + 1] = new_twin(builder, &dump->objects.items[i], first_class);
    for (size_t i = 0; i < dump->objects.count && !builder->is_full; i++) {
        const struct dump_object *object = &dump->objects.items[i];
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            link_to(builder, twins[i + 1], slot,
                    twins[dump->references.items[object->first_reference + slot]]);
    }
    for (size_t i = 0; i < dump->roots.count && !builder->is_full; i++)
        add_root(&builder->heap->roots, twins[dump->roots.items[i]]);
    free(twins);
    return NULL;
}

const struct shape heap_dump_shape = {"heap-dump", "the objects of --heap-dump", build_dump};

/* By the least power of two that is no smaller; 0 has the first bin. */
static size_t bin_of(uint64_t value)
{
    return value == 0 ? 0 : value == 1 ? 1 : 65 - (size_t)__builtin_clzl(value - 1);
}

static json_t *histogram_of(const uint64_t counts[66])
{
    json_t *histogram = json_object();
    size_t end = 66;
    while (end > 0 && counts[end - 1] == 0)
        end--;
    for (size_t bin = 0; bin < end; bin++) {
        char *bound = format_text("%.0f", bin == 0 ? 0 : exp2((double)bin - 1));
        if (counts[bin] > 0 || json_object_size(histogram) > 0)
            set_count(histogram, bound, counts[bin]);
        free(bound);
    }
    return histogram;
}

static int largest_first(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

static json_t *commonest_classes(const struct heap_dump *dump)
{
    uint64_t *counts = allocate(dump->classes.count, sizeof *counts);
    for (size_t i = 0; i < dump->classes.count; i++)
        counts[i] = dump->classes.items[i].instances;
    qsort(counts, dump->classes.count, sizeof *counts, largest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < min_size(dump->classes.count, 20); i++)
        json_array_append_new(list, json_count(counts[i]));
    free(counts);
    return list;
}

json_t *describe_dump(const struct dump_shape *shape)
{
    const struct heap_dump *dump = &shape->dump;
    uint64_t by_size[66] = {0}, by_fan_out[66] = {0}, by_kind[4] = {0}, compressed = 0, weak = 0;
    for (size_t i = 0; i < dump->objects.count; i++) {
        const struct dump_object *object = &dump->objects.items[i];
        size_t fan_out = 0;
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            fan_out += dump->references.items[object->first_reference + slot] != 0;
        by_size[bin_of(size_with(dump, object, sizeof(struct slot)))]++;
        by_fan_out[bin_of(fan_out)]++;
        by_kind[object->kind < DUMP_CLASS_OBJECT ? 0 : object->kind - DUMP_CLASS_OBJECT + 1]++;
        weak += object->kind < DUMP_CLASS_OBJECT && dump->classes.items[object->kind].is_weak;
        compressed += size_with(dump, object, 4);
    }
    json_t *description = json_object();
    set_count(description, "objects", dump->objects.count);
    static const char *const kinds[] = {"instances", "class_objects", "reference_arrays",
                                        "primitive_arrays"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        set_count(description, kinds[i], by_kind[i]);
    set_count(description, "weak_references", weak);
    set_count(description, "roots", dump->roots.count);
    set_count(description, "dangling_references", dump->dangling_references);
    set_count(description, "bytes", shape->bytes);
    set_count(description, "compressed_bytes", compressed);
    json_object_set_new(description, "instances_of_commonest_classes", commonest_classes(dump));
    json_object_set_new(description, "objects_by_size", histogram_of(by_size));
    json_object_set_new(description, "objects_by_fan_out", histogram_of(by_fan_out));
    return description;
}
