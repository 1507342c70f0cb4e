/* A report's section on the counted cases. */
#pragma once

#include "render/gallery.h"

/* Writes nothing if none of the cases is counted. */
void write_count_section(struct gallery *gallery, const struct cases *cases);
