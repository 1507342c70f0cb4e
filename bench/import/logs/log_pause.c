#include "import/logs/log_pause.h"

#include "import/logs/log_reader.h"
#include "platform/clock.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

struct phase_label {
    const char *label;
    enum metric_id metric;
    const struct phase_label *next; /* with the same first letter */
};

/* The metric table has JDK 17's labels. These are those of other releases. */
static const struct phase_label other_labels[] = {
    {"Choose CSet", .metric = METRIC_CHOOSE_COLLECTION_SET_NS},
    {"Clear CT", .metric = METRIC_CLEAR_CARD_TABLE_NS},
    {"Clear Card Table", .metric = METRIC_CLEAR_CARD_TABLE_NS},
    {"Clear Pending Cards", .metric = METRIC_CLEAR_CARD_TABLE_NS},
    {"Code Root Scanning", .metric = METRIC_CODE_ROOT_SCAN_NS},
    {"Code Roots Purge", .metric = METRIC_PURGE_CODE_ROOTS_NS},
    {"Evacuation Failure", .metric = METRIC_REMOVE_SELF_FORWARDS_NS},
    {"Free CSet", .metric = METRIC_FREE_COLLECTION_SET_NS},
    {"Humongous Reclaim", .metric = METRIC_EAGER_RECLAIM_NS},
    {"Merge Refinement Table", .metric = METRIC_MERGE_REFINEMENT_TABLE_NS},
    {"NMethod List Cleanup", .metric = METRIC_CODE_ROOTS_FIXUP_NS},
    {"Parallel Redirty", .metric = METRIC_REDIRTY_CARDS_NS},
    {"Parallel Time", .metric = METRIC_EVACUATE_NS},
    {"Process Evacuation Failed Regions", .metric = METRIC_CLEAR_FAILED_BITMAPS_NS},
    {"Redirty Cards", .metric = METRIC_REDIRTY_CARDS_NS},
    {"Ref Proc", .metric = METRIC_REFERENCE_PROCESSING_NS},
    {"Scan RS", .metric = METRIC_SCAN_HEAP_ROOTS_NS},
    {"Sweep", .metric = METRIC_SWEEP_NS},
    {"Update RS", .metric = METRIC_LOG_BUFFERS_NS},
    {"VM weak", .metric = METRIC_WEAK_ROOTS_NS},
};

/* The labels of items that JDK 17 lacks. JDK 26 has Pending Cards under two phases. */
static const char *const later_items[METRIC_COUNT] = {
    [METRIC_MERGED_CARDS] = "Merged Cards",
    [METRIC_OPTIONAL_MERGED_CARDS] = "Merged Cards",
    [METRIC_PENDING_CARDS] = "Pending Cards",
    [METRIC_MARKED_PENDING_CARDS] = "Pending Cards",
    [METRIC_MARKED_TO_YOUNG_CARDS] = "To-Young-Gen Cards",
};

static const char *const plab_line_starts[] = {"Young PLAB allocation", "Young other allocation",
                                               "Old PLAB allocation", "Old other allocation"};

/* With the comma before them, so that "direct allocated" does not pass for "allocated". */
static const char *const plab_labels[PLAB_FIELDS] = {
    [PLAB_ALLOCATED] = ": allocated:",
    [PLAB_WASTED] = ", wasted:",
    [PLAB_UNUSED] = ", unused:",
    [PLAB_UNDO_WASTE] = ", undo waste:",
    [PLAB_REGION_END_WASTE] = ": region end waste:",
    [PLAB_DIRECT] = ", direct allocated:",
};

double read_decimal(const char *text, const char **end)
{
    double number = NAN, scale = 1;
    while (*text == ' ' || *text == '\t')
        text++;
    bool is_negative = *text == '-'; /* "Other: -0.0ms" */
    for (text += is_negative; isdigit((unsigned char)*text); text++)
        number = (isnan(number) ? 0 : 10 * number) + (*text - '0');
    if ((*text == '.' || *text == ',') && isdigit((unsigned char)text[1]))
        for (text++; isdigit((unsigned char)*text); text++)
            number += (*text - '0') * (scale /= 10);
    if (end)
        *end = text;
    return is_negative ? 0 * number : number;
}

double number_after(const char *line, const char *label)
{
    const char *at = find_text(line, label);
    return at ? read_decimal(at + strlen(label), NULL) : NAN;
}

static void add_value(uint64_t *total, double value)
{
    if (value < 0x1p56) /* neither NaN nor absurd */
        add_measured(total, (uint64_t)llround(value));
}

