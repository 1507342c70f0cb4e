/*
 * --pinned-share: JNI critical sections, as a collector sees them. Before each pause they pin a
 * share of the young regions, evenly spread, and each lets go some pauses later.
 */
#pragma once

#include "heap/heap.h"
#include "model/params.h"

extern const struct parameter pinned_share_parameter, pinned_pauses_parameter;

struct pins {
    double share;
    uint64_t pauses;       /* that one pin lasts */
    double owed;           /* the fraction of a region that rounding has left for the next pause */
    uint64_t *pauses_left; /* for each pinned region */
};

/* For a case with an engine. Refuses one that would move pinned arrays. */
bool resolve_pins(struct params *params, struct evac_error *error);

struct pins pins_for(const struct params *params, const struct heap *heap);
void pins_release(struct pins *pins);

/* Before each pause that moves objects: releases the pins whose time is up, and sets new ones. */
void pins_renew(struct pins *pins, struct heap *heap);
