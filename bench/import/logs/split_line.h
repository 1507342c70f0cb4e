/*
 * Joins a line of a log that was written in parts, or wrapped, with or without another thread's
 * output between them. The first part is read as it stands. If its rest turns up, that reading is
 * undone.
 */
#pragma once

#include "import/logs/log_pause.h"

enum { MAX_SPLIT_LINE = 512, MOST_LINES_BETWEEN = 3 };

struct split_line {
    char head[MAX_SPLIT_LINE]; /* a line that may be unfinished; empty if there is none */
    size_t entry;              /* where in it the JVM's message begins, after any decorators */
    bool is_announcement;      /* it is a part of the line that gives a JDK 8 pause's time */
    char between[MOST_LINES_BETWEEN][MAX_SPLIT_LINE]; /* middle parts, or others' lines */
    size_t lines_between;
    char joined[(MOST_LINES_BETWEEN + 2) * MAX_SPLIT_LINE];
    size_t broken_off; /* rows so far whose rest was not found */

    /* The reader's state before the head. */
    struct log_pause pause;
    double position;
    size_t pauses;
};

struct log_reader;

/* The whole line if this one completes an earlier one; otherwise `line`. */
const char *rejoin_split_line(struct log_reader *reader, const char *line);
