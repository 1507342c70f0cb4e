#include "import/stops/stamp.h"

#include "import/logs/log_pause.h"
#include "platform/clock.h"

#include <ctype.h>
#include <time.h>

/* No JVM is up for this long, and every date since 1973 is later. */
#define LEAST_DATE_MS 1e11
#define MOST_DATE_MS 1e14

/* Takes a number of so many digits from the text. Negative if it has none. */
static int take_digits(const char **text, int least, int most)
{
    int value = 0, count = 0;
    for (; count < most && isdigit((unsigned char)**text); count++)
        value = 10 * value + (*(*text)++ - '0');
    return count >= least ? value : -1;
}

static bool take(const char **text, char wanted)
{
    bool is_there = **text == wanted;
    *text += is_there;
    return is_there;
}

/* "Z", "UTC", "+01", "+0100" or "+01:00", in minutes. */
static double take_zone(const char **text)
{
    const char *at = *text + (**text == ' ');
    if (*at == 'Z' || starts_with(at, "UTC")) {
        *text = at + (*at == 'Z' ? 1 : 3);
        return 0;
    }
    int sign = take(&at, '+') ? 1 : take(&at, '-') ? -1 : 0;
    int hours = take_digits(&at, 2, 2);
    bool has_minutes = take(&at, ':') || isdigit((unsigned char)*at);
    int minutes = has_minutes ? take_digits(&at, 2, 2) : 0;
    if (sign == 0 || hours < 0 || hours > 14 || minutes < 0 || minutes > 59)
        return NAN;
    *text = at;
    return sign * (60 * hours + minutes);
}

struct date read_time_of_day(const char *text, const char **end)
{
    int hours = take_digits(&text, 1, 2);
    int minutes = take(&text, ':') ? take_digits(&text, 2, 2) : -1;
    double seconds = take(&text, ':') ? read_decimal(text, &text) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || !(seconds < 61))
        return NO_DATE;
    double offset = take_zone(&text);
    if (end)
        *end = text;
    double utc_minutes = 60 * hours + minutes - (isnan(offset) ? 0 : offset);
    return (struct date){utc_minutes * MS_PER_MINUTE + round(1000 * seconds), offset};
}

struct date read_date(const char *text, const char **end)
{
    int year = take_digits(&text, 4, 4);
    int month = take(&text, '-') ? take_digits(&text, 1, 2) : -1;
    int day = take(&text, '-') ? take_digits(&text, 1, 2) : -1;
    if (year < 0 || month < 1 || day < 1)
        return NO_DATE;
    struct tm fields = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    double midnight_ms = 1000 * (double)timegm(&fields);
    if (fields.tm_mon != month - 1) /* as for 30 February */
        return NO_DATE;
    struct date date = {0, NAN};
    if (take(&text, 'T') || take(&text, ' '))
        date = read_time_of_day(text, &text);
    if (end)
        *end = text;
    date.ms += midnight_ms;
    return date;
}

/* Where two decorators give the same thing, the first is taken; but of two in nanoseconds, only the
 * second is an uptime. */
struct stamp read_decorators(const char *line)
{
    struct stamp stamp = NO_STAMP;
    double nanoseconds = NAN;
    for (const char *end; *line == '[' && (end = strchr(line, ']')); line = end + 1) {
        if (!isdigit((unsigned char)line[1]))
            continue;
        const char *unit;
        double number = read_decimal(line + 1, &unit);
        bool is_ms = starts_with(unit, "ms");
        if (*unit == '-' && isnan(stamp.date.ms))
            stamp.date = read_date(line + 1, NULL);
        else if (is_ms && number >= LEAST_DATE_MS && isnan(stamp.date.ms))
            stamp.date = number < MOST_DATE_MS ? (struct date){number, 0} : NO_DATE;
        else if ((is_ms || *unit == 's') && number < LEAST_DATE_MS && isnan(stamp.uptime_ns))
            stamp.uptime_ns = round(number * (is_ms ? (double)NS_PER_MS : (double)NS_PER_SECOND));
        else if (starts_with(unit, "ns") && number < 0x1p63)
            nanoseconds = number;
    }
    if (isnan(stamp.uptime_ns))
        stamp.uptime_ns = nanoseconds;
    return stamp;
}

const char *show_date(const struct logged_jvm *jvm, double date_ms)
{
    bool has_zone = fabs(jvm->utc_offset_minutes) * MS_PER_MINUTE < MS_PER_DAY;
    int offset = has_zone ? (int)jvm->utc_offset_minutes : 0;
    double local_ms = round(date_ms) + offset * MS_PER_MINUTE;
    if (!(local_ms >= 0 && local_ms < MOST_DATE_MS))
        return "an unknown date";
    time_t seconds = (time_t)(local_ms / 1000);
    struct tm fields;
    char text[40];
    strftime(text, sizeof text, "%F %T", gmtime_r(&seconds, &fields));
    const char *shown = format_text("%s.%03.0f", text, fmod(local_ms, 1000));
    if (has_zone)
        append_text(&shown, " ", "%c%02d%02d", offset < 0 ? '-' : '+', abs(offset) / 60,
                    abs(offset) % 60);
    return shown;
}

static const char *either_or_both(const char *uptime, const char *date)
{
    if (uptime && date)
        return format_text("%s (%s)", uptime, date);
    return uptime ? uptime : date;
}

const char *show_moment(const struct logged_jvm *jvm, double uptime_ns, double date_ms)
{
    return either_or_both(
        isnan(uptime_ns) ? NULL : format_text("uptime %.3f s", uptime_ns / NS_PER_SECOND),
        isnan(date_ms) ? NULL : show_date(jvm, date_ms));
}

const char *show_covered_time(const struct logged_jvm *jvm)
{
    double zero_ms = date_of_clock_zero_ms(jvm);
    const char *uptimes = NULL, *dates = NULL;
    if (has_uptimes(jvm))
        uptimes = format_text("uptime %.3f s to %.3f s", jvm->begin_ns / NS_PER_SECOND,
                              jvm->end_ns / NS_PER_SECOND);
    if (!isnan(zero_ms))
        dates = format_text("%s to %s", show_date(jvm, zero_ms + jvm->begin_ns / NS_PER_MS),
                            show_date(jvm, zero_ms + jvm->end_ns / NS_PER_MS));
    return either_or_both(uptimes, dates);
}
