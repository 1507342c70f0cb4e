/*
 * G1 under JDK 7 and 8's PrintGCDetails. A pause is announced on a line that other output may
 * split, and which ends in its time. Its rows follow in square brackets, and "[Eden:" closes it.
 * Threads write without a lock, so any of these may begin in the middle of a line.
 */
#include "import/logs/log_reader.h"

#include "import/logs/other_collectors.h"
#include "platform/clock.h"

#include <ctype.h>

/* The number that ends just before `end`; NaN if there is none. */
static double decimal_before(const char *line, const char *end)
{
    const char *start = end;
    while (start > line &&
           (isdigit((unsigned char)start[-1]) ||
            (strchr(".,", start[-1]) && start - line > 1 && isdigit((unsigned char)start[-2]))))
        start--;
    return start < end ? read_decimal(start, NULL) : NAN;
}

/* An uptime has three decimals, which a date's zone has not. */
double uptime_before(const char *line, const char *event)
{
    return event - line > 6 && strchr(".,", event[-6]) ? decimal_before(line, event - 2) : NAN;
}

static void close_pause(struct log_reader *reader)
{
    /* The marking that a pause starts may be logged before the pause's own end. */
    bool marking = reader->marking;
    reader->marking &= reader->pause.record.kind != PAUSE_CONCURRENT_START;
    add_pause(reader, "print-details");
    reader->marking = marking;
    reader->progress = PAUSE_UNSEEN;
    reader->position = NAN;
}

/* As in " 480M->505M(512M)". */
static bool starts_with_sizes(const char *text)
{
    if (isnan(read_decimal(text, &text)) || !*text || !starts_with(text + 1, "->"))
        return false;
    return !isnan(read_decimal(text + 3, &text)) && *text && text[1] == '(';
}

/* Past any dates and uptimes, which another thread may have left there. */
static const char *skip_stamps(const char *text)
{
    for (;;) {
        while (*text == ' ' || *text == '\t')
            text++;
        size_t length =
            isdigit((unsigned char)*text) || *text == ':' ? strspn(text, "0123456789T:.,+-") : 0;
        if (length == 0 || text[length - 1] != ':')
            return text;
        text += length;
    }
}

double seconds_before(const char *text, const char *bracket)
{
    const char *unit = bracket - min_size((size_t)(bracket - text), strlen("secs"));
    if (!starts_with(unit, "secs]"))
        return NAN;
    const char *end = unit - (unit > text && unit[-1] == ' '), *mark = end;
    while (mark > text && isdigit((unsigned char)mark[-1]))
        mark--;
    /* Digits alone are the end of a time whose start is on another line. */
    return mark - text > 1 && strchr(".,", mark[-1]) ? decimal_before(text, end) : NAN;
}

/* Reads a part of the announcement. What is in brackets of its own is another event's. */
static void read_announcement(struct log_reader *reader, const char *text, bool is_first_part)
{
    struct pause_record *record = &reader->pause.record;
    double seconds = NAN;
    size_t depth = 0;
    /* Most lines within an announcement, such as a table of ages, have nothing to find. */
    bool has_marks = strpbrk(text, "]>") || strstr(text, "--");
    for (const char *at = text; has_marks && *at; at++) {
        if (*at == '[')
            depth++;
        else if (*at == ']' && depth > 0)
            depth--;
        else if (*at == ']' && !isnan(seconds_before(text, at)))
            seconds = seconds_before(text, at);
        else if (depth == 0 && (at == text || *at == ' ') && starts_with_sizes(at))
            reader->has_sizes = true;
        /* Without PrintGCDetails, two dashes before the sizes mark a failed evacuation. */
        else if (depth == 0 && *at == '-' && at[1] == '-')
            record->evacuation_failed |= (at > text && at[-1] == ')') ||
                                         starts_with_sizes(at + 2) ||
                                         (at == text && isdigit((unsigned char)at[2]));
    }
    if (is_first_part || !isnan(seconds) || *skip_stamps(text) == '(') {
        record->evacuation_failed |= find_text(text, "(to-space") != NULL;
        if (find_text(text, "(mixed)") || find_text(text, "(partial)"))
            record->kind = PAUSE_MIXED;
        else if (find_text(text, "(initial-mark)"))
            record->kind = PAUSE_CONCURRENT_START;
    }
    if (!(seconds * NS_PER_SECOND < 0x1p56))
        return;
    record->values[METRIC_PAUSE_NS] = (uint64_t)llround(seconds * NS_PER_SECOND);
    if (reader->has_sizes) /* without PrintGCDetails, this is all that there is */
        close_pause(reader);
}

bool is_details_row(const char *bracket)
{
    if (!isupper((unsigned char)bracket[1]))
        return false;
    const char *end = bracket + 1 + strcspn(bracket + 1, ":[],");
    if (*end != ':')
        return !*end && !starts_with(bracket, "[GC ") && !starts_with(bracket, "[Full GC");
    end += 1 + strspn(end + 1, " \t");
    return !*end || isdigit((unsigned char)*end) || *end == '-' || continues_row(end) ||
           find_text(bracket, "(ms):");
}

static void read_row(struct log_reader *reader, const char *row)
{
    if (starts_with(row, "Eden:")) { /* a full collection has it too, but no rows */
        if (reader->progress != PAUSE_UNSEEN)
            close_pause(reader);
    } else if (log_pause_read_row(&reader->pause, row)) {
        reader->progress = PAUSE_IN_ROWS;
    }
}

static void start_over(struct log_reader *reader, bool is_pause)
{
    log_pause_clear(&reader->pause);
    reader->progress = is_pause ? PAUSE_ANNOUNCED : PAUSE_UNSEEN;
    reader->has_sizes = false;
}

static void read_bracket(struct log_reader *reader, const char *line, const char *at)
{
    const char *collector = collector_of_bracket(at);
    if (collector) {
        bool is_certain = find_text(at, "K->") && strstr(at, " secs]");
        *(is_certain ? &reader->other_collector : &reader->suspected_collector) = collector;
    } else if (starts_with(at, "[GC pause")) {
        start_over(reader, true);
        reader->position = uptime_before(line, at);
        read_announcement(reader, at + 1, true);
    } else if (starts_with(at, "[Full GC")) {
        start_over(reader, false);
    } else if (starts_with(at, "[GC concurrent-") && !starts_with(at, "[GC concurrent-string")) {
        reader->marking =
            !strstr(at, "-mark-end") && !strstr(at, "-abort") && !strstr(at, "-cleanup");
    } else if (is_details_row(at)) {
        read_row(reader, at + 1);
    }
}

void read_print_details_line(struct log_reader *reader, const char *line)
{
    const char *text = skip_stamps(line);
    if (continues_row(text))
        read_row(reader, text);
    else if (reader->progress == PAUSE_ANNOUNCED && !find_text(line, "[GC pause"))
        read_announcement(reader, line, false);
    for (const char *at = text; (at = strchr(at, '[')); at++)
        read_bracket(reader, line, at);
}
