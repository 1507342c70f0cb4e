/* The caption of a figure in a paper, which must do without a title and a page around it. */
#pragma once

#include "render/figures/figure.h"

/* `finding` is a sentence on what the data show, or NULL. `page` counts from 0. */
const char *paper_caption(const struct figure *figure, const struct chart *chart,
                          const char *finding, size_t page, size_t pages);
