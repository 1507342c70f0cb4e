#include "render/page/gate_section.h"

#include "analysis/findings/differences.h"
#include "analysis/verdict.h"
#include "render/comparison_output.h"
#include "render/page/frame.h"

bool is_gate_base(const struct result *result)
{
    return result->comparison && same_text(result->side, side_names[SIDE_BASE]);
}

/* The parameters that tell the comparison's cases of one benchmark apart. */
static struct params naming_in(const struct comparison *comparison,
                               const struct benchmark *benchmark)
{
    AUTO_FREE struct cases cases = {0};
    FOR_EACH (judgement, comparison->judgements)
        if (judgement->subject->benchmark == benchmark)
            APPEND(cases, judgement->subject);
    return varying_parameters(&cases);
}

void write_gate_findings(FILE *page, const struct result *base)
{
    AUTO_FREE struct findings findings = comparison_findings(base->comparison);
    AUTO_TABLE struct table summary = comparison_summary(base->comparison);
    fputs("<p><strong>", page);
    print_html_text(page, summary.title);
    fputs("</strong></p>\n<ul>\n", page);
    FOR_EACH (finding, findings)
        write_list_item(page, finding->text);
    fputs("</ul>\n", page);
    FOR_EACH_VALUE (note, summary.notes)
        write_paragraph(page, "fixed", note);
}

static void write_figure(struct gallery *gallery, const struct comparison *comparison,
                         const struct benchmark *benchmark, const char *prefix)
{
    enum { BARS_PER_PANEL = 6, LONGEST_WHISKER = 3 };
    struct params naming = naming_in(comparison, benchmark);
    AUTO_CHART struct chart chart = {0};
    size_t bars = 0;
    bool are_rates = false;
    FOR_EACH (judgement, comparison->judgements) {
        if (judgement->subject->benchmark != benchmark || judgement->verdict == VERDICT_MISSING)
            continue;
        struct position position = {
            .panel = format_text("%*s", (int)(bars++ / BARS_PER_PANEL), ""), /* shows nothing */
            .series = "new over base",
            .tick = describe_case(judgement->subject, &naming, NULL),
            .x = NAN,
        };
        struct estimate ratio = judgement->ratio;
        if (ratio.high > LONGEST_WHISKER * ratio.value)
            ratio.high = LONGEST_WHISKER * ratio.value;
        chart_add(&chart, position, ratio);
        are_rates = is_rate(judgement->metric);
    }
    struct figure figure = {
        .name = format_text("%s-%s", prefix, benchmark->name),
        .title = format_text("%s, new over base", benchmark->name),
        .caption =
            format_text("The gate's ratios, from forks that ran in pairs. %s 1 is better. Whiskers "
                        "are its intervals, cut off at three times the bar.",
                        are_rates ? "Above" : "Below"),
        .kind = CHART_BARS,
        .columns = 1,
        .y = {"new over base"},
        .guide = GUIDE_ONE,
        .longest_whisker = LONGEST_WHISKER,
    };
    gallery_add(gallery, &figure, &chart);
}

void write_gate_section(struct gallery *gallery, const struct result *base, size_t number)
{
    const char *id = number == 0 ? "gate" : format_text("gate-%zu", number + 1);
    write_heading(gallery->page, id,
                  format_text("The gate: %s against %s", or_empty(base->sides[SIDE_NEW].program),
                              or_empty(base->sides[SIDE_BASE].program)));
    for (size_t i = 0; benchmark_at(i); i++)
        write_figure(gallery, base->comparison, benchmark_at(i), id);
    print_judgement_tables(gallery->page, base->comparison, write_titled_table);
}
