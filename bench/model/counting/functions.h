/* Instructions by function: those of a counted case, or by how many two cases differ. */
#pragma once

#include "base/text.h"

struct function_counts {
    VECTOR_MEMBERS(struct function_count);
};

struct function_count {
    const char *name;
    double instructions;            /* its own, without those of the functions that it calls */
    struct function_counts inlined; /* parts of those, by the innermost inlined function */
};

/* `inlined` may be NULL. */
void add_to_function(struct function_counts *functions, const char *name, const char *inlined,
                     double instructions);

/* To whole instructions, with the largest first, whatever their sign. */
void round_and_sort_functions(struct function_counts *functions);

void function_counts_release(struct function_counts *functions);

/* The copy lasts until the program exits. Nothing may be added to it. */
struct function_counts lasting_copy_of_functions(const struct function_counts *functions);

/* Frees all but the first `count`. */
void keep_first_functions(struct function_counts *functions, size_t count);
