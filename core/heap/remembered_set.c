/* The hash set of cards behind a remembered set. */
#include "heap/remembered_set.h"

#include "platform/random.h"

#include <stdlib.h>
#include <string.h>

/* The cell that holds the card, or the empty one where it belongs. */
static uint32_t *find_cell(const struct remembered_set *set, uint32_t card)
{
    size_t mask = set->capacity - 1;
    size_t index = mix_bits(card) & mask;
    while (set->cells[index] != card && set->cells[index] != NO_CARD)
        index = (index + 1) & mask;
    return &set->cells[index];
}

static bool make_cells(struct remembered_set *set)
{
    set->cells = malloc(set->capacity * sizeof *set->cells);
    return set->cells && memset(set->cells, 0xff, set->capacity * sizeof *set->cells);
}

static bool grow(struct remembered_set *set)
{
    struct remembered_set grown = {.capacity = set->capacity ? 2 * set->capacity : 8};
    if (grown.capacity == 0 || !make_cells(&grown))
        return false;
    for (size_t i = 0; i < set->capacity; i++)
        if (set->cells[i] != NO_CARD)
            *find_cell(&grown, set->cells[i]) = set->cells[i];
    free(set->cells);
    set->cells = grown.cells;
    set->capacity = grown.capacity;
    return true;
}

bool remembered_set_add(struct remembered_set *set, uint32_t card)
{
    if (set->count >= set->capacity / 4 * 3 && !grow(set))
        return false;
    uint32_t *cell = find_cell(set, card);
    set->count += *cell == NO_CARD;
    *cell = card;
    return true;
}

bool remembered_set_contains(const struct remembered_set *set, uint32_t card)
{
    return set->count > 0 && *find_cell(set, card) == card;
}

void remembered_set_release(struct remembered_set *set)
{
    free(set->cells);
    *set = (struct remembered_set){0};
}

void remembered_set_remove_if(struct remembered_set *set,
                              bool (*is_stale)(const void *context, uint32_t card),
                              const void *context)
{
    size_t first = 0;
    while (first < set->capacity &&
           (set->cells[first] == NO_CARD || !is_stale(context, set->cells[first])))
        first++;
    struct remembered_set kept = {.capacity = set->capacity};
    if (first == set->capacity || !make_cells(&kept))
        return;
    for (size_t i = 0; i < set->capacity; i++)
        if (set->cells[i] != NO_CARD && !is_stale(context, set->cells[i])) {
            *find_cell(&kept, set->cells[i]) = set->cells[i];
            kept.count++;
        }
    free(set->cells);
    *set = kept;
}
