#include "render/page/reading.h"

#include "base/units.h"
#include "render/page/drawn_points.h"

#include <ctype.h>

/* Adds a sentence, after any that `*text` has. */
#define SAY(text, ...) append_text((text), " ", __VA_ARGS__)

static struct point bare_point(double x, double y)
{
    return (struct point){x, y, NAN, NAN, NAN};
}

static const char *show_share(double share)
{
    return show_quantity(share, UNIT_FRACTION);
}

static void say_range(const char **text, const struct drawing *drawing, const char *subject,
                      const struct drawn_points *points, unsigned naming)
{
    const struct drawn_point *low = lowest_point(points), *high = highest_point(points);
    if (!low)
        return;
    if (low->at.y == high->at.y)
        SAY(text, "%s is %s%s.", subject, show_height(drawing, low->at),
            points->count > 1 ? " throughout" : place_point(drawing, low, "for", naming));
    else
        SAY(text, "%s runs from %s%s to %s%s.", subject, show_height(drawing, low->at),
            place_point(drawing, low, "for", naming), show_height(drawing, high->at),
            place_point(drawing, high, "for", naming));
}

/* Where the series meet: the points of one panel that have one x. */
static int by_place(const void *left, const void *right)
{
    const struct drawn_point *a = left, *b = right;
    if (a->panel != b->panel)
        return a->panel < b->panel ? -1 : 1;
    return (a->at.x > b->at.x) - (a->at.x < b->at.x);
}

struct standings {
    size_t places;       /* with two series or more */
    size_t *leads;       /* by legend entry: places at which it alone is ahead */
    size_t *clear_leads; /* and its interval overlaps no other */
    bool has_intervals;
    struct drawn_point widest[2]; /* the leader and the last, where their ratio is largest */
    double widest_ratio;
};

static void add_place(struct standings *standings, const struct drawn_points *place,
                      bool leads_high)
{
    const struct drawn_point *low = lowest_point(place), *high = highest_point(place);
    const struct drawn_point *leader = leads_high ? high : low;
    bool is_alone = true, is_clear = true;
    FOR_EACH (other, *place) {
        is_alone &= other == leader || other->at.y != leader->at.y;
        is_clear &= other == leader || are_apart(other->at, leader->at);
        standings->has_intervals |= !isnan(other->at.low);
    }
    standings->places++;
    standings->leads[leader->series->legend_index] += is_alone;
    standings->clear_leads[leader->series->legend_index] += is_clear;
    if (low->at.y > 0 && high->at.y / low->at.y > standings->widest_ratio) {
        standings->widest_ratio = high->at.y / low->at.y;
        standings->widest[0] = *leader;
        standings->widest[1] = leads_high ? *low : *high;
    }
}

/* Which series leads most often, and how surely. False if no two series meet. Sorts the points. */
static bool say_leader(const char **text, const struct drawing *drawing,
                       struct drawn_points *points, const char *noun, bool says_gap)
{
    size_t entries = drawing->chart->legend.count, best = 0, clear = 0;
    AUTO_FREE size_t *counts = allocate(2 * entries, sizeof *counts);
    struct standings standings = {
        .leads = counts, .clear_leads = counts + entries, .widest_ratio = 1};
    if (points->count > 0)
        qsort(points->items, points->count, sizeof *points->items, by_place);
    for (size_t start = 0, end = 0; start < points->count; start = end) {
        while (end < points->count && by_place(&points->items[start], &points->items[end]) == 0)
            end++;
        struct drawn_points place = {.items = &points->items[start], .count = end - start};
        if (place.count > 1)
            add_place(&standings, &place, drawing->figure->leads_high);
    }
    if (standings.places == 0)
        return false;
    for (size_t i = 0; i < entries; i++) {
        clear += standings.clear_leads[i];
        if (standings.clear_leads[i] > standings.clear_leads[best] ||
            (standings.clear_leads[i] == standings.clear_leads[best] &&
             standings.leads[i] > standings.leads[best]))
            best = i;
    }

    const char *lead = drawing->figure->leads_high ? "highest" : "lowest";
    const char *name = drawing->chart->legend.items[best].name;
    const char *where =
        standings.places == 1
            ? ""
            : format_text(" in %zu of %zu %s", standings.leads[best], standings.places, noun);
    if (standings.leads[best] == 0)
        SAY(text, "No series is %s alone.", lead);
    else if (!standings.has_intervals)
        SAY(text, "The %s is %s%s, with no interval to say how surely.", lead, name, where);
    else if (clear == 0)
        SAY(text, "Cannot tell which is %s: the leading intervals overlap.", lead);
    else if (standings.clear_leads[best] == standings.leads[best])
        SAY(text, "The %s is %s%s, clear of the other intervals.", lead, name, where);
    else
        SAY(text, "The %s is %s%s, and in %zu clear of the other intervals.", lead, name, where,
            standings.clear_leads[best]);

