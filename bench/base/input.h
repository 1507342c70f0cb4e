/* A file that a user names: plain, compressed or in an archive, or standard input for "-". */
#pragma once

#include "base/text.h"

/* What a reader looks for among the members of an archive. */
struct input_kind {
    const char *name;
    const char *start;
    uint64_t free_bytes; /* that it may expand to, however small the file */
};

extern const struct input_kind heap_dump_input, result_input;

struct input {
    const char *path;
    const struct input_kind *kind;
    struct unpacker *unpacker;
    const char *taken; /* the member's name, if the path is an archive's */
    struct texts passed_over;
    bool is_archive; /* only after input_open_any() */
    bool is_listed;  /* a member from input_list(), whose archive owns the unpacker */
    bool has_ended;
    size_t line_bytes; /* in the earlier pieces of a long line */
    char buffer[16384];
    char *unread; /* in the buffer, up to `end` */
    char *end;

    size_t line_number; /* of the latest line, from 1 */
    bool line_goes_on;  /* in the next piece */
    char line_end;
};

/* These skip a UTF-8 byte-order mark. An archive must hold just one file, or one of the kind. */
bool input_open(struct input *input, const char *path, struct evac_error *error);
bool input_open_kind(struct input *input, const char *path, const struct input_kind *kind,
                     struct evac_error *error);

/* As input_open(), but an archive is left for input_list(). */
bool input_open_any(struct input *input, const char *path, struct evac_error *error);

/*
 * Checks a whole archive, and names its files as ARCHIVE:MEMBER. Until the archive is closed these
 * are paths that can be opened, one at a time. Its other members go to `passed_over`.
 */
bool input_list(struct input *archive, struct texts *files, struct evac_error *error);

/* Says which members of an archive were not used. NULL if there are none. */
const char *input_passed_over(const struct input *archive);

/* False for a pipe. */
bool can_be_read_twice(const char *path);

/* Before any reading: the first few KiB, from the first byte that is no white space. */
const char *input_start(const struct input *input);

/* That byte; -1 if there is none. */
int input_peek(struct input *input);

/* The next line, however it ends, good until the next call; NULL at the end. One that is longer
 * than the buffer comes in pieces. */
char *input_line(struct input *input);

/* Moves what is unread to the start of the buffer, and adds to it. False if there is no more. */
bool input_refill(struct input *input);

/* False if reading failed along the way, as in a cut gzip file. */
bool input_close(struct input *input, struct evac_error *error);
