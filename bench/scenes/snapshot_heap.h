/* Rebuilds a snapshot's heap: regions, dead stretches, ages, roots and old-to-young cards. */
#pragma once

#include "import/snapshot.h"
#include "scenes/builder.h"

/* One pause's heap, `tiles` times over. Tiles share no object. */
struct snapshot_scene {
    const struct snapshot *snapshot;
    size_t pause;
    uint32_t tiles;
};

/* Of all tiles together. */
struct snapshot_sizes {
    uint64_t young_regions;
    uint64_t old_regions; /* humongous ones included */
    uint64_t humongous_regions;
    uint64_t young_bytes; /* dead stretches included */
    uint64_t live_bytes;  /* of the young objects, which is what the pause must copy */
    uint64_t live_objects;
    uint64_t table_bytes; /* what building takes outside the heap */
};

/* In another layout or region size than the captured one, the objects are laid out afresh. */
struct snapshot_sizes measure_snapshot(const struct snapshot_scene *scene, enum layout_kind layout,
                                       size_t region_bytes);

/*
 * Into the builder's heap, which is empty. Sets `is_full` if it is too small. Afterwards none of
 * the heap is in a cache.
 */
void build_snapshot(struct builder *builder, const struct snapshot_scene *scene);
