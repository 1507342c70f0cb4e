/*
 * The structure of a Java heap, from an HPROF file. No name, string or field value is kept.
 *
 * A class object becomes an array of its static references, and a root, as in a young pause. The
 * referent of a weak or phantom reference is weak; those of soft and final ones are strong.
 */
#pragma once

#include "base/input.h"
#include "base/vector.h"

/* Instances have the index of their class, which is below these. */
enum { DUMP_CLASS_OBJECT = INT32_MAX - 2, DUMP_REFERENCE_ARRAY, DUMP_PRIMITIVE_ARRAY };

struct dump_object {
    uint64_t address;
    uint64_t first_reference;
    uint32_t kind;
    uint32_t length; /* in references; of a primitive array, in bytes */
};

struct dump_class {
    uint64_t instances;
    uint32_t references; /* with the inherited ones */
    uint32_t primitive_bytes;
    bool is_weak; /* its first reference is the referent */
};

struct heap_dump {
    VECTOR_OF(struct dump_object) objects; /* by address */
    VECTOR_OF(uint64_t) references;        /* an object's index plus one, or 0 */
    VECTOR_OF(uint64_t) roots;             /* likewise */
    VECTOR_OF(struct dump_class) classes;
    uint64_t dangling_references; /* to addresses at which the dump has no object; now null */
};

/* Release it either way. A fault in the file is named with its offset. */
bool read_heap_dump(struct input *input, struct heap_dump *dump, struct evac_error *error);
void heap_dump_release(struct heap_dump *dump);
