#include "render/figures/phase_figures.h"

#include "model/summary.h"

#include <stdlib.h>

static const struct part phases[] = {
    {"Merge Heap Roots",
     .keys = {"remembered_sets_ns", "log_buffers_ns", "optional_remembered_sets_ns"}},
    {"other root scans", .keys = {"ext_root_scan_ns", "code_root_scan_ns"}},
    {"Scan Heap Roots", .keys = {"scan_heap_roots_ns"}},
    {"Object Copy", .keys = {"object_copy_ns"}},
    {"optional root scans", .keys = {"optional_scan_heap_roots_ns", "optional_code_root_scan_ns"}},
    {"Optional Object Copy", .keys = {"optional_object_copy_ns"}},
    {"Termination", .keys = {"termination_ns", "optional_termination_ns"}},
    {"weak and code roots",
     .keys = {"code_roots_fixup_ns", "reference_processing_ns", "weak_processing_ns"}},
    {"failure recovery",
     .keys = {"remove_self_forwards_ns", "recalculate_used_ns", "restore_preserved_marks_ns"}},
    {"clear and redirty cards", .keys = {"clear_card_table_ns", "redirty_cards_ns"}},
    {"set-up, merge and freeing",
     .keys = {"choose_collection_set_ns", "region_register_ns", "prepare_heap_roots_ns",
              "worker_other_ns", "merge_pss_ns", "purge_code_roots_ns", "eager_reclaim_ns",
              "free_collection_set_ns"}},
    {"the rest", .rest_of = "pause_ns"},
    {0},
};

/* The same in both figures, with the strongest for the phases that are usually longest. */
static void reserve_colours(struct chart *chart)
{
    static const size_t first[] = {2, 3, 0, 4, 5, 6};
    for (size_t i = 0; i < COUNT_OF(first); i++)
        chart_reserve(chart, phases[first[i]].label);
    for (const struct part *part = phases; part->label; part++)
        chart_reserve(chart, part->label);
}

void plot_phases(struct chart *chart, const struct plotted_case *plotted)
{
    reserve_colours(chart);
    plot_parts(chart, plotted, phases, NULL);
}

/* NULL for a phase that only contains others. */
static const char *group_of(const char *key)
{
    for (const struct part *part = phases; part->label; part++)
        for (size_t i = 0; i < COUNT_OF(part->keys); i++)
            if (same_text(part->keys[i], key))
                return part->label;
    return NULL;
}

static void plot_lane(struct chart *chart, const char *panel, const char *row, const json_t *spans)
{
    size_t i;
    json_t *span;
    json_array_foreach (spans, i, span) {
        const char *group = group_of(json_string_value(json_array_get(span, 0)));
        double start = number_or_nan(json_array_get(span, 1));
        double duration = number_or_nan(json_array_get(span, 2));
        if (group)
            chart_add(chart, (struct position){panel, group, NULL, row, NAN},
                      (struct point){duration, start, start + duration});
    }
}

static const json_t *median_sample(const json_t *one_case)
{
    double median = case_estimate(one_case, "pause_ns").median, best = INFINITY;
    json_t *chosen = NULL, *sample;
    size_t i;
    json_array_foreach (samples_of(one_case), i, sample) {
        double distance = fabs(get_number(sample, "pause_ns") - median);
        if (distance < best) {
            best = distance;
            chosen = sample;
        }
    }
    return chosen;
}

void plot_timeline(struct chart *chart, const struct plotted_case *plotted)
{
    const json_t *timeline = json_object_get(median_sample(plotted->one_case), "timeline");
    reserve_colours(chart);
    plot_lane(chart, plotted->name, "serial", json_object_get(timeline, "coordinator"));
    size_t worker;
    json_t *spans;
    json_array_foreach (json_object_get(timeline, "workers"), worker, spans) {
        char *row = format_text("worker %zu", worker);
        plot_lane(chart, plotted->name, row, spans);
        free(row);
    }
}
