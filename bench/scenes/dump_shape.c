#include "scenes/dump_shape.h"

#include "heap/roots.h"
#include "stats/estimate.h"

#include <sys/stat.h>

#define LARGE_OBJECT_BYTES (64 * KIB)

DEFINE_PARAMETER(heap_dump, "an HPROF file, plain or gzipped, to copy in place of a shape",
                 .is_path = true, .has_auto = true);

static struct dump_shape loaded;
static const char *loaded_path;

static uint64_t size_in(enum layout_kind kind, const struct heap_dump *dump,
                        const struct dump_object *object)
{
    struct layout layout = {.kind = kind};
    if (object->kind < DUMP_CLASS_OBJECT)
        return instance_bytes(layout, object->length,
                              dump->classes.items[object->kind].primitive_bytes);
    return array_bytes(layout, object->length,
                       object->kind == DUMP_PRIMITIVE_ARRAY ? 1 : slot_bytes(layout));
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
    loaded = (struct dump_shape){0};
    loaded_path = NULL;

    if (read_file(path, &loaded.dump, error))
        loaded_path = keep_text(path);
    for (size_t i = 0; loaded_path && i < loaded.dump.objects.count; i++) {
        for (enum layout_kind kind = 0; kind < LAYOUT_KINDS; kind++) {
            uint64_t bytes = size_in(kind, &loaded.dump, &loaded.dump.objects.items[i]);
            loaded.bytes[kind] += bytes;
            loaded.room_bytes[kind] += bytes < LARGE_OBJECT_BYTES ? bytes : 2 * bytes;
        }
    }
    loaded.table_bytes =
        loaded.dump.objects.count * (sizeof(struct dump_object) + sizeof(struct object *)) +
        loaded.dump.references.count * sizeof(uint64_t);
    return loaded_path ? &loaded : NULL;
}

bool check_dump_classes(const struct dump_shape *shape, enum layout_kind layout,
                        struct evac_error *error)
{
    size_t most_own = CLASS_WORD_FILLER + 1 + offsetof(struct classes, end) / sizeof(uint32_t);
    return check_class_count(layout, most_own + shape->dump.classes.count, error);
}

/* Returns the first class's index. A heap keeps them across resets, so each is defined once. */
static uint32_t define_dump_classes(struct heap *heap, const struct builder *builder)
{
    uint32_t first = builder->classes.end;
    for (size_t i = heap->class_count - first; i < loaded.dump.classes.count; i++) {
        const struct dump_class *class = &loaded.dump.classes.items[i];
        uint32_t index =
            heap_define_instance_class(heap, class->references, class->primitive_bytes);
        require_memory(index != 0);
        heap->view.classes[index].is_weak = class->is_weak;
    }
    return first;
}

static struct object *new_like(struct builder *builder, const struct dump_object *object,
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
    AUTO_FREE struct object **built =
        allocate(dump->objects.count + 1, sizeof(struct object *)); /* 0 is null */
    for (size_t i = 0; i < dump->objects.count && !builder->is_full; i++)
        built[i + 1] = new_like(builder, &dump->objects.items[i], first_class);
    for (size_t i = 0; i < dump->objects.count && !builder->is_full; i++) {
        const struct dump_object *object = &dump->objects.items[i];
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            link_to(builder, built[i + 1], slot,
                    built[dump->references.items[object->first_reference + slot]]);
    }
    for (size_t i = 0; i < dump->roots.count && !builder->is_full; i++)
        add_root(&builder->heap->roots, built[dump->roots.items[i]]);
    return NULL;
}

const struct shape heap_dump_shape = {"heap-dump", "the objects of --heap-dump", build_dump, NULL};

enum { BINS = 66, COMMONEST_CLASSES = 20 };

/* The bins' upper bounds are 0, and then the powers of two. */
static size_t bin_of(uint64_t value)
{
    return value <= 1 ? value : BINS - 1 - (size_t)__builtin_clzl(value - 1);
}

/* From the first bin in use to the last. */
static struct number_map histogram_of(const uint64_t counts[BINS])
{
    struct number_map histogram = {0};
    size_t end = BINS;
    while (end > 0 && counts[end - 1] == 0)
        end--;
    for (size_t bin = 0; bin < end; bin++)
        if (counts[bin] > 0 || histogram.count > 0)
            APPEND(histogram, {bin == 0 ? 0 : UINT64_C(1) << (bin - 1), (double)counts[bin]});
    return histogram;
}

static struct numbers commonest_classes(const struct heap_dump *dump)
{
    AUTO_FREE struct numbers counts = {0};
    FOR_EACH (class, dump->classes)
        APPEND(counts, (double)class->instances);
    sort_numbers(&counts);
    struct numbers largest = {0};
    while (counts.count > 0 && largest.count < COMMONEST_CLASSES)
        APPEND(largest, counts.items[--counts.count]);
    return largest;
}

struct dump_profile *describe_dump(const struct dump_shape *shape)
{
    const struct heap_dump *dump = &shape->dump;
    struct dump_profile *profile = allocate_lasting(sizeof *profile);
    uint64_t by_size[BINS] = {0}, by_fan_out[BINS] = {0};
    FOR_EACH (object, dump->objects) {
        size_t fan_out = 0;
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            fan_out += dump->references.items[object->first_reference + slot] != 0;
        by_size[bin_of(size_in(LAYOUT_WIDE, dump, object))]++;
        by_fan_out[bin_of(fan_out)]++;
        bool is_instance = object->kind < DUMP_CLASS_OBJECT;
        profile->instances += is_instance;
        profile->class_objects += object->kind == DUMP_CLASS_OBJECT;
        profile->reference_arrays += object->kind == DUMP_REFERENCE_ARRAY;
        profile->primitive_arrays += object->kind == DUMP_PRIMITIVE_ARRAY;
        profile->weak_references += is_instance && dump->classes.items[object->kind].is_weak;
    }
    profile->objects = dump->objects.count;
    profile->roots = dump->roots.count;
    profile->dangling_references = dump->dangling_references;
    profile->bytes = shape->bytes[LAYOUT_WIDE];
    profile->compressed_bytes = shape->bytes[LAYOUT_COMPRESSED];
    profile->instances_of_commonest_classes = commonest_classes(dump);
    profile->objects_by_size = histogram_of(by_size);
    profile->objects_by_fan_out = histogram_of(by_fan_out);
    return profile;
}
