/* A contrast in a report. */
#pragma once

#include "model/contrast.h"
#include "render/gallery.h"

/* Its findings, as a list. */
void write_contrast_findings(FILE *page, const struct contrast *contrast);

/* A figure and a table for each benchmark. */
void write_contrast_section(struct gallery *gallery, const struct contrast *contrast);
