/* A report's figures: each a script in DIR/figures, drawn by gnuplot and set into the page. */
#pragma once

#include "render/figures/figure.h"

struct gallery {
    FILE *page;
    char *directory;
    const json_t *formats; /* names; "svg" is always among them */
    size_t drawn;
    bool lacks_gnuplot;
    bool cannot_write; /* as on a full disk: then the page must not replace a better one */
    bool has_failed;   /* the first failure is in `error`; later figures are still tried */
    struct evac_error error;
};

/* Adds nothing if the chart has no panel. */
void gallery_add(struct gallery *gallery, const struct figure *figure, const struct chart *chart);
