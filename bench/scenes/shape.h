/* A shape is a graph in eden with one root, in which every object is reachable. */
#pragma once

#include "model/params.h"
#include "scenes/builder.h"

extern const struct parameter shape_parameter, live_parameter, chains_parameter,
    array_length_parameter;

struct shape {
    const char *name;
    const char *summary;
    /* Allocates `live` bytes as laid out wide, to within one element, and returns the root. */
    struct object *(*build)(struct builder *builder, size_t live);
    /* The size of what it repeats, from which heaps are sized. NULL if no layout shrinks it. */
    size_t (*element_bytes)(struct layout layout);
};

/* The shape "tree". */
struct object *build_tree(struct builder *builder, size_t live);

/* NULL past the last one. */
const struct shape *shape_at(size_t index);

/* NULL if the case has none. */
const struct shape *shape_of(const struct params *params);

/* About how many bytes it takes in a layout. Without a shape, `live`. */
uint64_t shape_bytes(const struct shape *shape, struct layout layout, uint64_t live);

void drop_unused_shape_parameters(struct params *params);
