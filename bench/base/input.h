/* A file that a user names: plain or gzipped, or standard input for "-". */
#pragma once

#include "base/text.h"

#include <zlib.h>

struct input {
    const char *path;
    gzFile file;
    char buffer[16384];
    char *unread; /* in the buffer, up to `end` */
    char *end;
};

/* Skips a UTF-8 byte-order mark. White space at the start is left for input_line() alone. */
bool input_open(struct input *input, const char *path, struct evac_error *error);

/* The next byte, left unread; -1 at the end. */
int input_peek(struct input *input);

/* The next line, however it ends, good until the next call; NULL at the end. One that is longer
 * than the buffer comes in pieces. */
char *input_line(struct input *input);

/* False if reading failed along the way, as in a cut gzip file. */
bool input_close(struct input *input, struct evac_error *error);