    const struct drawn_point *gap = standings.widest;
    if (says_gap && gap[0].panel)
        SAY(text, "The %sgap%s is %s for %s against %s for %s.",
            standings.places > 1 ? "widest " : "",
            standings.places > 1
                ? format_text(",%s,", place_point(drawing, gap, "at", NAME_X | NAME_PANEL))
                : "",
            show_height(drawing, gap[0].at), name_point(drawing, &gap[0], NAME_SERIES),
            show_height(drawing, gap[1].at), name_point(drawing, &gap[1], NAME_SERIES));
    return !says_gap || gap[0].panel;
}

static bool is_own_baseline(struct point point)
{
    return point.y == 1 && !(point.low < point.high);
}

/* Ratios, against the line at 1. */
static const char *read_ratios(const struct drawing *drawing, const struct drawn_points *points)
{
    AUTO_FREE struct drawn_points ratios = {0};
    size_t above = 0, below = 0;
    FOR_EACH (point, *points) {
        if (is_own_baseline(point->at))
            continue;
        APPEND(ratios, *point);
        above += point->at.low > 1;
        below += point->at.high < 1;
    }
    const char *text = NULL;
    say_range(&text, drawing, "The ratio", ratios.count > 0 ? &ratios : points, NAME_ALL);
    if (ratios.count > 0 && above + below == 0)
        SAY(&text, "Cannot tell %s from 1.", ratios.count > 1 ? "any of them" : "it");
    else if (ratios.count == 1)
        SAY(&text, "Its interval is %s 1.", above ? "above" : "below");
    else if (ratios.count > 1)
        SAY(&text, "Of %zu intervals, %zu %s above 1 and %zu below%s.", ratios.count, above,
            above == 1 ? "is" : "are", below,
            above + below < ratios.count ? "; cannot tell the rest from 1" : "");
    return text;
}

/* Panels that each have a quantity of their own can only be read one by one. */
static const char *read_unlike_panels(const struct drawing *drawing)
{
    const char *text = NULL;
    FOR_EACH (panel, drawing->panels) {
        struct figure figure = {.kind = CHART_BARS, .y = {panel->y_label}};
        struct drawing one = {&figure, drawing->chart, {.items = panel, .count = 1}};
        AUTO_FREE struct drawn_points bars = points_of(&one);
        const char *list = NULL;
        FOR_EACH (bar, bars)
            append_text(&list, " against ", "%s for %s", show_height(&one, bar->at),
                        show_x(&one, bar));
        SAY(&text, "%s, with %s.", panel->title, or_empty(list));
    }
    return text;
}

static const char *read_bars(const struct drawing *drawing, struct drawn_points *points)
{
    const char *text = NULL;
    if (!drawing->figure->y.label)
        return read_unlike_panels(drawing);
    if (drawing->figure->guide == GUIDE_ONE)
        return read_ratios(drawing, points);
    if (!say_leader(&text, drawing, points, "groups", true))
        say_range(&text, drawing, "The value", points, NAME_ALL);
    return text;
}

/* A curve, by its ends. */
struct curve {
    struct drawn_point first;
    struct drawn_point last;
};

static struct curve curve_of(const struct panel *panel, const struct series *series)
{
    struct curve curve = {{panel, series, series->items[0]}, {panel, series, series->items[0]}};
    FOR_EACH (point, *series) {
        if (point->x < curve.first.at.x)
            curve.first.at = *point;
        if (point->x > curve.last.at.x)
            curve.last.at = *point;
    }
    return curve;
}

/* As the eye sees it: a factor on a logarithmic axis, and otherwise a difference. */
static double rise_of(const struct drawing *drawing, const struct curve *curve)
{
    double from = curve->first.at.y, to = curve->last.at.y;
    return drawing->figure->y.scale == SCALE_LOG && from > 0 && to > 0 ? log(to / from) : to - from;
}

static void say_curve(const char **text, const struct drawing *drawing, const char *subject,
                      const struct curve *curve)
{
    struct point from = curve->first.at, to = curve->last.at;
    bool is_unsure = !isnan(from.coverage) && !isnan(from.low) && !isnan(to.low) &&
                     !are_apart(from, to) && from.y != to.y;
    const char *name = name_point(drawing, &curve->last, NAME_SERIES | NAME_PANEL);
    SAY(text, "%s%s %s from %s at %s to %s at %s%s.", subject,
        *name ? format_text(" for %s", name) : "",
        is_unsure || from.y == to.y ? "goes"
        : to.y > from.y             ? "rises"
                                    : "falls",
        show_height(drawing, from), show_x(drawing, &curve->first), show_height(drawing, to),
        show_x(drawing, &curve->last), is_unsure ? "; cannot tell that from no change" : "");
}

