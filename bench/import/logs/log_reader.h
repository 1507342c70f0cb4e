/* What the three log formats share: the JVM run that is being read, and its next pause. */
#pragma once

#include "import/logs/gc_log.h"
#include "import/logs/log_pause.h"
#include "import/logs/split_line.h"
#include "import/stops/stop_reader.h"

struct log_reader {
    const char *name;
    const struct benchmark *benchmark;
    struct params params;
    struct cases *cases;
    const char *other_collector; /* ends the reading */
    /* Named by a line that the application may have written; it counts if no pause is found. */
    const char *suspected_collector;

    size_t pauses;
    unsigned runs;
    struct bench_case *run; /* the case being read; NULL until it has a pause */
    uint64_t region_bytes;  /* 0 if unknown */
    uint64_t time_step_ns;
    bool estimated[METRIC_COUNT];
    bool marking;
    const char *jvm_version; /* for the next run; NULL if no line has given it */

    struct log_pause pause;
    double position;        /* of that pause in its run: a GC id or an uptime. NaN if unknown */
    double closed_position; /* of the last sample; going back from it means a restart */
    struct log_pause interrupted;
    double interrupted_id; /* NaN if none was */
    enum { PAUSE_UNSEEN, PAUSE_ANNOUNCED, PAUSE_IN_ROWS, PAUSE_CLOSED } progress;
    bool has_sizes; /* the announcement has the heap's, so no rows will follow */
    enum { UNDECORATED, UNTAGGED, TAGGED } decorators; /* of the latest unified line */
    struct split_line split;
    unsigned collections_in_stop; /* OpenJ9 may run several while the program is stopped */
    struct XML_ParserStruct *xml;
    struct stop_reader stops;
};

/* A reader takes the lines of one JVM, and of those that follow it under the same name. */
struct log_reader *log_reader_start(const char *name, const struct benchmark *benchmark,
                                    const struct params *params, struct cases *cases);
void log_reader_take(struct log_reader *reader, const char *line);

/* Frees the reader. Returns the collector if it is another, and otherwise NULL. */
const char *log_reader_finish(struct log_reader *reader);

void end_run(struct log_reader *reader);

/* Makes `run` that of a stop at this position, which may be NaN. */
void enter_run(struct log_reader *reader, const char *format, double position);

/* Clears the pause, and returns the sample that it has become, which stays the run's. */
struct sample *add_pause(struct log_reader *reader, const char *format);

/* Each is false for a line that is not in its format. */
bool read_unified_line(struct log_reader *reader, const char *line);
bool read_balanced_line(struct log_reader *reader, const char *line);
void read_print_details_line(struct log_reader *reader, const char *line);

/* The first "GC(n) " of a line, or NULL. */
const char *find_gc_id(const char *line);

/* Past the decorators in square brackets that the text starts with. */
const char *skip_decorators(const char *text);

/* The time that this closing bracket follows, as in ", 0.0125000 secs]"; otherwise NaN. */
double seconds_before(const char *text, const char *bracket);

/* Whether a row of PrintGCDetails begins at this bracket. */
bool is_details_row(const char *bracket);

/* Ignores a line that has none. */
void read_jvm_version(struct log_reader *reader, const char *line);

/* The "12.345: " before a JDK 8 event; NaN if it has none. */
double uptime_before(const char *line, const char *event);
