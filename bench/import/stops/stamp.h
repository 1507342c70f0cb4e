/* Uptimes and dates, as logs print them and as we show them. */
#pragma once

#include "model/stop.h"

struct date {
    double ms;                 /* since 1970 in UTC; one without a zone is read as if in UTC */
    double utc_offset_minutes; /* NaN if it has no zone */
};

#define NO_DATE ((struct date){NAN, NAN})

/* When a line was written. NaN for what it does not say. */
struct stamp {
    double uptime_ns;
    struct date date;
};

#define NO_STAMP ((struct stamp){NAN, {NAN, NAN}})

/* "12:00", "12:00:05" or "12:00:05.123", and perhaps a zone, on the first day of 1970. NO_DATE if
 * the text starts with none. `end` may be NULL. */
struct date read_time_of_day(const char *text, const char **end);

/* The same after "2024-03-01" and a T or a space; or else that day's midnight. */
struct date read_date(const char *text, const char **end);

/* From the decorators of unified logging. */
struct stamp read_decorators(const char *line);

/* "2024-03-01 12:00:05.123 +0100", in the log's own zone. */
const char *show_date(const struct logged_jvm *jvm, double date_ms);

/* "uptime 12.345 s", the date, or both; NULL if the log has neither. */
const char *show_moment(const struct logged_jvm *jvm, double uptime_ns, double date_ms);

/* "uptime 1.000 s to 12.345 s", dates, or both; NULL if the log has neither. */
const char *show_covered_time(const struct logged_jvm *jvm);