/* The curves that rise most and least, which series ends ahead, and where the bounds end. */
static const char *read_curves(const struct drawing *drawing)
{
    AUTO_FREE struct drawn_points ends = {0}, bounds = {0}, lone = {0};
    struct curve most = {0}, least = {0};
    FOR_EACH (panel, drawing->panels) {
        FOR_EACH (series, panel->series) {
            struct curve curve = curve_of(panel, series);
            if (legend_of(drawing, series)->omits_markers) {
                APPEND(bounds, curve.last);
            } else if (curve.first.at.x == curve.last.at.x) {
                APPEND(lone, curve.last);
            } else {
                if (ends.count == 0 || rise_of(drawing, &curve) > rise_of(drawing, &most))
                    most = curve;
                if (ends.count == 0 || rise_of(drawing, &curve) < rise_of(drawing, &least))
                    least = curve;
                APPEND(ends, curve.last);
            }
        }
    }
    const char *text = NULL;
    if (ends.count == 0) {
        say_range(&text, drawing, "The measured value", &lone, NAME_ALL);
    } else if (most.last.series == least.last.series) {
        say_curve(&text, drawing, ends.count > 1 ? "All change alike: the curve" : "The curve",
                  &most);
    } else {
        say_curve(&text, drawing, "At one extreme, the curve", &most);
        say_curve(&text, drawing, "At the other, the curve", &least);
    }
    if (bounds.count > 0)
        say_range(&text, drawing, format_text("At %s the bound", show_x(drawing, &bounds.items[0])),
                  &bounds, NAME_SERIES | NAME_PANEL);
    const char *leader = NULL;
    if (bounds.count == 0 && drawing->figure->y.scale != SCALE_SIGNED_PERCENT &&
        say_leader(&leader, drawing, &ends, "panels", false))
        SAY(&text, "At the right-hand end, %c%s", tolower((unsigned char)*leader), leader + 1);
    return text;
}

/* Curves with a point for each pause, by their medians. */
static const char *read_series(const struct drawing *drawing)
{
    AUTO_FREE struct drawn_points medians = {0}, shares_above = {0};
    FOR_EACH (panel, drawing->panels) {
        FOR_EACH (series, panel->series) {
            AUTO_FREE struct numbers heights = {0};
            double above = 0;
            FOR_EACH (point, *series) {
                APPEND(heights, point->y);
                above += point->y > 1;
            }
            APPEND(medians, {panel, series, bare_point(NAN, quantile(&heights, 0.5))});
            APPEND(shares_above, {panel, series, bare_point(NAN, above / (double)series->count)});
        }
    }
    const char *text = NULL;
    say_range(&text, drawing, "The median", &medians, NAME_SERIES | NAME_PANEL);
    struct drawing in_percent = *drawing;
    in_percent.figure = &(struct figure){.y = {"%", SCALE_LINEAR, 0.01}};
    if (drawing->figure->guide == GUIDE_ONE)
        say_range(&text, &in_percent, "The share of points above the line", &shares_above,
                  NAME_SERIES | NAME_PANEL);
    return text;
}

