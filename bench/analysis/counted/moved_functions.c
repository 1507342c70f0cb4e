#include "analysis/counted/moved_functions.h"

enum { MOST_FUNCTIONS = 5, MOST_INLINED = 3 };

/* A function is named if it moved by at least this share of what the first did. */
#define LEAST_SHARE 0.05

/* A build without debug information names no inlined function. */
static bool knows_inlining(const struct bench_case *one_case)
{
    FOR_EACH (function, one_case->functions)
        if (function->inlined.count > 0)
            return true;
    return false;
}

static void add_side(struct function_counts *changes, const struct bench_case *one_case,
                     double sign, bool with_inlined)
{
    FOR_EACH (function, one_case->functions) {
        double own = function->instructions;
        for (size_t i = 0; with_inlined && i < function->inlined.count; i++) {
            const struct function_count *part = &function->inlined.items[i];
            add_to_function(changes, function->name, part->name, sign * part->instructions);
            own -= part->instructions;
        }
        add_to_function(changes, function->name, NULL, sign * own);
    }
}

static void keep_notable(struct function_counts *sorted, double least, size_t most)
{
    size_t kept = 0;
    while (kept < min_size(sorted->count, most) && fabs(sorted->items[kept].instructions) >= least)
        kept++;
    keep_first_functions(sorted, kept);
}

void find_moved_functions(struct judgement *judgement)
{
    const struct bench_case *base = judgement->cases[SIDE_BASE];
    const struct bench_case *changed = judgement->cases[SIDE_NEW];
    const struct metric *metric = judgement->metric;
    if ((metric != &instructions_metric && metric->quotient[0] != &instructions_metric) ||
        base->functions.count == 0 || changed->functions.count == 0)
        return;
    AUTO_RELEASE(function_counts_release) struct function_counts changes = {0};
    bool with_inlined = knows_inlining(base) && knows_inlining(changed);
    add_side(&changes, base, -1, with_inlined);
    add_side(&changes, changed, 1, with_inlined);
    round_and_sort_functions(&changes);

    double least = fmax(1, LEAST_SHARE * fabs(changes.items[0].instructions));
    keep_notable(&changes, least, MOST_FUNCTIONS);
    FOR_EACH (function, changes)
        keep_notable(&function->inlined, least, MOST_INLINED);
    judgement->functions = lasting_copy_of_functions(&changes);
}

static const char *show_change(const struct function_count *function)
{
    return format_text("%s %+.0f", function->name, function->instructions);
}

const char *name_moved_function(const struct judgement *judgement)
{
    if (judgement->functions.count == 0 ||
        (judgement->verdict != VERDICT_SLOWER && judgement->verdict != VERDICT_FASTER))
        return NULL;
    const struct function_count *first = &judgement->functions.items[0];
    const char *text = show_change(first);
    if (first->inlined.count > 0)
        append_text(&text, " ", "(inlined %s)", show_change(&first->inlined.items[0]));
    return text;
}

const char *describe_moved_functions(const struct judgement *judgement)
{
    const char *text = NULL;
    FOR_EACH (function, judgement->functions) {
        const char *parts = NULL;
        FOR_EACH (part, function->inlined)
            append_text(&parts, ", ", "%s", show_change(part));
        append_text(&text, "; ", "%s", show_change(function));
        if (parts)
            append_text(&text, " ", "(inlined there: %s)", parts);
    }
    return format_text("Instructions moved most in: %s.", or_empty(text));
}
