/* What a figure shows, in a sentence or two worked out from its points. */
#pragma once

#include "render/figures/figure.h"

/* Of one page, from 0, of a chart that is drawn `per_page` panels at a time. */
const char *read_figure(const struct figure *figure, const struct chart *chart, size_t page,
                        size_t per_page);

/* Of all its pages together. */
const char *read_whole_figure(const struct figure *figure, const struct chart *chart, size_t pages);
