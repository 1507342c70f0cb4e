/* The GC ids, uptimes and date that one file of a log covers, for putting rotated files in order.
 */
#pragma once

#include <stdbool.h>

/* NaN for what the file does not give. */
struct log_moment {
    double id;
    double uptime;
};

struct log_span {
    struct log_moment first;
    struct log_moment last;
    bool starts_a_run;
};

/* Both give NaN for a file that cannot be read, which the log reader reports later. */
struct log_span read_log_span(const char *path);

/* The first wall-clock stamp, in seconds; 0 for an empty file, whose place does not matter. */
double read_log_date(const char *path);
