/*
 * G1's adaptive PLAB size for one space. It aims at five PLABs per worker and pause, so that a
 * half-full last one wastes 10%.
 */
#pragma once

#include "engine/lab.h"

struct plab_sizing {
    double total_bytes; /* for all workers together */
    unsigned samples;
};

/* The size before any pause: YoungPLABSize or OldPLABSize. */
struct plab_sizing plab_sizing_initial(enum space space);

void plab_sizing_update(struct plab_sizing *sizing, const struct lab_stats *totals,
                        size_t region_end_waste_bytes);

size_t plab_sizing_bytes(const struct plab_sizing *sizing, unsigned workers, size_t region_bytes);
