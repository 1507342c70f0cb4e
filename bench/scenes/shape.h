/* A shape is a graph in eden, in which every object is reachable. */
#pragma once

#include "model/params.h"
#include "scenes/builder.h"

extern const struct parameter shape_parameter, live_parameter, roots_parameter, chains_parameter,
    array_length_parameter;

/* Equal groups of elements, of which the last may be smaller. Each has one array of references. */
struct element_groups {
    size_t elements; /* in a whole group */
    size_t element_bytes;
    size_t fixed_bytes;
    size_t slots_per_element; /* in its array */
    struct object *(*build)(struct builder *builder, size_t elements);
};

/* How many whole groups make up a live size, and the elements of a further one, if any. */
struct group_counts {
    size_t whole;
    size_t in_last;
};

struct group_counts count_groups(struct element_groups groups, size_t live);

struct shape {
    const char *name;
    const char *summary;
    /* Allocates `live` bytes as laid out wide, to within one element, and returns the root. */
    struct object *(*build)(struct builder *builder, size_t live);
    /* The size of what it repeats, from which heaps are sized. NULL if no layout shrinks it. */
    size_t (*element_bytes)(struct layout layout);
    /* NULL unless it is an array of groups. `array_length` is that of the builder. */
    struct element_groups (*groups)(size_t array_length);
    /*
     * If not NULL, call it on the empty heap. It allocates the humongous objects while the free
     * regions are still in one run: a heap on several nodes is soon split up by other objects.
     */
    void (*build_humongous)(struct builder *builder);
    /* In place of `build`, for parts that share their addresses: `count` of `live` bytes each. */
    void (*build_together)(struct builder *builder, size_t live, struct object **tops,
                           size_t count);
};

/*
 * Builds the shape, and adds its roots to the heap's. With several, each root refers to a node, its
 * holder, which refers to an equal part of the shape. The holders are dealt out to the NUMA nodes,
 * so an engine that puts a copy beside its referrer sends each NUMA node an equal share.
 */
void build_shape(struct builder *builder, const struct shape *shape, size_t live);

/* At least 1. */
size_t root_count(const struct params *params);

/* What is left of `live` for each part, beside the holders. */
size_t part_bytes(size_t live, size_t roots);

/* Refuses more roots than a shape of `live` bytes has room for. */
bool check_roots(const struct params *params, size_t live, struct evac_error *error);

/* The shape "tree". */
struct object *build_tree(struct builder *builder, size_t live);

/* NULL past the last one. */
const struct shape *shape_at(size_t index);

/* NULL if the case has none. */
const struct shape *shape_of(const struct params *params);

/* About how many bytes it takes in a layout. Without a shape, `live`. */
uint64_t shape_bytes(const struct shape *shape, struct layout layout, uint64_t live);

void drop_unused_shape_parameters(struct params *params);
