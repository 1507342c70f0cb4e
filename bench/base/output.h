/* Writing files so that a failure, or a kill, never leaves a damaged one behind. */
#pragma once

#include "base/text.h"

struct output {
    FILE *file;
    const char *path;
    const char *temporary; /* NULL for a stream, which is written directly */
    struct output *outer;  /* the one that was open before: they close in the reverse order */
};

/* "-", /dev/stdout, or any other name of the file or pipe that it goes to. False for NULL. */
bool is_standard_output(const char *path);

/* Whether it is standard output, another open descriptor, a device or a pipe. */
bool is_stream(const char *path);

bool output_open(struct output *output, const char *path, struct evac_error *error);

/* Puts the new file in the old one's place, in one step, or not at all. */
bool output_commit(struct output *output, struct evac_error *error);

/* Leaves the old file as it is. */
void output_discard(struct output *output);

/* Finds out now whether the path could be written later, and leaves no trace. */
bool check_writable(const char *path, struct evac_error *error);

/* With its parents. */
bool make_directory(const char *path, struct evac_error *error);
