/* The figures of any benchmark whose cases are scored (analysis/scoring.h). */
#pragma once

#include "render/figures/figure.h"

void plot_predicted_against_actual(struct chart *chart, const struct plotted_case *plotted);
void plot_predictions_over_time(struct chart *chart, const struct plotted_case *plotted);

/* Of the models before and after JDK-8228609. */
void plot_signed_errors(struct chart *chart, const struct plotted_case *plotted);

#define MODEL_FIGURES(prefix, filter)                                                            \
    {                                                                                            \
        .name = prefix "-predictions",                                                           \
        .title = "Predicted against actual copy time",                                           \
        .caption = "A point for each scored pause and model, with the safety margin. A perfect " \
                   "model lies on the diagonal, and each title names the best. "                 \
                   "used-guarded hides used where nothing wraps. "                               \
                   "Predictions below a hundredth of the actual "                                \
                   "time are drawn at a hundredth.",                                             \
        .kind = CHART_SCATTER,                                                                   \
        .x = {"actual (ms)", SCALE_LOG, 1e6},                                                    \
        .y = {"predicted (ms)", SCALE_LOG, 1e6},                                                 \
        .guide = GUIDE_IDEAL,                                                                    \
        .accepts = (filter),                                                                     \
        .plot = plot_predicted_against_actual,                                                   \
    },                                                                                           \
    {                                                                                            \
        .name = prefix "-series", .title = "Copy time, pause by pause",                          \
        .caption = "The first fork. Where the models tie, their curves coincide.",               \
        .kind = CHART_LINES, .columns = 2, .x = {"pause"},                                       \
        .y = {"copy time (ms)", SCALE_LOG, 1e6}, .accepts = (filter),                            \
        .plot = plot_predictions_over_time, .reference = "actual",                               \
    }
