/*
 * Where the objects of a snapshot's pause go in a heap of some layout and region size.
 *
 * In the captured ones, every region and offset is the JVM's. Otherwise the regions of each kind
 * are filled afresh, in the same order, and dead stretches grow or shrink as the objects do. An
 * object of over half a region is humongous, and one that no longer is becomes old.
 */
#pragma once

#include "heap/heap.h"
#include "import/snapshot.h"

/* A region, or all the regions of one humongous object. */
struct placed_region {
    enum region_kind kind;
    uint64_t used_bytes;
};

struct location {
    uint32_t region; /* an index into the placement's regions */
    uint32_t offset;
};

/*
 * A gap between objects, or before a region's top, is large enough for a filler. The one exception
 * is a single word behind an old object that is address-only, which can grow to cover it.
 */
struct snapshot_placement {
    VECTOR_OF(struct placed_region) regions;
    struct location *locations; /* for each object */
};

struct snapshot_placement place_snapshot(const struct snapshot_jvm *jvm,
                                         const struct snapshot_pause *pause,
                                         enum layout_kind layout, size_t region_bytes);
void snapshot_placement_release(struct snapshot_placement *placement);
#define AUTO_PLACEMENT AUTO_RELEASE(snapshot_placement_release)

static inline enum region_kind placed_kind(const struct snapshot_placement *placement,
                                           size_t object)
{
    return placement->regions.items[placement->locations[object].region].kind;
}

static inline bool is_young_kind(enum region_kind kind)
{
    return kind == REGION_EDEN || kind == REGION_SURVIVOR;
}
