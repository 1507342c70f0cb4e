/*
 * Joins a line of a log that was written in two parts, with or without another thread's output
 * between them. The first part is read as it stands. If its rest turns up, that reading is undone.
 */
#pragma once

#include "import/logs/log_pause.h"

enum { MAX_SPLIT_LINE = 512 };

struct split_line {
    char head[MAX_SPLIT_LINE]; /* a line that may be unfinished; empty if there is none */
    size_t entry;              /* where in it the JVM's message begins, after any decorators */
    unsigned lines_since;
    char joined[2 * MAX_SPLIT_LINE];

    /* The reader's state before the head. */
    struct log_pause pause;
    double position;
    size_t pauses;
};

struct log_reader;

/* The whole line if this one completes an earlier one; otherwise `line`. */
const char *rejoin_split_line(struct log_reader *reader, const char *line);
