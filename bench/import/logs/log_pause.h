/* One pause of a G1 log, put together from its lines. A line comes without decorators or GC id. */
#pragma once

#include "record/record.h"

/* The sums of a pause's gc+plab lines, over both destinations. */
enum plab_field {
    PLAB_ALLOCATED,
    PLAB_WASTED,
    PLAB_UNUSED,
    PLAB_UNDO_WASTE,
    PLAB_REGION_END_WASTE,
    PLAB_DIRECT,
    PLAB_FIELDS,
};

struct log_pause {
    struct pause_record record;
    enum metric_id phase; /* the latest one, to which the items that follow belong */
    enum metric_id last_row;
    uint64_t before_last_row; /* that metric's earlier value, in case the row continues */
    uint64_t plab[PLAB_FIELDS];
    unsigned plab_lines; /* a bit for each of the four gc+plab lines that has been read */
    uint64_t humongous_regions_freed;
    uint64_t time_step_ns; /* the resolution at which Object Copy was printed */
    bool estimated[METRIC_COUNT];
};

void log_pause_clear(struct log_pause *pause);

/* NaN adds nothing. */
void log_pause_add(struct log_pause *pause, enum metric_id metric, double value);

/* In JDK 7 and at G1LogLevel=finest, a row has each worker's value and the next line the rest. */
bool continues_row(const char *line);

/* Whether the line begins with the label of a known phase. */
bool is_phase_row(const char *line);

/* A phase or an item, from its label on. False if the label is unknown. */
bool log_pause_read_row(struct log_pause *pause, const char *line);

/* Reads any line but the closing one, and ignores one that it does not know. */
void log_pause_read(struct log_pause *pause, const char *line);

/* Reads the closing line, and derives what no line gives. `region_bytes` may be 0, for unknown. */
void log_pause_close(struct log_pause *pause, const char *line, uint64_t region_bytes);

/* A number whose decimal mark is a point or, as the JVM prints it in some locales, a comma. NaN if
 * there is none. */
double read_decimal(const char *text, const char **end);

/* The one that follows the label's first occurrence, or NaN. */
double number_after(const char *line, const char *label);
