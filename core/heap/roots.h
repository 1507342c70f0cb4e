/*
 * References from outside the heap.
 *
 * Every pause scans all strong and weak roots. A JVM has too much compiled code for that, so code
 * roots are filed under the regions that they refer to, and scanned only with those regions.
 */
#pragma once

#include "heap/heap.h"

/* The constants of one compiled method. */
struct code_blob {
    atomic_bool claimed; /* in a pause: some worker has scanned it */
    uint32_t slot_count;
    struct slot slots[];
};

/* Adds a root at index `count`. False when out of memory. */
bool root_set_add(struct root_set *set, struct object *target);

/* False when out of memory. */
bool heap_add_code(struct heap *heap, struct object *const *targets, uint32_t count);

/* Files a blob under the region of `target`. Doing so twice is harmless. */
void heap_register_code_root(struct heap *heap, struct code_blob *blob,
                             const struct object *target);

/* The same, for all its targets. */
void heap_register_code(struct heap *heap, struct code_blob *blob);

/* Drops the roots of every kind. */
void roots_release(struct heap *heap);
