#include "render/contrast/section.h"

#include "analysis/findings/differences.h"
#include "analysis/verdict.h"
#include "render/contrast/output.h"
#include "render/page/frame.h"

enum { LONGEST_WHISKER = 3 };

void write_contrast_findings(FILE *page, const struct contrast *contrast)
{
    AUTO_FREE struct findings findings = contrast_opening(contrast);
    fputs("<ul>\n", page);
    FOR_EACH (finding, findings)
        write_list_item(page, finding->text);
    fputs("</ul>\n", page);
}

static const char *series_of(const struct contrast_group *group)
{
    const char *const *sources = group->sources;
    const char *name = format_text("%s over %s", group->labels[SIDE_NEW], group->labels[SIDE_BASE]);
    if (same_text(sources[SIDE_BASE], sources[SIDE_NEW]))
        append_text(&name, ", ", "%s", sources[SIDE_NEW]);
    if (group->experiment)
        append_text(&name, ", ", "%s", group->experiment);
    return name;
}

static void add_bar(struct chart *chart, struct position position, struct estimate ratio)
{
    if (ratio.high > LONGEST_WHISKER * ratio.value)
        ratio.high = LONGEST_WHISKER * ratio.value;
    chart_add(chart, position, ratio);
}

/* The first parameter that names the pairs runs along the axis, and the others make panels. */
static void add_bars(struct chart *chart, const struct contrast_group *group)
{
    struct params naming = naming_of_pairs(group), along = naming;
    along.count = min_size(along.count, 1);
    FOR_EACH (pair, group->pairs) {
        const char *tick = describe_case(pair->subject, &along, NULL);
        const char *panel =
            describe_case(pair->subject, &naming, PARAMETERS(naming.items[0].parameter));
        add_bar(chart,
                (struct position){panel, series_of(group), NULL,
                                  *tick ? tick : group->benchmark->name, NAN},
                pair->ratio);
    }
}

static void write_figure(struct gallery *gallery, const struct contrast *contrast,
                         const struct benchmark *benchmark)
{
    AUTO_CHART struct chart chart = {0};
    const struct contrast_group *last = NULL;
    FOR_EACH (group, contrast->groups) {
        if (group->benchmark == benchmark) {
            add_bars(&chart, group);
            last = group;
        }
    }
    if (!last)
        return;
    struct figure figure = {
        .name = format_text("contrast-%s", benchmark->name),
        .title = format_text("%s, relative to %s", benchmark->name, last->labels[SIDE_BASE]),
        .caption = format_text("%s 1 is better. Whiskers are 95%% intervals, cut off at three "
                               "times the bar.",
                               is_rate(last->metric) ? "Above" : "Below"),
        .kind = CHART_BARS,
        .columns = 1,
        .y = {format_text("ratio of %s", last->metric->key)},
        .guide = GUIDE_ONE,
        .longest_whisker = LONGEST_WHISKER,
    };
    gallery_add(gallery, &figure, &chart);
}

static void print_folded(FILE *page, const struct table *table)
{
    write_folded_table(page, table->title, table, table->rows.count <= MAX_UNFOLDED_ROWS);
}

void write_contrast_section(struct gallery *gallery, const struct contrast *contrast)
{
    FILE *page = gallery->page;
    AUTO_TABLE struct table summary = contrast_summary(contrast);
    write_heading(page, "contrast", format_text("Across %s", option_name(contrast->parameter)));
    for (size_t i = 0; benchmark_at(i); i++)
        write_figure(gallery, contrast, benchmark_at(i));
    print_contrast_tables(page, contrast, print_folded);
    write_paragraph(page, "fixed",
                    format_text("%s. %s", summary.title, join_texts(&summary.notes, " ")));
}