void log_pause_add(struct log_pause *pause, enum metric_id metric, double value)
{
    add_value(&pause->record.values[metric], value);
}

void log_pause_clear(struct log_pause *pause)
{
    *pause = (struct log_pause){
        .phase = METRIC_COUNT, .last_row = METRIC_COUNT, .humongous_regions_freed = NOT_MEASURED};
    record_clear(&pause->record);
}

/* Releases differ in whether a label ends in " (ms):", in ":" or in nothing. */
static bool has_label(const char *line, const char *label)
{
    if (!label || label[0] != line[0] || label[1] != line[1] || label[2] != line[2])
        return false;
    size_t length = strcspn(label, "(:");
    length -= label[length - 1] == ' ';
    if (strncmp(line, label, length) != 0)
        return false;
    const char *rest = line + length + strspn(line + length, " \t");
    return *rest == ':' || starts_with(rest, "(ms)") || starts_with(rest, "Min:");
}

/* The labels of phases, of any release, that begin with this letter. Most rows match none, and
 * trying every label would be a seventh of the reader's time. */
static const struct phase_label *phases_starting_with(unsigned char letter)
{
    static struct phase_label labels[METRIC_COUNT + COUNT_OF(other_labels)];
    static const struct phase_label *first[UCHAR_MAX + 1];
    static bool is_indexed;
    for (size_t i = is_indexed ? 0 : COUNT_OF(labels); i-- > 0;) {
        if (i >= METRIC_COUNT)
            labels[i] = other_labels[i - METRIC_COUNT];
        else if (metric_infos[i].label && metric_infos[i].kind != KIND_ITEM)
            labels[i] =
                (struct phase_label){.label = metric_infos[i].label, .metric = (enum metric_id)i};
        else
            continue;
        labels[i].next = first[(unsigned char)*labels[i].label];
        first[(unsigned char)*labels[i].label] = &labels[i];
    }
    is_indexed = true;
    return first[letter];
}

/* An item such as "Scanned Cards" appears under several phases, which decide its metric. */
static enum metric_id find_metric(const char *line, enum metric_id parent)
{
    for (enum metric_id item = parent + 1;
         item < METRIC_COUNT && metric_infos[item].kind == KIND_ITEM; item++)
        if (has_label(line, metric_infos[item].label) || has_label(line, later_items[item]))
            return item;
    for (const struct phase_label *phase = phases_starting_with((unsigned char)*line); phase;
         phase = phase->next)
        if (has_label(line, phase->label))
            return phase->metric;
    return METRIC_COUNT;
}

bool is_phase_row(const char *line)
{
    return find_metric(line, METRIC_COUNT) != METRIC_COUNT;
}

static void read_time_step(struct log_pause *pause, const char *line)
{
    const char *average = find_text(line, "Avg:"), *mark = average ? strpbrk(average, ".,") : NULL;
    if (mark)
        pause->time_step_ns =
            (uint64_t)(NS_PER_MS / pow(10, (double)strspn(mark + 1, "0123456789")));
}

bool continues_row(const char *line)
{
    return starts_with(line, "Min:") || starts_with(line, "Avg:") || starts_with(line, "Sum:");
}

/* A phase's first number is a time, with decimals; an item's is a count. */
static bool is_timed(const char *line)
{
    const char *at = strchr(line, ':');
    if (!at)
        return false;
    at += strspn(at, ": \tMin");
    at += strspn(at, "0123456789");
    return (*at == '.' || *at == ',') && isdigit((unsigned char)at[1]);
}

/* Rows are placed by their order, since a log that was pasted or shipped may lose its indentation.
 */
static void start_row(struct log_pause *pause, const char *line)
{
    enum metric_id metric = pause->last_row = find_metric(line, pause->phase);
    if (metric == METRIC_COUNT) {
        /* From JDK 21, this one comes between "Remembered Sets" and its items. */
        if (is_timed(line) && !starts_with(line, "Eager Reclaim"))
            pause->phase = METRIC_COUNT;
    } else if (metric_infos[metric].kind != KIND_ITEM) {
        pause->phase = metric;
        /* "Evacuation Failure" already includes its "Remove Self Forwards". */
        if (record_has(&pause->record, metric))
            pause->last_row = METRIC_COUNT;
    }
}

