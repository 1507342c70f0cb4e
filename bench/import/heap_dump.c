/* Reads HPROF in one pass. Memory grows with what has been read, never with a length that the
 * file declares. */
#include "import/heap_dump.h"

#include "import/hprof_stream.h"
#include "import/id_table.h"

#include <stdlib.h>
#include <string.h>

enum record_tag {
    TAG_STRING = 0x01,
    TAG_LOAD_CLASS = 0x02,
    TAG_HEAP = 0x0c,
    TAG_SEGMENT = 0x1c,
    TAG_END = 0x2c
};
enum heap_tag {
    TAG_BOOT_CLASS_ROOT = 0x05,
    TAG_CLASS = 0x20,
    TAG_INSTANCE,
    TAG_REFERENCE_ARRAY,
    TAG_PRIMITIVE_ARRAY,
    TAG_UNKNOWN_ROOT = 0xff
};
enum { TYPE_REFERENCE = 2, MOST_SUPERCLASSES = 256 };

/* The only names that matter. */
enum known_name {
    NAME_OTHER,
    NAME_REFERENT,
    NAME_REFERENCE,
    NAME_WEAK_REFERENCE,
    NAME_CLASS,
    NAME_CLASS_CACHE,
    NAME_STACK_CHUNK,
    NAME_CONSTANTS
};

static const struct {
    const char *text;
    enum known_name name;
} known_names[] = {
    {"referent", NAME_REFERENT},
    {"java/lang/ref/Reference", NAME_REFERENCE},
    {"java/lang/ref/WeakReference", NAME_WEAK_REFERENCE},
    {"java/lang/ref/PhantomReference", NAME_WEAK_REFERENCE},
    {"java/lang/Class", NAME_CLASS},
    {"java/lang/Class$AnnotationData", NAME_CLASS_CACHE},
    {"java/lang/Class$ReflectionData", NAME_CLASS_CACHE},
    {"java/lang/ClassValue$ClassValueMap", NAME_CLASS_CACHE},
    {"sun/reflect/annotation/AnnotationType", NAME_CLASS_CACHE},
    {"sun/reflect/generics/repository/ClassRepository", NAME_CLASS_CACHE},
    {"jdk/internal/vm/StackChunk", NAME_STACK_CHUNK},
    {"<resolved_references>", NAME_CONSTANTS}, /* dumped as if it were a static field */
};

struct field {
    uint8_t bytes; /* 0 for a reference */
    bool is_referent;
};

struct declaration {
    uint64_t superclass_id;
    size_t superclass; /* its index plus one, or 0: known from the first instance on */
    size_t first_field;
    size_t field_count;
    enum known_name name;
};

struct reader {
    struct hprof_stream stream;
    struct heap_dump *dump;
    struct id_table names;       /* of strings, to enum known_name */
    struct id_table class_names; /* of classes, likewise */
    struct id_table classes;     /* to an index plus one */
    VECTOR_OF(struct declaration) declarations;
    VECTOR_OF(struct field) fields;
    bool is_as_laid_out;
    bool lists_fields_backwards; /* older releases dump a class's last field first */
};

static void read_string(struct reader *reader)
{
    struct hprof_stream *stream = &reader->stream;
    uint64_t id = hprof_id(stream), length = stream->record_end - stream->offset;
    char text[48] = {0};
    for (size_t i = 0; length < sizeof text && i < length; i++)
        text[i] = (char)hprof_number(stream, 1);
    for (size_t i = 0; i < COUNT_OF(known_names); i++)
        if (same_text(text, known_names[i].text))
            id_table_put(&reader->names, id, known_names[i].name);
}

static void read_loaded_class(struct reader *reader)
{
    hprof_skip(&reader->stream, 4);
    uint64_t id = hprof_id(&reader->stream);
    hprof_skip(&reader->stream, 4);
    uint64_t name = id_table_get(&reader->names, hprof_id(&reader->stream));
    if (name != NAME_OTHER)
        id_table_put(&reader->class_names, id, name);
}

/* The size of a value of the type that follows; 0 for a reference. */
static uint8_t read_type(struct reader *reader)
{
    static const uint8_t primitive_bytes[] = {[4] = 1, 2, 4, 8, 1, 2, 4, 8};
    uint64_t type = hprof_number(&reader->stream, 1);
    uint8_t bytes = type < COUNT_OF(primitive_bytes) ? primitive_bytes[type] : 0;
    if (bytes == 0 && type != TYPE_REFERENCE)
        hprof_fail(&reader->stream, "there is no field type %u", (unsigned)type);
    return bytes;
}

