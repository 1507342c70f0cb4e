/* Looking up what the user typed among the names of a table. */
#pragma once

#include "base/support.h"

struct name {
    const char *name; /* NULL past the end of the table */
    const char *summary;
};

typedef struct name name_table(size_t index);

/* Defines a name_table over a function that returns rows with a `name` and a `summary`. */
#define DEFINE_NAME_TABLE(table, row_at)                                                  \
    struct name table(size_t index)                                                       \
    {                                                                                     \
        return row_at(index) ? (struct name){row_at(index)->name, row_at(index)->summary} \
                             : (struct name){0};                                          \
    }                                                                                     \
    _Static_assert(1, "takes the semicolon")

/* SIZE_MAX if it is not there. */
size_t name_index(name_table *table, const char *name);

/* The name that a slip of the fingers would explain, or NULL. */
const char *nearest_name(name_table *table, const char *typed);

/* "a, b, c". Free it. */
char *list_names(name_table *table);

/* Fails with the nearest name, or else the whole list. */
bool fail_unknown(struct evac_error *error, const char *what, const char *typed, name_table *table);
