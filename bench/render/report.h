/* A report: DIR/index.html, which needs no other file, and DIR/figures. */
#pragma once

#include "base/exit_status.h"
#include "model/result.h"
#include "render/gallery.h"

/* Each result must have a `source`. The page is written even if some figure cannot be drawn. */
enum exit_status write_report(const struct results *results, const char *directory,
                              struct figure_formats formats, struct evac_error *error);