static void read_value(struct reader *reader, uint8_t bytes)
{
    if (bytes > 0)
        hprof_skip(&reader->stream, bytes);
    else
        APPEND(reader->dump->references, hprof_id(&reader->stream));
}

static struct dump_object start_object(struct reader *reader, uint32_t kind)
{
    struct dump_object object = {hprof_id(&reader->stream), reader->dump->references.count, kind,
                                 0};
    hprof_skip(&reader->stream, 4);
    return object;
}

static void add_object(struct reader *reader, struct dump_object object)
{
    if (object.kind != DUMP_PRIMITIVE_ARRAY)
        object.length = (uint32_t)(reader->dump->references.count - object.first_reference);
    APPEND(reader->dump->objects, object);
}

static void read_static_field(struct reader *reader)
{
    uint64_t name = id_table_get(&reader->names, hprof_id(&reader->stream));
    uint8_t bytes = read_type(reader);
    if (reader->is_as_laid_out && name == NAME_CONSTANTS && bytes == 0)
        APPEND(reader->dump->class_roots, hprof_id(&reader->stream));
    else
        read_value(reader, bytes);
}

static void read_class(struct reader *reader)
{
    struct hprof_stream *stream = &reader->stream;
    struct dump_object object = start_object(reader, DUMP_CLASS_OBJECT);
    struct declaration declaration = {
        .superclass_id = hprof_id(stream),
        .first_field = reader->fields.count,
        .name = (enum known_name)id_table_get(&reader->class_names, object.address)};
    for (int i = 0; i < DUMPED_CLASS_REFERENCES; i++)
        read_value(reader, 0);
    hprof_skip(stream, 2 * (uint64_t)stream->id_bytes + 4);
    for (uint64_t left = hprof_number(stream, 2); left > 0 && !stream->has_failed; left--) {
        hprof_skip(stream, 2); /* an index in the constant pool */
        read_value(reader, read_type(reader));
    }
    for (uint64_t left = hprof_number(stream, 2); left > 0 && !stream->has_failed; left--)
        read_static_field(reader);
    for (uint64_t left = hprof_number(stream, 2); left > 0 && !stream->has_failed; left--) {
        bool is_referent = id_table_get(&reader->names, hprof_id(stream)) == NAME_REFERENT &&
                           declaration.name == NAME_REFERENCE;
        struct field field = {read_type(reader), is_referent};
        APPEND(reader->fields, field);
        if (is_referent) /* which is declared first */
            reader->lists_fields_backwards = declaration.field_count > 0;
        reader->dump->class_references += declaration.name == NAME_CLASS && field.bytes == 0;
        declaration.field_count++;
    }
    APPEND(reader->declarations, declaration);
    APPEND(reader->dump->classes, (struct dump_class){0});
    id_table_put(&reader->classes, object.address, reader->declarations.count);
    if (reader->is_as_laid_out)
        APPEND(reader->dump->class_roots, object.address);
    else
        APPEND(reader->dump->roots, object.address);
    add_object(reader, object);
}

static void reverse_references_from(struct heap_dump *dump, size_t first)
{
    for (size_t end = dump->references.count; first + 1 < end; first++, end--) {
        uint64_t *references = dump->references.items, last = references[end - 1];
        references[end - 1] = references[first];
        references[first] = last;
    }
}

/* Reads the fields that one class declares, and adds them to `layout`. Returns its superclass. */
static size_t read_fields(struct reader *reader, size_t class, const struct dump_object *object,
                          struct dump_class *layout, size_t *referent)
{
    struct declaration *declaration = &reader->declarations.items[class - 1];
    layout->is_weak |= declaration->name == NAME_WEAK_REFERENCE;
    layout->is_stack_chunk |= declaration->name == NAME_STACK_CHUNK;
    layout->is_class_cache |= declaration->name == NAME_CLASS_CACHE;
    size_t first_reference = reader->dump->references.count;
    for (size_t i = 0; i < declaration->field_count && !reader->stream.has_failed; i++) {
        struct field field = reader->fields.items[declaration->first_field + i];
        if (field.is_referent && field.bytes == 0)
            *referent = object->first_reference + layout->references;
        layout->references += field.bytes == 0;
        layout->primitive_bytes += field.bytes;
        read_value(reader, field.bytes);
    }
    if (reader->is_as_laid_out && !reader->lists_fields_backwards)
        reverse_references_from(reader->dump, first_reference);
    if (declaration->superclass_id != 0 && declaration->superclass == 0 &&
        !(declaration->superclass = id_table_get(&reader->classes, declaration->superclass_id)))
        hprof_fail(&reader->stream, "an instance comes before the dump of its superclass");
    return declaration->superclass;
}

