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

/* A class object starts with its loader, signers and protection domain. */
enum { DUMPED_CLASS_REFERENCES = 3 };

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
    bool is_weak;        /* its first reference is the referent */
    bool is_stack_chunk; /* its instances end in frames, which the dump leaves out */
    bool is_class_cache; /* a class object holds each instance, in a field that is not dumped */
};

struct heap_dump {
    VECTOR_OF(struct dump_object) objects; /* by address */
    VECTOR_OF(uint64_t) references;        /* an object's index plus one, or 0 */
    VECTOR_OF(uint64_t) roots;             /* likewise */
    VECTOR_OF(uint64_t) class_roots;       /* likewise */
    VECTOR_OF(struct dump_class) classes;
    uint64_t dangling_references; /* to addresses at which the dump has no object; now null */
    uint32_t class_references;    /* those that java.lang.Class declares */
};

/* Release it either way. A fault in the file is named with its offset. */
bool read_heap_dump(struct input *input, struct heap_dump *dump, struct evac_error *error);

/*
 * The same, but as a collector sees the heap:
 *   - an instance's references are in the order of their addresses;
 *   - what class loaders hold is in `class_roots`, and no longer in `roots` or a class object.
 */
bool read_heap_dump_as_laid_out(struct input *input, struct heap_dump *dump,
                                struct evac_error *error);
void heap_dump_release(struct heap_dump *dump);
