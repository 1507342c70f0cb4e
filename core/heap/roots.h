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
    uint64_t storage[]; /* the slots */
};

static inline struct slot *code_slot(struct layout layout, const struct code_blob *blob,
                                     size_t index)
{
    return slot_at(layout, (const struct slot *)blob->storage, index);
}

static inline struct slot *root_slot(const struct root_set *set, size_t index)
{
    return slot_at(set->layout, set->slots, index);
}

static inline struct object *root_load(const struct root_set *set, size_t index)
{
    return slot_load(set->layout, root_slot(set, index));
}

static inline void root_store(struct root_set *set, size_t index, struct object *target)
{
    slot_store(set->layout, root_slot(set, index), target);
}

/* Adds a root at index `count`. False when out of memory. */
bool root_set_add(struct root_set *set, struct object *target);

/* Makes room for `more` roots past the last. False when out of memory. */
bool root_set_reserve(struct root_set *set, size_t more);

/* Adds a code blob with these references. False when out of memory. */
bool heap_add_code(struct heap *heap, struct object *const *targets, uint32_t count);

/* Adds a blob to the code roots of `target`'s region. A duplicate is harmless. */
void heap_register_code_root(struct heap *heap, struct code_blob *blob,
                             const struct object *target);

/* Registers a blob with the region of each of its targets. */
void heap_register_code(struct heap *heap, struct code_blob *blob);

/* Drops the roots of every kind. */
void roots_release(struct heap *heap);