static void read_instance(struct reader *reader)
{
    struct hprof_stream *stream = &reader->stream;
    struct dump_object object = start_object(reader, 0);
    size_t class = id_table_get(&reader->classes, hprof_id(stream)), referent = SIZE_MAX, depth = 0;
    uint64_t bytes = hprof_number(stream, 4), end = stream->offset + bytes;
    if (hprof_expect(stream, bytes) && class == 0)
        hprof_fail(stream, "an instance comes before the dump of its class");
    if (stream->has_failed)
        return;

    object.kind = (uint32_t)(class - 1);
    struct dump_class layout = {.instances =
                                    reader->dump->classes.items[object.kind].instances + 1};
    while (class != 0 && depth++ < MOST_SUPERCLASSES)
        class = read_fields(reader, class, &object, &layout, &referent);
    if (class != 0 || stream->offset != end)
        hprof_fail(stream, "an impossible length: an instance's is not that of its class's fields");
    layout.is_weak &= referent != SIZE_MAX && !stream->has_failed;
    if (reader->is_as_laid_out) { /* a superclass's fields are dumped last, and lie first */
        reverse_references_from(reader->dump, object.first_reference);
    } else if (layout.is_weak) {
        uint64_t *references = reader->dump->references.items,
                 first = references[object.first_reference];
        references[object.first_reference] = references[referent];
        references[referent] = first;
    }
    reader->dump->classes.items[object.kind] = layout;
    add_object(reader, object);
}

static void read_array(struct reader *reader, uint32_t kind)
{
    struct hprof_stream *stream = &reader->stream;
    struct dump_object object = start_object(reader, kind);
    uint64_t length = hprof_number(stream, 4);
    if (kind == DUMP_PRIMITIVE_ARRAY) {
        uint64_t bytes = length * read_type(reader);
        hprof_skip(stream, bytes);
        object.length = (uint32_t)bytes;
    } else {
        hprof_id(stream);
        for (hprof_expect(stream, length * stream->id_bytes); length > 0 && !stream->has_failed;
             length--)
            read_value(reader, 0);
    }
    add_object(reader, object);
}

/* Android adds kinds of root, an array without its data, and the name of a heap. */
static bool is_android_tag(uint64_t tag)
{
    return (tag >= 0x89 && tag <= 0x8e) || tag == 0x90 || tag == 0xc3 || tag == 0xfe;
}

static void read_heap_record(struct reader *reader)
{
    /* What follows each kind of root's identifier. That of tag 1 has a second one instead. */
    static const uint8_t root_tails[] = {[2] = 8, [3] = 8, [4] = 4, [6] = 4, [8] = 8};
    struct hprof_stream *stream = &reader->stream;
    uint64_t tag = hprof_number(stream, 1);
    if (tag == TAG_CLASS) {
        read_class(reader);
    } else if (tag == TAG_INSTANCE) {
        read_instance(reader);
    } else if (tag == TAG_REFERENCE_ARRAY || tag == TAG_PRIMITIVE_ARRAY) {
        read_array(reader,
                   tag == TAG_REFERENCE_ARRAY ? DUMP_REFERENCE_ARRAY : DUMP_PRIMITIVE_ARRAY);
    } else if (tag == TAG_BOOT_CLASS_ROOT && reader->is_as_laid_out) {
        hprof_id(stream); /* it is among the class roots */
    } else if (tag == TAG_UNKNOWN_ROOT || (tag > 0 && tag < COUNT_OF(root_tails))) {
        APPEND(reader->dump->roots, hprof_id(stream));
        hprof_skip(stream, tag == TAG_UNKNOWN_ROOT ? 0
                           : tag == 1              ? stream->id_bytes
                                                   : root_tails[tag]);
    } else if (is_android_tag(tag)) {
        hprof_fail(
            stream,
            "an Android (ART) dump, by its heap record %#x; convert it with the Android SDK's "
            "'hprof-conv IN OUT'",
            (unsigned)tag);
    } else {
        hprof_fail(stream, "there is no heap record %#x in HotSpot's format", (unsigned)tag);
    }
}

