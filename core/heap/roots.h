/*
 * Roots: references from outside the heap.
 *
 * Every pause scans all strong and weak roots. A JVM has too much compiled code for that, so each
 * region lists the code that refers into it, and a pause scans only its collection set's lists.
 */
#pragma once

#include "heap/heap.h"

/* The references embedded in one compiled method (HotSpot's nmethod). */
struct code_blob {
    atomic_bool claimed; /* in a pause: some worker has scanned it */
    uint32_t slot_count;
    struct slot slots[];
};

/* Adds a root at index `count`. False when out of memory. */
bool root_set_add(struct root_set *set, struct object *target);

/* Adds a code blob with these references. False when out of memory. */
bool heap_add_code(struct heap *heap, struct object *const *targets, uint32_t count);

/* Adds a blob to the code roots of `target`'s region. A duplicate is harmless. */
void heap_register_code_root(struct heap *heap, struct code_blob *blob,
                             const struct object *target);

/* Registers a blob with the region of each of its targets. */
void heap_register_code(struct heap *heap, struct code_blob *blob);

/* Drops the roots of every kind. */
void roots_release(struct heap *heap);
