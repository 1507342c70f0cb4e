#include "scenes/dump_shape.h"

#include "base/parsed_files.h"
#include "base/path.h"
#include "heap/roots.h"
#include "stats/estimate.h"

/* No smaller object is humongous, or can waste more than a sixteenth of a region. */
#define LARGE_OBJECT_BYTES (64 * KIB)

DEFINE_PARAMETER(heap_dump, "an HPROF file, plain or compressed, to copy in place of a shape",
                 .is_path = true, .has_auto = true, .is_input = true);

static const struct dump_shape *loaded;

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
    struct input input;
    if (!input_open_kind(&input, path, &heap_dump_input, error))
        return false;
    bool is_read = read_heap_dump(&input, dump, error);
    return input_close(&input, error) && is_read;
}

struct dump_shape shape_of_dump(struct heap_dump dump)
{
    struct dump_shape shape = {.dump = dump};
    for (size_t i = 0; i < dump.objects.count; i++) {
        for (enum layout_kind kind = 0; kind < LAYOUT_KINDS; kind++)
            shape.bytes[kind] += size_in(kind, &dump, &dump.objects.items[i]);
        if (size_in(LAYOUT_WIDE, &dump, &dump.objects.items[i]) >= LARGE_OBJECT_BYTES)
            APPEND(shape.large_objects, i);
    }
    return shape;
}

static bool parse(const char *path, void *parsed, struct evac_error *error)
{
    struct dump_shape *shape = parsed;
    if (!read_file(path, &shape->dump, error))
        return false;
    *shape = shape_of_dump(shape->dump);
    return true;
}

static void pass_vectors(struct array_pass *pass, void *parsed)
{
    struct dump_shape *shape = parsed;
    PASS_VECTOR(pass, shape->dump.objects);
    PASS_VECTOR(pass, shape->dump.references);
    PASS_VECTOR(pass, shape->dump.roots);
    PASS_VECTOR(pass, shape->dump.classes);
    PASS_VECTOR(pass, shape->large_objects);
}

static void release(void *parsed)
{
    struct dump_shape *shape = parsed;
    heap_dump_release(&shape->dump);
    free(shape->large_objects.items);
}

const struct dump_shape *load_dump_shape(const char *path, struct evac_error *error)
{
    static const struct file_parser parser = {"heap dump", sizeof(struct dump_shape), parse,
                                              pass_vectors, release};
    return loaded = parse_once(&parser, unescape_path(path), error);
}

struct dump_room measure_dump(const struct dump_shape *shape, enum layout_kind layout,
                              uint64_t region_bytes)
{
    struct dump_room room = {.young_bytes = shape->bytes[layout],
                             .table_bytes = shape->dump.objects.count * sizeof(struct object *)};
    FOR_EACH_VALUE (index, shape->large_objects) {
        uint64_t bytes = size_in(layout, &shape->dump, &shape->dump.objects.items[index]);
        if (is_humongous_in(region_bytes, bytes)) {
            room.young_bytes -= bytes;
            room.humongous_bytes += round_up(bytes, region_bytes);
        } else if (bytes >= LARGE_OBJECT_BYTES) {
            room.young_bytes += bytes;
        }
    }
    return room;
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
    for (size_t i = heap->class_count - first; i < loaded->dump.classes.count; i++) {
        const struct dump_class *class = &loaded->dump.classes.items[i];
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

/* The objects of the heap that is being built, by their references; 0 is null. */
static struct object **built;

static void build_humongous(struct builder *builder)
{
    const struct heap_dump *dump = &loaded->dump;
    uint32_t first_class = define_dump_classes(builder->heap, builder);
    free(built);
    built = allocate(dump->objects.count + 1, sizeof(struct object *));
    FOR_EACH_VALUE (index, loaded->large_objects) {
        const struct dump_object *object = &dump->objects.items[index];
        if (is_humongous_size(builder->heap,
                              size_in(builder->heap->view.layout.kind, dump, object)))
            built[index + 1] = new_like(builder, object, first_class);
    }
}

static struct object *build_dump(struct builder *builder, size_t live)
{
    (void)live;
    const struct heap_dump *dump = &loaded->dump;
    uint32_t first_class = define_dump_classes(builder->heap, builder);
    for (size_t i = 0; i < dump->objects.count && !builder->is_full; i++)
        if (!built[i + 1])
            built[i + 1] = new_like(builder, &dump->objects.items[i], first_class);
    for (size_t i = 0; i < dump->objects.count && !builder->is_full; i++) {
        const struct dump_object *object = &dump->objects.items[i];
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            link_to(builder, built[i + 1], slot,
                    built[dump->references.items[object->first_reference + slot]]);
    }
    for (size_t i = 0; i < dump->roots.count && !builder->is_full; i++)
        add_root(&builder->heap->roots, built[dump->roots.items[i]]);
    free(built);
    built = NULL;
    return NULL;
}

const struct shape heap_dump_shape = {"heap-dump", "the objects of --heap-dump", build_dump,
                                      .build_humongous = build_humongous};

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