bool log_pause_read_row(struct log_pause *pause, const char *line)
{
    bool continues = continues_row(line);
    if (!continues)
        start_row(pause, line);
    enum metric_id metric = pause->last_row;
    if (metric == METRIC_COUNT)
        return false;
    uint64_t *value = &pause->record.values[metric];
    if (continues)
        *value = pause->before_last_row;
    pause->before_last_row = *value;
    if (metric_infos[metric].kind == KIND_ITEM)
        add_value(value, number_after(line, "Sum:"));
    else
        add_value(value, number_after(line, find_text(line, "Avg:") ? "Avg:" : ":") * NS_PER_MS);
    if (metric == METRIC_OBJECT_COPY_NS)
        read_time_step(pause, line);
    return true;
}

static void read_plab_line(struct log_pause *pause, const char *line, size_t which)
{
    if (!strstr(line, plab_labels[PLAB_UNDO_WASTE]) && !strstr(line, ", failure"))
        return; /* it was cut short, and would give wrong sums */
    for (enum plab_field field = 0; field < PLAB_FIELDS; field++)
        add_value(&pause->plab[field], number_after(line, plab_labels[field]));
    pause->plab_lines |= 1U << which;
}

void log_pause_read(struct log_pause *pause, const char *line)
{
    line += strspn(line, " \t");
    if (starts_with(line, "Eden regions:"))
        add_value(&pause->record.values[METRIC_EDEN_REGIONS], number_after(line, ":"));
    else if (starts_with(line, "Humongous regions:"))
        add_value(&pause->humongous_regions_freed,
                  fdim(number_after(line, ":"), number_after(line, "->")));
    else if (starts_with(line, "To-space exhausted"))
        pause->record.evacuation_failed = true;
    else
        log_pause_read_row(pause, line);

    for (size_t i = 0; (*line == 'Y' || *line == 'O') && i < COUNT_OF(plab_line_starts); i++)
        if (starts_with(line, plab_line_starts[i]))
            read_plab_line(pause, line, i);
}

static void estimate(struct log_pause *pause, enum metric_id metric, uint64_t value)
{
    pause->record.values[metric] = value;
    pause->estimated[metric] = true;
}

/* No line gives used_bytes, so it is summed from the gc+plab lines, which cover all allocation. */
static void derive_ledger(struct log_pause *pause)
{
    const uint64_t *plab = pause->plab;
    uint64_t *values = pause->record.values;
    uint64_t given = plab[PLAB_ALLOCATED] + plab[PLAB_DIRECT];
    uint64_t waste = plab[PLAB_WASTED] + plab[PLAB_UNUSED] + plab[PLAB_UNDO_WASTE];
    if (pause->plab_lines != (1U << COUNT_OF(plab_line_starts)) - 1 || waste > given)
        return;
    values[METRIC_LAB_WASTE_BYTES] = plab[PLAB_WASTED];
    values[METRIC_LAB_UNUSED_BYTES] = plab[PLAB_UNUSED];
    values[METRIC_LAB_UNDO_WASTE_BYTES] = plab[PLAB_UNDO_WASTE];
    values[METRIC_REGION_END_WASTE_BYTES] = plab[PLAB_REGION_END_WASTE];
    values[METRIC_DIRECT_ALLOCATED_BYTES] = plab[PLAB_DIRECT];
    estimate(pause, METRIC_USED_BYTES, given + plab[PLAB_REGION_END_WASTE]);
    if (!record_has(&pause->record, METRIC_COPIED_BYTES))
        estimate(pause, METRIC_COPIED_BYTES, given - waste);
}

void log_pause_close(struct log_pause *pause, const char *line, uint64_t region_bytes)
{
    struct pause_record *record = &pause->record;
    const char *after_sizes = strchr(strstr(line, "->"), ')');
    add_value(&record->values[METRIC_PAUSE_NS],
              after_sizes ? read_decimal(after_sizes + 1, NULL) * NS_PER_MS : NAN);
    /* A pause that was only pinned had room for every copy, and JDK 25 learns from it. */
    record->evacuation_failed |=
        find_text(line, "Evacuation Failure") && !find_text(line, "(Evacuation Failure: Pinned)");
    if (find_text(line, "(Mixed)") || starts_with(line, "Pause Mixed"))
        record->kind = PAUSE_MIXED;
    else if (find_text(line, "(Concurrent Start)") || starts_with(line, "Pause Initial Mark"))
        record->kind = PAUSE_CONCURRENT_START;

    derive_ledger(pause);
    uint64_t freed = pause->humongous_regions_freed;
    if (freed == 0 || (freed < UINT32_MAX && region_bytes > 0))
        estimate(pause, METRIC_EAGER_RECLAIMED_BYTES, freed * region_bytes);
}
