/* The part of a report that sets several results against the first. */
#pragma once

#include "render/gallery.h"

/* What differs between them, how each scales, the ratio of every case, and the cases that some
 * lack. */
void write_side_by_side(struct gallery *gallery, const json_t *results);
