/* Looking up what the user typed among the names of a table. */
#pragma once

#include "base/text.h"

struct name {
    const char *name; /* NULL past the end of the table */
    const char *summary;
};

/* A table of names: an array that ends in a NULL name, or else a function of the index. */
struct choices {
    const struct name *names;
    struct name (*name_at)(size_t index);
};

/* An initializer: CHOICES({"huge", "transparent huge pages"}, {"small", "base pages"}). */
/* clang-format off */
#define CHOICES(...) {.names = (const struct name[]){__VA_ARGS__, {0}}}
/* clang-format on */

/* Defines a name_at() over a function that returns rows with a `name` and a `summary`. */
#define DEFINE_NAMES(name_at, row_at)                                                     \
    struct name name_at(size_t index)                                                     \
    {                                                                                     \
        return row_at(index) ? (struct name){row_at(index)->name, row_at(index)->summary} \
                             : (struct name){0};                                          \
    }                                                                                     \
    _Static_assert(1, "takes the semicolon")

/* The index may be one past the last. Empty `choices` have no names. */
struct name choice_at(struct choices choices, size_t index);

/* SIZE_MAX if it is not there. */
size_t choice_index(struct choices choices, const char *name);

/* The likely correction of a typing error, or NULL. */
const char *nearest_choice(struct choices choices, const char *typed);

/* "a, b, c". */
const char *list_choices(struct choices choices);

/* Fails with the nearest name, or else the whole list. */
bool fail_unknown(struct evac_error *error, const char *what, const char *typed,
                  struct choices choices);
