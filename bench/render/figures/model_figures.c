#include "render/figures/model_figures.h"

#include "analysis/scoring.h"
#include "model/samples.h"

#include <stdlib.h>

/* A wrapped denominator predicts next to nothing, which a logarithmic axis cannot show. */
static double drawable(double predicted, double actual)
{
    return isnan(predicted) ? NAN : fmax(predicted, actual / 100);
}

static char *title_with_verdict(const struct plotted_case *plotted)
{
    char *title = format_text("%s", plotted->name), *leaders = describe_leaders(plotted->one_case);
    if (leaders)
        append_text(&title, ": ", "%s", leaders);
    free(leaders);
    return title;
}

static void plot_predictions(struct chart *chart, const struct plotted_case *plotted,
                             bool over_time)
{
    char *panel = title_with_verdict(plotted);
    size_t i;
    json_t *sample, *predicted;
    const char *model;
    json_array_foreach (samples_of(plotted->one_case), i, sample) {
        double actual = sample_copy_ns(sample), x = over_time ? (double)(i + 1) : actual;
        if (!get_flag(sample, "scored") || (over_time && get_count(sample, "fork") > 0))
            continue;
        json_object_foreach (json_object_get(sample, "predicted_ns"), model, predicted)
            chart_add(chart, (struct position){panel, model, NULL, NULL, x},
                      (struct point){drawable(number_or_nan(predicted), actual), NAN, NAN});
        if (over_time)
            chart_add(chart, (struct position){panel, "actual", NULL, NULL, x},
                      (struct point){actual, NAN, NAN});
    }
    free(panel);
}

void plot_predicted_against_actual(struct chart *chart, const struct plotted_case *plotted)
{
    plot_predictions(chart, plotted, false);
}

void plot_predictions_over_time(struct chart *chart, const struct plotted_case *plotted)
{
    plot_predictions(chart, plotted, true);
}

void plot_signed_errors(struct chart *chart, const struct plotted_case *plotted)
{
    const char *model;
    json_t *with_margin;
    json_object_foreach (json_object_get(plotted->one_case, "scores"), model, with_margin) {
        if (!same_text(model, "used") && !same_text(model, "copied"))
            continue;
        for (int bare = 0; bare <= 1; bare++) {
            const json_t *score =
                bare ? json_object_get(with_margin, "without_margin") : with_margin;
            char *variant = format_text("%s", bare ? "no margin" : "with margin");
            if (plotted->position.variant)
                append_text(&variant, ", ", "%s", plotted->position.variant);
            struct position position = plotted->position;
            position.series = model;
            position.variant = variant;
            chart_add(chart, position,
                      (struct point){get_number(score, "median_signed_error"),
                                     get_number(score, "p25_signed_error"),
                                     get_number(score, "p75_signed_error")});
            free(variant);
        }
    }
}
