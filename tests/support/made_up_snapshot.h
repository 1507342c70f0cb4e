/* Seeded, valid snapshots that need no JVM. */
#pragma once

#include "import/snapshot.h"

struct snapshot_recipe {
    uint64_t seed;
    enum layout_kind layout;
    size_t region_bytes; /* 0 for 1 MiB */
    size_t objects; /* the young ones of each pause; about a fifth as many old ones are added */
    size_t pauses;  /* 0 for one */
};

/*
 * Each pause has every kind of region and of object, dead stretches, ages, weak references,
 * humongous arrays and old-to-young references. Every young object is strongly reachable, so
 * `jvm.copied_bytes` is the sum of their sizes. Release it with snapshot_release().
 */
struct snapshot make_up_snapshot(struct snapshot_recipe recipe);
