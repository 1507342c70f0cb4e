/* A shape is a graph in eden with one root, in which every object is reachable. */
#pragma once

#include "model/params.h"
#include "scenes/builder.h"

extern const struct parameter shape_parameter, live_parameter, chains_parameter,
    array_length_parameter;

struct shape {
    const char *name;
    const char *summary;
    /* Allocates `live` bytes, to within one element, and returns the root. */
    struct object *(*build)(struct builder *builder, size_t live);
};

/* The shape "tree". */
struct object *build_tree(struct builder *builder, size_t live);

/* NULL past the last one. */
const struct shape *shape_at(size_t index);

/* NULL if the case has none. */
const struct shape *shape_of(const struct params *params);

void drop_unused_shape_parameters(struct params *params);
