/* The LaTeX of a report: DIR/figures/NAME.tex, DIR/tables/NAME.tex, and DIR/index.tex for all. */
#pragma once

#include "render/table.h"

/* Start with `{.directory = DIR}`. After a failure, nothing more is written. */
struct latex_files {
    const char *directory;
    struct texts written; /* relative to it, and without ".tex" */
    bool has_failed;
    struct evac_error error;
};

void save_latex_figure(struct latex_files *files, const char *name, const char *caption);

/* A table_observer. The file is named after the first words of the table's title. */
void save_latex_table(void *latex_files, const struct table *table);

/* Writes the index, and releases `files`. False if any file could not be written. */
bool finish_latex_files(struct latex_files *files, struct evac_error *error);
