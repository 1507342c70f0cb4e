/* A shape is a graph in eden with one root, in which every object is reachable. */
#pragma once

#include "scenes/builder.h"

struct shape {
    const char *name;
    const char *summary;
    /* Allocates `live` bytes, to within one element, and returns the root. */
    struct object *(*build)(struct builder *builder, size_t live);
};

/* NULL past the last one, or for an unknown name. */
const struct shape *shape_at(size_t index);
const struct shape *shape_named(const char *name);
