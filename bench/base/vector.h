/* A growable array. All zeros is an empty one. */
#pragma once

#include "base/allocation.h"

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): they take types and names */

/* The members of a named vector: `struct points { VECTOR_MEMBERS(struct point); };` */
#define VECTOR_MEMBERS(type) \
    type *items;             \
    size_t count;            \
    size_t capacity

#define VECTOR_OF(type)       \
    struct {                  \
        VECTOR_MEMBERS(type); \
    }

#define APPEND(vector, ...)                                                            \
    do {                                                                               \
        __typeof__(*(vector).items) appended = __VA_ARGS__;                            \
        if ((vector).count == (vector).capacity) {                                     \
            (vector).capacity += (vector).capacity / 2 + 4;                            \
            (vector).items =                                                           \
                reallocate((vector).items, (vector).capacity, sizeof *(vector).items); \
        }                                                                              \
        (vector).items[(vector).count++] = appended;                                   \
    } while (0)

/* `item` points to each element in turn. */
#define FOR_EACH(item, vector)                               \
    for (__typeof__(&*(vector).items) item = (vector).items; \
         item && item < (vector).items + (vector).count; item++)

/* For a vector of pointers or numbers: `item` is each element in turn. */
#define FOR_EACH_VALUE(item, vector)                                                         \
    for (__typeof__(*(vector).items) *item##_at = (vector).items, item;                      \
         item##_at && item##_at < (vector).items + (vector).count && (item = *item##_at, 1); \
         item##_at++)

/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

struct numbers {
    VECTOR_MEMBERS(double);
};
