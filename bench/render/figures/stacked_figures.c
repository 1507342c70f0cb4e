#include "render/figures/stacked_figures.h"

#include "platform/memory.h"

enum { ROWS_PER_PANEL = 40 };

/* NaN if no sample has it. */
static double total_of(const struct bench_case *one_case, const struct metric *metric)
{
    double total = NAN;
    FOR_EACH (sample, one_case->samples) {
        double value = sample_value(sample, metric);
        if (!isnan(value))
            total = isnan(total) ? value : total + value;
    }
    return total;
}

void plot_parts_at(struct chart *chart, const char *panel, const char *row,
                   const struct bench_case *one_case, const struct part *parts,
                   const struct metric *whole)
{
    double divisor = whole ? total_of(one_case, whole) : (double)one_case->samples.count;
    double start = 0;
    for (const struct part *part = parts; part->label; part++) {
        double total = 0;
        for (size_t i = 0; i < COUNT_OF(part->metrics) && part->metrics[i]; i++)
            total += fmax(total_of(one_case, part->metrics[i]), 0);
        double share = part->rest_of ? fdim(total_of(one_case, part->rest_of) / divisor, start)
                                     : total / divisor;
        chart_reserve(chart, part->label);
        chart_add(chart, (struct position){panel, part->label, NULL, row, NAN},
                  (struct estimate){share, start, start + share, NAN});
        start += share;
    }
}

/* Titles of spaces keep the panels apart, and show nothing. */
static const char *panel_of(const struct plotted_case *plotted)
{
    return format_text("%*s", (int)(plotted->index / ROWS_PER_PANEL), "");
}

void plot_parts(struct chart *chart, const struct plotted_case *plotted, const struct part *parts,
                const struct metric *whole)
{
    plot_parts_at(chart, panel_of(plotted), plotted->name, plotted->one_case, parts, whole);
}

void plot_waste(struct chart *chart, const struct plotted_case *plotted)
{
    static const struct part parts[] = {
        {"unused last buffers", .metrics = {PAUSE_METRIC(LAB_UNUSED_BYTES)}},
        {"LAB waste", .metrics = {PAUSE_METRIC(LAB_WASTE_BYTES)}},
        {"LAB undo waste", .metrics = {PAUSE_METRIC(LAB_UNDO_WASTE_BYTES)}},
        {"region ends", .metrics = {PAUSE_METRIC(REGION_END_WASTE_BYTES)}},
        {0},
    };
    plot_parts(chart, plotted, parts, PAUSE_METRIC(USED_BYTES));
}

bool has_several_destinations(const struct bench_case *one_case)
{
    FOR_EACH (sample, one_case->samples)
        if (sample->copied_bytes_to_node.count > 1)
            return true;
    return false;
}

void plot_destinations(struct chart *chart, const struct plotted_case *plotted)
{
    /* By node + 1, as the young part of a split heap may be interleaved. */
    double bytes[MAX_NODE_ID + 2] = {0}, total = 0, start = 0;
    bool is_listed[MAX_NODE_ID + 2] = {0};
    FOR_EACH (sample, plotted->one_case->samples) {
        FOR_EACH (copied, sample->copied_bytes_to_node) {
            double known = copied->bytes == NOT_MEASURED ? 0 : (double)copied->bytes;
            is_listed[copied->node + 1] = true;
            bytes[copied->node + 1] += known;
            total += known;
        }
    }
    for (int node = NO_NODE; total > 0 && node <= MAX_NODE_ID; node++) {
        if (!is_listed[node + 1])
            continue;
        const char *label = node == NO_NODE ? "interleaved" : format_text("node %d", node);
        double share = bytes[node + 1] / total;
        chart_reserve(chart, label);
        chart_add(chart, (struct position){panel_of(plotted), label, NULL, plotted->name, NAN},
                  (struct estimate){share, start, start + share, NAN});
        start += share;
    }
}
