/*
 * A heap as a young or mixed pause finds it in a running program, built in one go.
 *
 * The old generation is half dead. Its live half is a tree of clusters, one on each card, in
 * shuffled order, so every region has references from all over the heap. Half of the young
 * survivors are one shape under a root; the others are small trees under old cards and code roots.
 * Old objects have one size in every layout, so each layout has the same cards and old regions.
 */
#pragma once

#include "scenes/shape.h"

enum { SHAPE_ROOT = 1 }; /* the shape's first, after the old tree's */

struct generations {
    size_t old_bytes;
    size_t live_bytes; /* of young objects, besides the weak references */
    const struct shape *shape;
    double card_density; /* the share of old cards with a reference to a young object */
    double refined;      /* the share of those that refinement has got to */
    size_t code_roots;
    size_t weak_references; /* and as many weak roots; half of the referents are dead */

    size_t tracked_count;    /* the first so many old regions get remembered sets, */
    struct region **tracked; /* and are listed here */
};

/* The part of the live bytes that is the shape. */
size_t generations_shape_bytes(const struct generations *generations);

/* The weak references and their referents, live or dead, as laid out wide. */
size_t generations_weak_bytes(const struct generations *generations);

/* Cards and code roots: each needs a node of its own. */
size_t generations_holders(const struct generations *generations);

/* Into an empty heap. False if it is too small. */
bool build_generations(struct builder *builder, const struct generations *generations);
