#include "import/logs/log_span.h"

#include "import/lines/log_lines.h"
#include "import/logs/log_reader.h"

#include <time.h>

/* Takes ids only from evacuation pauses, as a marking cycle's lines keep the id that it began with.
 */
static struct log_moment moment_of(const char *line)
{
    const char *at, *end;
    if ((at = strstr(line, "[GC pause")))
        return (struct log_moment){NAN, uptime_before(line, at)};
    struct log_moment moment = {NAN, NAN};
    for (at = line; at && *at == '[' && isnan(moment.uptime); at = strchr(at + 1, '[')) {
        double seconds = read_decimal(at + 1, &end);
        moment.uptime = starts_with(end, "s]") ? seconds : NAN;
    }
    if ((at = find_gc_id(line)) && (strstr(at, "Pause Young") || strstr(at, "Pause Mixed")))
        moment.id = read_decimal(at + strlen("GC("), NULL);
    else if ((at = strstr(line, " id=\"")))
        moment.id = read_decimal(at + strlen(" id=\""), NULL);
    return moment;
}

static double either(double preferred, double other)
{
    return isnan(preferred) ? other : preferred;
}

/* A pipe can be read only once, and that is for its pauses. */
static bool open_to_preview(struct input *input, const char *path)
{
    struct evac_error ignored;
    return can_be_read_twice(path) && input_open(input, path, &ignored);
}

struct log_span read_log_span(const char *path)
{
    struct log_span span = {{NAN, NAN}, {NAN, NAN}, false};
    struct input input;
    struct evac_error ignored;
    if (!open_to_preview(&input, path))
        return span;
    struct log_lines *lines = log_lines_open(&input);
    for (const struct log_line *next; (next = log_lines_next(lines));) {
        const char *line = next->text;
        struct log_moment moment = moment_of(line);
        span.starts_a_run |= isnan(span.first.id) && ends_with(line, "Using G1");
        span.first = (struct log_moment){either(span.first.id, moment.id),
                                         either(span.first.uptime, moment.uptime)};
        span.last = (struct log_moment){either(moment.id, span.last.id),
                                        either(moment.uptime, span.last.uptime)};
    }
    log_lines_close(lines);
    input_close(&input, &ignored);
    return span;
}

/* As in 2024-03-01T12:00:00.123+0100. OpenJ9 gives no zone. */
static double date_in(const char *line)
{
    for (const char *at = line; (at = strstr(at, "20")); at++) {
        struct tm date = {0}, zone = {0};
        const char *rest = strptime(at, "%Y-%m-%dT%H:%M:", &date);
        if (!rest)
            continue;
        double seconds = read_decimal(rest, &rest);
        strptime(rest, "%z", &zone);
        return (double)(timegm(&date) - zone.tm_gmtoff) + seconds;
    }
    return NAN;
}

double read_log_date(const char *path)
{
    enum { MOST_LINES = 1000 }; /* more than a header or a pause has */
    double date = NAN;
    struct input input;
    struct evac_error ignored;
    if (!open_to_preview(&input, path))
        return date;
    if (input_peek(&input) < 0)
        date = 0;
    const char *line;
    for (int lines = 0; isnan(date) && lines < MOST_LINES && (line = input_line(&input)); lines++)
        if (!strstr(line, "<initialized")) /* OpenJ9 repeats it in every file */
            date = date_in(line);
    input_close(&input, &ignored);
    return date;
}
