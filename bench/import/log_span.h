/* Where a file of a log begins and ends in its JVM's life, by a glance at its lines. */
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

/* Both give NaN for a file that cannot be read, which is reported when its turn comes. */
struct log_span read_log_span(const char *path);

/* The first wall-clock stamp, in seconds; 0 for an empty file, which fits anywhere. */
double read_log_date(const char *path);