static int by_x(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

/* What a point should have been: its x, or the height of the figure's reference series there. */
static double target_of(const struct drawing *drawing, const struct drawn_point *point)
{
    if (!drawing->figure->reference)
        return point->at.x;
    FOR_EACH (series, point->panel->series) {
        if (series == point->series ||
            !same_text(legend_of(drawing, series)->name, drawing->figure->reference))
            continue;
        const struct point *found =
            bsearch(&point->at, series->items, series->count, sizeof *series->items, by_x);
        return found ? found->y : NAN;
    }
    return NAN;
}

/* How far each series lies from what it should follow. */
static const char *read_errors(const struct drawing *drawing, const struct drawn_points *points)
{
    const char *target = drawing->figure->reference ? drawing->figure->reference : "the diagonal";
    double least = INFINITY, most = -INFINITY, above = 0, all = 0;
    const char *nearest = NULL, *farthest = NULL;
    for (size_t entry = 0; entry < drawing->chart->legend.count; entry++) {
        AUTO_FREE struct numbers errors = {0};
        FOR_EACH (point, *points) {
            double wanted = point->series->legend_index == entry ? target_of(drawing, point) : NAN;
            if (wanted > 0) {
                APPEND(errors, fabs(point->at.y / wanted - 1));
                above += point->at.y > wanted;
                all++;
            }
        }
        double error = quantile(&errors, 0.5);
        const char *name = drawing->chart->legend.items[entry].name;
        if (error == least)
            append_text(&nearest, ", ", "%s", name);
        if (error < least) {
            least = error;
            nearest = name;
        }
        if (error > most) {
            most = error;
            farthest = name;
        }
    }
    const char *text = NULL, *scope = drawing->panels.count > 1 ? " over these panels" : "";
    if (!nearest)
        say_range(&text, drawing, "The value", points, NAME_ALL);
    else if (least == most)
        SAY(&text, "The median point%s is %s off %s.", scope, show_share(least), target);
    else
        SAY(&text, "Nearest to %s%s, at a median error of %s: %s. Farthest, at %s: %s.", target,
            scope, show_share(least), nearest, show_share(most), farthest);
    if (all > 1)
        SAY(&text, "Of %.0f points, %.0f %s above it.", all, above, above == 1 ? "lies" : "lie");
    return text;
}

/* Rows as points: the height is where the row ends. With `by_panel`, each panel's longest. */
static struct drawn_points row_ends(const struct drawn_points *sorted, bool by_panel)
{
    struct drawn_points ends = {0};
    FOR_EACH (piece, *sorted) {
        const struct drawn_point *last = ends.count > 0 ? &ends.items[ends.count - 1] : NULL;
        if (!last || last->panel != piece->panel || (!by_panel && last->at.x != piece->at.x))
            APPEND(ends, {piece->panel, piece->series, bare_point(piece->at.x, 0)});
        ends.items[ends.count - 1].at.y = fmax(ends.items[ends.count - 1].at.y, piece->at.high);
    }
    return ends;
}

/* The longest and shortest bars, and the part that fills most of them. */
static const char *read_segments(const struct drawing *drawing, struct drawn_points *pieces)
{
    bool is_timeline = drawing->figure->is_timeline;
    qsort(pieces->items, pieces->count, sizeof *pieces->items, by_place);
    AUTO_FREE struct drawn_points ends = row_ends(pieces, is_timeline);
    struct drawing sideways = *drawing;
    sideways.figure = &(struct figure){.kind = CHART_SEGMENTS, .y = drawing->figure->x};
    const char *text = NULL;
    const struct drawn_point *shortest = lowest_point(&ends), *longest = highest_point(&ends);
    if (ends.count == 1 || longest->at.y > 1.0001 * shortest->at.y)
        say_range(&text, &sideways, is_timeline ? "The end of the last phase" : "The total", &ends,
                  is_timeline ? NAME_PANEL : NAME_X | NAME_PANEL);

    size_t entries = drawing->chart->legend.count, largest = 0;
    AUTO_FREE double *lengths = allocate(entries, sizeof *lengths);
    double total = 0;
    FOR_EACH (piece, *pieces) {
        lengths[piece->series->legend_index] += piece->at.y;
        total += piece->at.y;
    }
    for (size_t i = 0; i < entries; i++)
        largest = lengths[i] > lengths[largest] ? i : largest;
    if (pieces->count > ends.count && total > 0)
        SAY(&text, "The largest part is \"%s\", with %s of all that is drawn.",
            drawing->chart->legend.items[largest].name, show_share(lengths[largest] / total));
    return text ? text : format_text("Every bar is %s.", show_height(&sideways, longest->at));
}

const char *read_figure(const struct figure *figure, const struct chart *chart, size_t page,
                        size_t per_page)
{
    if (figure->reading)
        return figure->reading;
    size_t first = page * per_page, count = min_size(chart->panels.count - first, per_page);
    struct drawing drawing = {
        figure, chart, {.items = chart->panels.items + first, .count = count}};
    AUTO_FREE struct drawn_points points = points_of(&drawing);
    if (points.count == 0)
        return "";
    if (figure->kind == CHART_BARS)
        return read_bars(&drawing, &points);
    if (figure->kind == CHART_SEGMENTS)
        return read_segments(&drawing, &points);
    if (figure->kind == CHART_SCATTER || figure->reference)
        return read_errors(&drawing, &points);
    return figure->is_timeline ? read_series(&drawing) : read_curves(&drawing);
}

const char *read_whole_figure(const struct figure *figure, const struct chart *chart, size_t pages)
{
    const char *text = read_figure(figure, chart, 0, chart->panels.count);
    return pages > 1 ? format_text("Over all %zu parts of this figure: %s", pages, text) : text;
}
