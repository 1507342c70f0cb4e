/* G1's table of regions, as JDK 17 to 25 print it in `jcmd PID VM.info`. */
#pragma once

#include "import/snapshot.h"

struct region_table {
    uint64_t heap_bottom;
    VECTOR_OF(struct snapshot_region) regions; /* by address, with no objects counted */
};

/* Lists every region: archive regions as old, and free ones as empty eden. Free `regions` either
 * way. */
bool read_region_table(const char *path, uint64_t region_bytes, struct region_table *table,
                       struct evac_error *error);
