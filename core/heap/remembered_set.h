/*
 * A region's remembered set: the cards that may hold a reference into it, in a hash set with linear
 * probing. Entries can be stale: the reference may be gone, or the card's region freed.
 */
#pragma once

#include "platform/basics.h"

#define NO_CARD UINT32_MAX

/* A zeroed struct is an empty set. */
struct remembered_set {
    uint32_t *cells; /* cards, and NO_CARD where empty */
    uint32_t capacity;
    uint32_t count;
};

/* False when out of memory. */
bool remembered_set_add(struct remembered_set *set, uint32_t card);
bool remembered_set_contains(const struct remembered_set *set, uint32_t card);
void remembered_set_release(struct remembered_set *set);

/* Removes the stale entries. If memory runs out it removes none, which is safe. */
void remembered_set_remove_if(struct remembered_set *set,
                              bool (*is_stale)(const void *context, uint32_t card),
                              const void *context);
