#include "render/figures/model_figures.h"

#include "analysis/scoring.h"
#include "policy/cost_model.h"

/* After an unsigned wrap-around a model predicts almost 0, which a logarithmic axis cannot show. */
static double drawable(double predicted, double actual)
{
    return isnan(predicted) ? NAN : fmax(predicted, actual / 100);
}

static void plot_predictions(struct chart *chart, const struct plotted_case *plotted,
                             bool over_time)
{
    const struct bench_case *one_case = plotted->one_case;
    const char *panel = plotted->name, *leaders = describe_leaders(one_case);
    if (leaders)
        append_text(&panel, ": ", "%s", leaders);
    AUTO_FREE VECTOR_OF(const struct metric *) predictions = {0};
    FOR_EACH (score, one_case->scores.models)
        APPEND(predictions, prediction_metric(score->model));

    for (size_t pause = 0; pause < one_case->samples.count; pause++) {
        const struct sample *sample = &one_case->samples.items[pause];
        if (sample->scored != ANSWER_YES || (over_time && sample->fork > 0))
            continue;
        double actual = sample_copy_ns(sample), x = over_time ? (double)(pause + 1) : actual;
        for (size_t i = 0; i < predictions.count; i++) {
            const char *model = one_case->scores.models.items[i].model;
            double predicted = sample_value(sample, predictions.items[i]);
            chart_add(chart, (struct position){panel, model, NULL, NULL, x},
                      without_interval(drawable(predicted, actual)));
        }
        if (over_time)
            chart_add(chart, (struct position){panel, "actual", NULL, NULL, x},
                      without_interval(actual));
    }
}

void plot_predicted_against_actual(struct chart *chart, const struct plotted_case *plotted)
{
    plot_predictions(chart, plotted, false);
}

void plot_predictions_over_time(struct chart *chart, const struct plotted_case *plotted)
{
    plot_predictions(chart, plotted, true);
}

/* The median, between the quartiles. */
static void plot_errors(struct chart *chart, struct position position, const char *margin,
                        const struct prediction_errors *errors)
{
    position.variant = position.variant ? format_text("%s, %s", margin, position.variant) : margin;
    chart_add(chart, position,
              (struct estimate){errors->median_signed_error, errors->p25_signed_error,
                                errors->p75_signed_error, NAN});
}

void plot_signed_errors(struct chart *chart, const struct plotted_case *plotted)
{
    struct position position = plotted->position;
    FOR_EACH (score, plotted->one_case->scores.models) {
        if (!same_text(score->model, used_model.name) &&
            !same_text(score->model, used_guarded_model.name) &&
            !same_text(score->model, copied_model.name))
            continue;
        position.series = score->model;
        plot_errors(chart, position, "with margin", &score->with_margin);
        plot_errors(chart, position, "no margin", &score->without_margin);
    }
}
