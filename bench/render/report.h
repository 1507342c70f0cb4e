/* DIR/index.html, which stands alone, and DIR/figures. */
#pragma once

#include "base/support.h"

/* From a comma list, or NULL for the default. A new array, or NULL. */
json_t *read_figure_formats(const char *list, struct evac_error *error);

/*
 * `results` is an array of loaded results, each with a `source`, the name that it goes by. The page
 * is written even if some figure cannot be drawn.
 */
enum exit_status write_report(json_t *results, const char *directory, const json_t *formats,
                              struct evac_error *error);
