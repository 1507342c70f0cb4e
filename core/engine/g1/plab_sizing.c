/* G1's PLAB sizing: a decaying average of the space that past pauses used. */
#include "engine/g1/plab_sizing.h"

enum {
    TARGET_WASTE_PERCENT = 10,        /* TargetPLABWastePct */
    LAST_PLAB_OCCUPANCY_PERCENT = 50, /* G1LastPLABAverageOccupancy */
    SAMPLE_WEIGHT_PERCENT = 75,       /* PLABWeight */
};

struct plab_sizing plab_sizing_initial(enum space space)
{
    return (struct plab_sizing){.total_bytes = (space == SPACE_OLD ? 1024.0 : 4096.0) * WORD_BYTES};
}

void plab_sizing_update(struct plab_sizing *sizing, const struct lab_stats *totals,
                        size_t region_end_waste_bytes)
{
    size_t used = totals->allocated_bytes - totals->wasted_bytes - totals->unused_bytes;
    used -= min_size(used, region_end_waste_bytes);
    double sample = (double)used * TARGET_WASTE_PERCENT / LAST_PLAB_OCCUPANCY_PERCENT;

    sizing->samples++;
    double weight = (double)max_size(SAMPLE_WEIGHT_PERCENT, 100 / sizing->samples) / 100;
    sizing->total_bytes += weight * (sample - sizing->total_bytes);
}

size_t plab_sizing_bytes(const struct plab_sizing *sizing, unsigned workers, size_t region_bytes)
{
    size_t words = (size_t)sizing->total_bytes / WORD_BYTES / workers;
    return min_size(max_size(words * WORD_BYTES, MIN_LAB_BYTES), region_bytes / 2);
}
