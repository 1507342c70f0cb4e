/* A report: DIR/index.html, which needs no other file, and DIR/figures. */
#pragma once

#include "base/exit_status.h"
#include "model/contrast.h"
#include "model/logs/log_comparison.h"
#include "model/result.h"
#include "model/trend/trend.h"
#include "render/gallery.h"
#include "render/metrics/metric_choice.h"

/* What the user asks a report to show besides its usual sections. */
struct report_extras {
    struct metrics metrics;
    const struct contrast *contrast;   /* may be NULL */
    const struct log_comparison *logs; /* may be NULL */
    const struct trend *trend;         /* may be NULL */
    struct texts skipped;              /* why files could not be read */
};

/* Each result must have a `source`. The page is written even if some figure cannot be drawn. */
enum exit_status write_report(const struct results *results, const char *directory,
                              struct figure_formats formats, const struct report_extras *extras,
                              struct evac_error *error);
