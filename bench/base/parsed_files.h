/*
 * Input files that are parsed once in a whole run, however many processes need them.
 *
 * The parsed arrays go into one file in memory, which child processes inherit and map. So every
 * fork sees the same data, even if the input was a pipe or has changed since. A child of another
 * build, as in `ab`, may lay out its structs differently: it adds a copy of its own, for its forks
 * and for the next child of that build.
 */
#pragma once

#include "base/text.h"

/* A pass over a parsed file's arrays, to store them or to find them again. */
struct array_pass;

/* Returns where the array is from now on. */
void *pass_array(struct array_pass *pass, void *items, size_t bytes);

#define PASS_VECTOR(pass, vector) \
    ((vector).items = pass_array(pass, (vector).items, (vector).count * sizeof *(vector).items))

struct file_parser {
    const char *name;
    size_t struct_bytes;
    /* Into a zeroed struct, which is released whether this succeeds or not. */
    bool (*parse)(const char *path, void *parsed, struct evac_error *error);
    /* Passes every vector, and an outer one before those that are in its items. */
    void (*pass_vectors)(struct array_pass *pass, void *parsed);
    void (*release)(void *parsed);
};

/* The parser's struct, which is read-only and lasts until exit. NULL if it cannot be read. */
const void *parse_once(const struct file_parser *parser, const char *path,
                       struct evac_error *error);

/* The memory that this process has added for parsed files. Its forks need none of their own. */
uint64_t parsed_files_bytes(void);

/* Whether this process keeps its parsed files in that descriptor. */
bool is_parsed_files_store(int descriptor);
