/* A heap dump as a shape: its objects in eden, in the order of their addresses, with its roots. */
#pragma once

#include "import/heap_dump.h"
#include "model/case_facts.h"
#include "scenes/shape.h"

extern const struct parameter heap_dump_parameter;

struct dump_shape {
    struct heap_dump dump;
    uint64_t bytes[LAYOUT_KINDS];
    VECTOR_OF(size_t) large_objects; /* their indexes */
};

/* Takes over the dump. */
struct dump_shape shape_of_dump(struct heap_dump dump);

/* NULL if it cannot be read. It is read once for a run and its forks, and lasts until exit. */
const struct dump_shape *load_dump_shape(const char *path, struct evac_error *error);

struct dump_room {
    uint64_t young_bytes;     /* with what large objects may waste of their regions */
    uint64_t humongous_bytes; /* in whole regions */
    uint64_t table_bytes;     /* what building takes outside the heap */
};

struct dump_room measure_dump(const struct dump_shape *shape, enum layout_kind layout,
                              uint64_t region_bytes);

/* Checks that the layout's headers have room for the dump's classes, beside every heap's own. */
bool check_dump_classes(const struct dump_shape *shape, enum layout_kind layout,
                        struct evac_error *error);

/* Builds the dump that was loaded last, whatever `live` is. It adds the roots itself. */
extern const struct shape heap_dump_shape;

/* Counts and histograms, with nothing of the application's. It lasts until the program exits. */
struct dump_profile *describe_dump(const struct dump_shape *shape);
