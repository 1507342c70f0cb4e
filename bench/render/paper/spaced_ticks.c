#include "render/paper/spaced_ticks.h"

#include "render/paper/lettering.h"

/* As write_scale() has gnuplot do. */
static double transformed(const struct axis *axis, double value)
{
    if (axis->scale == SCALE_SIGNED_PERCENT)
        return asinh(5 * value);
    return is_logarithmic(axis) ? log(value) : value;
}

static double distance_along(struct drawn_axis drawn, double value)
{
    double start = transformed(drawn.axis, drawn.range.min);
    return drawn.length * (transformed(drawn.axis, value) - start) /
           (transformed(drawn.axis, drawn.range.max) - start);
}

static bool is_in_range(struct drawn_axis drawn, double value)
{
    return value >= drawn.range.min && value <= drawn.range.max;
}

/* False if the tick is off the axis, or its label would touch that of an earlier one. */
static bool offer(struct ticks *ticks, struct drawn_axis drawn, const char *label, double value)
{
    if (!is_in_range(drawn, value))
        return false;
    FOR_EACH (tick, *ticks) {
        double needed = drawn.is_vertical
                            ? LINE_HEIGHT
                            : (printed_width(label) + printed_width(tick->label)) / 2 + 4;
        if (!(fabs(distance_along(drawn, value) - distance_along(drawn, tick->x)) >= needed))
            return false;
    }
    APPEND(*ticks, {label, value});
    return true;
}

static bool offer_number(struct ticks *ticks, struct drawn_axis drawn, double value)
{
    return offer(ticks, drawn, format_text("%g", value), value);
}

static const double round_numbers[] = {1, 2, 5};

/* Decades, and 2 and 5 between them on an axis of few decades. */
static void offer_logarithmic(struct ticks *ticks, struct drawn_axis drawn)
{
    double low = fmax(floor(log10(drawn.range.min)), -30), high = fmin(log10(drawn.range.max), 30);
    size_t per_decade = drawn.range.max / drawn.range.min < 150 ? COUNT_OF(round_numbers) : 1;
    for (size_t i = 0; i < per_decade; i++)
        for (int power = (int)low; power <= high; power++)
            offer_number(ticks, drawn, round_numbers[i] * pow(10, power));
}

static void offer_percentages(struct ticks *ticks, struct drawn_axis drawn)
{
    static const double by_importance[] = {-1, 1, 10, 100, -0.2, 0.2, -0.5, 0.5, 3, 30, -0.1, 0.1};
    offer_number(ticks, drawn, 0);
    for (size_t i = 0; i < COUNT_OF(by_importance); i++)
        offer(ticks, drawn, format_text("%+g%%", 100 * by_importance[i]), by_importance[i]);
}

/* The multiples of the smallest round step at which all of them fit. */
static void offer_linear(struct ticks *ticks, struct drawn_axis drawn)
{
    enum { MOST_STEPS = 7 };
    double span = drawn.range.max - drawn.range.min, unit = pow(10, floor(log10(span)) - 1);
    for (size_t i = 0; i < 3 * COUNT_OF(round_numbers); i++) {
        size_t decade = i / COUNT_OF(round_numbers);
        double step = unit * round_numbers[i % COUNT_OF(round_numbers)] * pow(10, (double)decade);
        bool fits = span / step <= MOST_STEPS;
        ticks->count = 0;
        for (int multiple = 0; fits && multiple <= MOST_STEPS; multiple++) {
            double value = (ceil(drawn.range.min / step) + multiple) * step;
            fits = !is_in_range(drawn, value) || offer_number(ticks, drawn, value);
        }
        if (fits)
            return;
    }
}

struct ticks spaced_ticks(struct drawn_axis drawn, const struct ticks *named)
{
    struct ticks ticks = {0};
    if (named && named->count <= MAX_LABELLED_TICKS)
        FOR_EACH (tick, *named)
            offer(&ticks, drawn, tick->label, tick->x);
    if (ticks.count > 0)
        return ticks;
    if (is_logarithmic(drawn.axis))
        offer_logarithmic(&ticks, drawn);
    else if (drawn.axis->scale == SCALE_SIGNED_PERCENT)
        offer_percentages(&ticks, drawn);
    if (ticks.count < 2)
        offer_linear(&ticks, drawn);
    return ticks;
}
