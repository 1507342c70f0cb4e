/* The part of a report that compares several results with the first. */
#pragma once

#include "model/result.h"
#include "render/gallery.h"

/*
 * How the hosts differ, how each scales, every case's ratio, and the cases that some lack. Nothing
 * if no two results have anything to compare, as with a run and a replayed log.
 */
void write_side_by_side(struct gallery *gallery, const struct results *all);
