/* Prints the rows of the table in docs/corpus.md: one for the first pause of each snapshot. */
#include "heap/cards.h"
#include "import/snapshot_file.h"
#include "stats/estimate.h"

#include <stdio.h>

struct description {
    struct numbers live_sizes;
    double young_bytes, live_bytes;
    double references, references_to_old; /* of live young objects; null is not counted */
    size_t cards;                         /* that hold a reference from old to young */
};

/* The index in `pause->regions` of each object's region. */
static size_t *find_regions(const struct snapshot_pause *pause)
{
    size_t *region_of = allocate(pause->objects.count, sizeof *region_of), object = 0;
    for (size_t region = 0; region < pause->regions.count; region++)
        for (uint32_t i = 0; i < pause->regions.items[region].object_count; i++)
            region_of[object++] = region;
    return region_of;
}

/* A snapshot has no field offsets, so an object's references are taken to follow its header. */
static struct description describe(const struct snapshot_jvm *jvm,
                                   const struct snapshot_pause *pause)
{
    struct description result = {0};
    struct layout layout = {.kind = jvm->layout};
    const struct snapshot_region *regions = pause->regions.items;
    size_t *region_of = find_regions(pause);
    const uint32_t *reference = pause->references.items;
    uint64_t last_card = UINT64_MAX;
    FOR_EACH (region, pause->regions)
        result.young_bytes += snapshot_region_is_young(region) ? (double)region->used_bytes : 0;
    for (size_t i = 0; i < pause->objects.count; i++) {
        const struct snapshot_object *object = &pause->objects.items[i];
        bool is_young = snapshot_region_is_young(&regions[region_of[i]]);
        if (is_young) {
            double bytes = (double)snapshot_object_bytes(layout, pause, object);
            APPEND(result.live_sizes, bytes);
            result.live_bytes += bytes;
        }
        uint64_t slots = regions[region_of[i]].index * jvm->region_bytes + object->offset +
                         array_bytes(layout, 0, 1);
        for (uint32_t slot = 0; slot < snapshot_slots(object); slot++, reference++) {
            if (*reference == 0)
                continue;
            bool is_to_young = snapshot_region_is_young(&regions[region_of[*reference - 1]]);
            uint64_t card = (slots + slot * slot_bytes(layout)) / CARD_BYTES;
            if (is_young) {
                result.references++;
                result.references_to_old += !is_to_young;
            } else if (is_to_young && card != last_card) {
                result.cards++;
                last_card = card;
            }
        }
    }
    free(region_of);
    return result;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct snapshot snapshot;
        struct evac_error error;
        if (!read_snapshot(argv[i], &snapshot, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 2;
        }
        const struct snapshot_pause *pause = &snapshot.pauses.items[0];
        struct description found = describe(&snapshot.jvm, pause);
        printf("| %s | %.1f | %.1f%% | %zu | %.0f | %.0f%% | %zu | %zu | %.2f |\n", argv[i],
               found.young_bytes / (1 << 20), 100 * found.live_bytes / found.young_bytes,
               found.live_sizes.count, quantile(&found.live_sizes, 0.5),
               100 * found.references_to_old / found.references, pause->roots.count, found.cards,
               pause->jvm.copied_bytes / (1 << 20));
        free(found.live_sizes.items);
        snapshot_release(&snapshot);
    }
    return 0;
}
