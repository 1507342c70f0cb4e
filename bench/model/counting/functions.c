#include "model/counting/functions.h"

#include <math.h>

static struct function_count *include_function(struct function_counts *functions, const char *name)
{
    FOR_EACH (function, *functions)
        if (same_text(function->name, name))
            return function;
    APPEND(*functions, {.name = name});
    return &functions->items[functions->count - 1];
}

void add_to_function(struct function_counts *functions, const char *name, const char *inlined,
                     double instructions)
{
    struct function_count *function = include_function(functions, name);
    function->instructions += instructions;
    if (inlined)
        include_function(&function->inlined, inlined)->instructions += instructions;
}

static int largest_first(const void *left, const void *right)
{
    const struct function_count *a = left, *b = right;
    double of_a = fabs(a->instructions), of_b = fabs(b->instructions);
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b) : strcmp(a->name, b->name);
}

static void round_and_sort(struct function_counts *functions)
{
    FOR_EACH (function, *functions)
        function->instructions = round(function->instructions);
    if (functions->count > 0)
        qsort(functions->items, functions->count, sizeof *functions->items, largest_first);
}

void round_and_sort_functions(struct function_counts *functions)
{
    round_and_sort(functions);
    FOR_EACH (function, *functions)
        round_and_sort(&function->inlined);
}

void keep_first_functions(struct function_counts *functions, size_t count)
{
    while (functions->count > count)
        free(functions->items[--functions->count].inlined.items);
}

void function_counts_release(struct function_counts *functions)
{
    keep_first_functions(functions, 0);
    free(functions->items);
}

static struct function_counts lasting_copy(const struct function_counts *functions)
{
    struct function_counts copy = {.count = functions->count};
    if (copy.count > 0) {
        size_t bytes = copy.count * sizeof *copy.items;
        copy.items = memcpy(allocate_lasting(bytes), functions->items, bytes);
    }
    return copy;
}

struct function_counts lasting_copy_of_functions(const struct function_counts *functions)
{
    struct function_counts copy = lasting_copy(functions);
    FOR_EACH (function, copy)
        function->inlined = lasting_copy(&function->inlined);
    return copy;
}
