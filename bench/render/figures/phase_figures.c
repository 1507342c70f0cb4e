#include "render/figures/phase_figures.h"

#include "model/summary.h"
#include "trial/release.h"

static const struct part phases[] = {
    {"Merge Heap Roots",
     .metrics = {PAUSE_METRIC(REMEMBERED_SETS_NS), PAUSE_METRIC(LOG_BUFFERS_NS),
                 PAUSE_METRIC(SWEEP_NS), PAUSE_METRIC(OPTIONAL_REMEMBERED_SETS_NS)}},
    {"other root scans",
     .metrics = {PAUSE_METRIC(EXT_ROOT_SCAN_NS), PAUSE_METRIC(CODE_ROOT_SCAN_NS)}},
    {"Scan Heap Roots", .metrics = {PAUSE_METRIC(SCAN_HEAP_ROOTS_NS)}},
    {"Object Copy", .metrics = {PAUSE_METRIC(OBJECT_COPY_NS)}},
    {"optional root scans", .metrics = {PAUSE_METRIC(OPTIONAL_SCAN_HEAP_ROOTS_NS),
                                        PAUSE_METRIC(OPTIONAL_CODE_ROOT_SCAN_NS)}},
    {"Optional Object Copy", .metrics = {PAUSE_METRIC(OPTIONAL_OBJECT_COPY_NS)}},
    {"Termination",
     .metrics = {PAUSE_METRIC(TERMINATION_NS), PAUSE_METRIC(OPTIONAL_TERMINATION_NS)}},
    {"weak and code roots",
     .metrics = {PAUSE_METRIC(CODE_ROOTS_FIXUP_NS), PAUSE_METRIC(REFERENCE_PROCESSING_NS),
                 PAUSE_METRIC(WEAK_PROCESSING_NS)}},
    {"failure recovery",
     .metrics = {PAUSE_METRIC(REMOVE_SELF_FORWARDS_NS), PAUSE_METRIC(RECALCULATE_USED_NS),
                 PAUSE_METRIC(RESTORE_MARKS_NS)}},
    {"clear and redirty cards",
     .metrics = {PAUSE_METRIC(CLEAR_CARD_TABLE_NS), PAUSE_METRIC(REDIRTY_CARDS_NS)}},
    {"set-up, merge and freeing",
     .metrics = {PAUSE_METRIC(CHOOSE_COLLECTION_SET_NS), PAUSE_METRIC(REGION_REGISTER_NS),
                 PAUSE_METRIC(PREPARE_HEAP_ROOTS_NS), PAUSE_METRIC(WORKER_OTHER_NS),
                 PAUSE_METRIC(MERGE_PSS_NS), PAUSE_METRIC(PURGE_CODE_ROOTS_NS),
                 PAUSE_METRIC(EAGER_RECLAIM_NS), PAUSE_METRIC(FREE_COLLECTION_SET_NS)}},
    {"the rest", .rest_of = PAUSE_METRIC(PAUSE_NS)},
    {0},
};

/* These figures use the same colours. The phases that are usually longest get the strongest. */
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

void plot_phases_by_release(struct chart *chart, const struct plotted_case *plotted)
{
    if (!has_param(plotted->varying, &jdk_parameter))
        return;
    const char *row = format_text("JDK %s", plotted->position.tick);
    if (plotted->position.variant)
        append_text(&row, ", ", "%s", plotted->position.variant);
    reserve_colours(chart);
    plot_parts_at(chart, plotted->position.panel, row, plotted->one_case, phases, NULL);
}

/* NULL for a phase that only contains others. */
static const char *group_of(const struct metric *phase)
{
    for (const struct part *part = phases; part->label; part++)
        for (size_t i = 0; i < COUNT_OF(part->metrics); i++)
            if (part->metrics[i] == phase)
                return part->label;
    return NULL;
}

static void plot_thread(struct chart *chart, const char *panel, const char *row,
                        const struct thread_timeline *thread)
{
    FOR_EACH (span, *thread) {
        const char *group = group_of(span->phase);
        double start = (double)span->start_ns, duration = (double)span->duration_ns;
        if (group)
            chart_add(chart, (struct position){panel, group, NULL, row, NAN},
                      (struct estimate){duration, start, start + duration, NAN});
    }
}

/* The one whose pause is nearest to the median, or NULL. */
static const struct sample *median_sample(const struct bench_case *one_case)
{
    double median = case_median(one_case, PAUSE_METRIC(PAUSE_NS)), best = INFINITY;
    const struct sample *chosen = NULL;
    FOR_EACH (sample, one_case->samples) {
        double distance = fabs(sample_value(sample, PAUSE_METRIC(PAUSE_NS)) - median);
        if (distance < best) {
            best = distance;
            chosen = sample;
        }
    }
    return chosen;
}

void plot_timeline(struct chart *chart, const struct plotted_case *plotted)
{
    const struct sample *sample = median_sample(plotted->one_case);
    if (!sample || sample->timeline.count == 0)
        return;
    const struct thread_timeline *threads = sample->timeline.items;
    size_t workers = sample->timeline.count - 1;
    reserve_colours(chart);
    plot_thread(chart, plotted->name, "serial", &threads[workers]);
    for (size_t worker = 0; worker < workers; worker++)
        plot_thread(chart, plotted->name, format_text("worker %zu", worker), &threads[worker]);
}
