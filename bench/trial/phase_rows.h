/* The rows of gc+phases in each JDK release, as far as our pause has them. */
#pragma once

#include "record/metrics.h"

enum row_style {
    ROW_USUAL,
    ROW_ONE_TIME, /* a phase of the workers, for which the release prints only a time */
    ROW_TRACE,    /* the release has it only at trace level */
    ROW_OWN,      /* the same, and we print it only without --jdk */
    ROW_IF_RUN,   /* of a later release's feature, which an option can give to any */
};

struct phase_row {
    enum metric_id metric;
    unsigned from, to; /* the first and the last release that have it; 0 for no limit */
    int depth;         /* 0 for the metric's own */
    const char *label; /* NULL for the metric's own, which is JDK 17's */
    enum row_style style;
};

/* In the order of the log. NULL past the last. */
const struct phase_row *phase_row_at(size_t index);
