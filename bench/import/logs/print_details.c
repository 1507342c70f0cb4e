/*
 * G1 under JDK 7 and 8's PrintGCDetails. A pause is announced on a line that other output may
 * split, and which ends in its time. Its rows follow in square brackets, and "[Eden:" closes it.
 */
#include "import/logs/log_reader.h"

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
    add_pause(reader, "print-details");
    reader->progress = PAUSE_UNSEEN;
    reader->position = NAN;
}

static void read_announcement(struct log_reader *reader, const char *line)
{
    struct pause_record *record = &reader->pause.record;
    record->evacuation_failed |= strstr(line, "(to-space ") != NULL;
    if (strstr(line, "(mixed)"))
        record->kind = PAUSE_MIXED;
    else if (strstr(line, "(initial-mark)"))
        record->kind = PAUSE_CONCURRENT_START;

    size_t length = strlen(line), tail = strlen(" secs]");
    if (length < tail || !same_text(line + length - tail, " secs]"))
        return;
    double ns = decimal_before(line, line + length - tail) * NS_PER_SECOND;
    if (ns < 0x1p56)
        record->values[METRIC_PAUSE_NS] = (uint64_t)llround(ns);
    if (strstr(line, "->")) /* without PrintGCDetails, this is all that there is */
        close_pause(reader);
}

static void read_row(struct log_reader *reader, const char *line, size_t indent)
{
    if (starts_with(line + indent, "[Eden:")) { /* a full collection has it too, but no rows */
        if (reader->progress != PAUSE_UNSEEN)
            close_pause(reader);
    } else if (log_pause_read_row(&reader->pause, line + indent + (line[indent] == '['),
                                  indent / 3)) {
        reader->progress = PAUSE_IN_ROWS;
    }
}

static void start_over(struct log_reader *reader, bool is_pause)
{
    log_pause_clear(&reader->pause);
    reader->progress = is_pause ? PAUSE_ANNOUNCED : PAUSE_UNSEEN;
}

void read_print_details_line(struct log_reader *reader, const char *line)
{
    static const char *const others[][2] = {
        {"[PSYoungGen", "Parallel"}, {"[ParNew", "CMS"}, {"[DefNew", "Serial"}};
    size_t indent = strspn(line, " \t");
    const char *bracket = strchr(line, '['), *at;
    if (indent > 0 &&
        ((bracket == line + indent && isupper((unsigned char)bracket[1])) ||
         continues_row(line + indent)) &&
        !strstr(line, "secs]")) {
        read_row(reader, line, indent);
        return;
    }
    if (bracket && (at = strstr(bracket, "[GC pause"))) {
        start_over(reader, true);
        reader->position = uptime_before(line, at);
    } else if (bracket && strstr(bracket, "[Full GC")) {
        start_over(reader, false);
    }
    if (bracket && strstr(bracket, "[GC concurrent-"))
        reader->marking = !strstr(bracket, "-mark-end") && !strstr(bracket, "-abort") &&
                          !strstr(bracket, "-cleanup");
    if (reader->progress == PAUSE_ANNOUNCED)
        read_announcement(reader, line);
    for (size_t i = 0; bracket && i < COUNT_OF(others); i++)
        if (strstr(bracket, others[i][0]))
            reader->other_collector = others[i][1];
}
