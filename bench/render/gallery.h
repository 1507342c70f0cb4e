/* A report's figures: each is a script in DIR/figures, which gnuplot draws for the page. */
#pragma once

#include "render/figures/figure.h"
#include "render/paper/latex_files.h"

enum image_format { IMAGE_SVG, IMAGE_PNG, IMAGE_PDF, IMAGE_FORMATS };

/* Which image files to write. SVG is always written, since the page shows it. */
struct figure_formats {
    bool is_wanted[IMAGE_FORMATS];
    bool is_for_paper;
};

/* From a comma list, which may be NULL. */
bool read_figure_formats(const char *list, struct figure_formats *formats,
                         struct evac_error *error);

/* Follows read_figure_formats(). `name` may be NULL. */
bool read_figure_style(const char *name, struct figure_formats *formats, struct evac_error *error);

struct gallery {
    FILE *page;
    const char *directory;
    struct figure_formats formats;
    struct latex_files latex; /* written only for a paper */
    size_t drawn;
    bool lacks_gnuplot;
    bool cannot_write; /* as on a full disk: then the page must not replace an earlier one */
    bool has_failed;   /* the first failure is in `error`; later figures are still tried */
    struct evac_error error;
};

/* Adds nothing if the chart has no panel. */
void gallery_add(struct gallery *gallery, const struct figure *figure, const struct chart *chart);
