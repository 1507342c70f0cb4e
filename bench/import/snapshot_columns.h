/* A snapshot as columns of varints: the body of its file, as docs/snapshots.md lays it out. */
#pragma once

#include "import/snapshot.h"

struct bytes {
    VECTOR_MEMBERS(uint8_t);
};

/* Appends a snapshot that has passed check_snapshot(). */
void encode_snapshot(const struct snapshot *snapshot, struct bytes *bytes);

/* Safe on any bytes, but the result is still to be checked. Release it either way. */
bool decode_snapshot(const uint8_t *bytes, size_t count, struct snapshot *snapshot,
                     struct evac_error *error);