static bool read_header(struct hprof_stream *stream)
{
    char text[sizeof "JAVA PROFILE 1.0.2"];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)hprof_number(stream, 1);
    if (strncmp(text, "JAVA PROFILE 1.0.", 17) != 0)
        return FAIL(stream->error,
                    "%s is not an HPROF heap dump; 'jcmd PID GC.heap_dump FILE' writes one",
                    stream->input->path);
    stream->id_bytes = (unsigned)hprof_number(stream, 4);
    if (stream->id_bytes != 4 && stream->id_bytes != 8)
        hprof_fail(stream, "an impossible length: identifiers of %u bytes", stream->id_bytes);
    hprof_skip(stream, 8);
    return !stream->has_failed;
}

static bool read_records(struct reader *reader)
{
    struct hprof_stream *stream = &reader->stream;
    bool is_complete = false;
    while (!stream->has_failed && !is_complete) {
        stream->record_end = UINT64_MAX;
        uint64_t tag = hprof_number(stream, 1);
        hprof_skip(stream, 4);
        uint64_t length = hprof_number(stream, 4);
        stream->record_end = stream->offset + length;
        if (tag == TAG_STRING)
            read_string(reader);
        else if (tag == TAG_LOAD_CLASS)
            read_loaded_class(reader);
        while ((tag == TAG_HEAP || tag == TAG_SEGMENT) && !stream->has_failed &&
               stream->offset < stream->record_end)
            read_heap_record(reader);
        hprof_skip(stream, stream->record_end - stream->offset);
        is_complete = tag == TAG_HEAP || tag == TAG_END;
    }
    if (reader->dump->objects.count == 0)
        hprof_fail(stream, "the dump has no object");
    return !stream->has_failed;
}

static int by_address(const void *left, const void *right)
{
    uint64_t a = ((const struct dump_object *)left)->address,
             b = ((const struct dump_object *)right)->address;
    return (a > b) - (a < b);
}

/* Most objects lie near the one that refers to them, so the search widens from there. */
static uint64_t resolve(struct heap_dump *dump, uint64_t address, size_t near)
{
    const struct dump_object *objects = dump->objects.items;
    if (address == 0)
        return 0;
    size_t low = near, high = near + 1;
    for (size_t step = 1; low > 0 && objects[low].address > address; step *= 4)
        low -= min_size(step, low);
    for (size_t step = 1; high < dump->objects.count && objects[high].address <= address; step *= 4)
        high = min_size(high + step, dump->objects.count);
    while (high - low > 1)
        *(objects[low + (high - low) / 2].address <= address ? &low : &high) =
            low + (high - low) / 2;
    dump->dangling_references += objects[low].address != address;
    return objects[low].address == address ? low + 1 : 0;
}

static void link_objects(struct heap_dump *dump)
{
    qsort(dump->objects.items, dump->objects.count, sizeof *dump->objects.items, by_address);
    for (size_t i = 0; i < dump->objects.count; i++) {
        const struct dump_object *object = &dump->objects.items[i];
        for (size_t slot = 0; object->kind != DUMP_PRIMITIVE_ARRAY && slot < object->length; slot++)
            dump->references.items[object->first_reference + slot] =
                resolve(dump, dump->references.items[object->first_reference + slot], i);
    }
    for (size_t i = 0; i < dump->roots.count; i++)
        dump->roots.items[i] = resolve(dump, dump->roots.items[i], 0);
    FOR_EACH (root, dump->class_roots)
        *root = resolve(dump, *root, 0);
}

static bool read_dump(struct input *input, bool is_as_laid_out, struct heap_dump *dump,
                      struct evac_error *error)
{
    *dump = (struct heap_dump){0};
    struct reader reader = {.stream = {.input = input, .record_end = UINT64_MAX, .error = error},
                            .dump = dump,
                            .is_as_laid_out = is_as_laid_out};
    bool is_read = read_header(&reader.stream) && read_records(&reader);
    if (is_read)
        link_objects(dump);
    free(reader.names.cells);
    free(reader.class_names.cells);
    free(reader.classes.cells);
    free(reader.declarations.items);
    free(reader.fields.items);
    return is_read;
}

bool read_heap_dump(struct input *input, struct heap_dump *dump, struct evac_error *error)
{
    return read_dump(input, false, dump, error);
}

bool read_heap_dump_as_laid_out(struct input *input, struct heap_dump *dump,
                                struct evac_error *error)
{
    return read_dump(input, true, dump, error);
}

void heap_dump_release(struct heap_dump *dump)
{
    free(dump->objects.items);
    free(dump->references.items);
    free(dump->roots.items);
    free(dump->class_roots.items);
    free(dump->classes.items);
}
