/* A heap dump with what HPROF leaves out: each object's region, age and true size. */
#pragma once

#include "import/heap_dump.h"
#include "import/stopped/region_table.h"
#include "import/stopped_heap.h"

struct whereabouts {
    uint8_t region_kind;
    uint8_t age;
};

struct placed_dump {
    struct heap_dump dump;           /* its classes' primitive bytes include HotSpot's own fields */
    struct region_table table;       /* with the dump's objects counted */
    struct whereabouts *whereabouts; /* by object */
    struct layout layout;
    uint64_t region_bytes;
};

/* Reads the dump and the ages. All else in `heap` must be set, and the rest zero. */
bool place_dump(const struct stopped_heap *files, struct placed_dump *heap,
                struct evac_error *error);
void placed_dump_release(struct placed_dump *heap);

static inline uint64_t region_bottom(const struct placed_dump *heap,
                                     const struct snapshot_region *region)
{
    return heap->table.heap_bottom + region->index * heap->region_bytes;
}

static inline bool is_young_object(const struct placed_dump *heap, size_t index)
{
    return heap->whereabouts[index].region_kind <= SNAPSHOT_SURVIVOR;
}

/* The size that the dump accounts for: too little for a class object or a stack chunk. */
uint64_t dumped_bytes(const struct placed_dump *heap, size_t index);

/* The distance to the next object, or to the top of its region. */
uint64_t room_for(const struct placed_dump *heap, const struct snapshot_region *region,
                  size_t index);
