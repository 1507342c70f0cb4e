/*
 * Checks what the parsers made of a JVM's lines against what those lines look like, so that a form
 * that they do not know gives a warning instead of a wrong result. It shares no logic with them.
 */
#pragma once

#include "import/lines/log_lines.h"
#include "model/result.h"

/* Some lines of a log: how many, and the first. */
struct line_tally {
    size_t count;
    const char *path;
    size_t number;
    size_t order; /* among all the lines of the log */
    char text[200];
};

/* Of a whole log. */
struct log_doubts {
    const char *path; /* of the file being read */
    size_t lines;
    struct line_tally unread_pauses;
    struct line_tally unread_rows;
    struct line_tally broken_rows;
    struct line_tally steps_back; /* that no restart explains */
};

/* Of one JVM. All zeros to begin with. */
struct log_audit {
    struct line_tally awaited; /* looks like a pause, and has given none yet */
    bool awaited_is_timed;
    struct line_tally row; /* the pause's row that times its copying, or else its evacuation */
    enum metric_id row_metric;
    struct line_tally after_break; /* the line after the latest one that seemed unfinished */
    size_t broken_rows;
    size_t pauses;
    bool has_position;
    double first_position;
    double last_position;
};

struct log_reader;

/* Call it once the reader has had the line. */
void audit_line(struct log_audit *audit, const struct log_reader *reader,
                const struct log_line *line, struct log_doubts *doubts);
void audit_end(struct log_audit *audit, const struct log_reader *reader, struct log_doubts *doubts);

void warn_of_doubts(const struct log_doubts *doubts, const char *log_name, struct result *result);
