/*
 * The lines of a log as its JVMs wrote them: out of JSON records, whole where a container runtime
 * split them, and without colours or prefixes. Memory is bounded, whatever the file holds.
 */
#pragma once

#include "base/input.h"
#include "import/lines/line_prefix.h"

struct log_line {
    char *text;
    size_t number; /* in the file, from 1 */
    struct origin origin;
    bool is_from_record; /* of JSON, or of a CRI runtime */
};

struct log_lines;

struct log_lines *log_lines_open(struct input *input);

/* Good until the next call; NULL at the end. Empty lines are left out. */
const struct log_line *log_lines_next(struct log_lines *lines);

/* Leaves the input open. */
void log_lines_close(struct log_lines *lines);
