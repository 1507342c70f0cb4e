/* A growing array, in a program that may simply stop when memory runs out. All zeros is empty. */
#pragma once

#include "base/support.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them */
#define VECTOR_OF(type)  \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define APPEND(vector, item)                                                           \
    do {                                                                               \
        if ((vector).count == (vector).capacity) {                                     \
            (vector).capacity += (vector).capacity / 2 + 16;                           \
            (vector).items =                                                           \
                reallocate((vector).items, (vector).capacity, sizeof *(vector).items); \
        }                                                                              \
        (vector).items[(vector).count++] = (item);                                     \
    } while (0)
