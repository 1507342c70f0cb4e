#include "base/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t name_index(name_table *table, const char *name)
{
    for (size_t i = 0; table(i).name; i++)
        if (same_text(table(i).name, name))
            return i;
    return SIZE_MAX;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    size_t *row = allocate(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (tolower((unsigned char)*a) != b[j - 1]);
            diagonal = row[j];
            row[j] = min_size(replace, 1 + min_size(row[j], row[j - 1]));
        }
    }
    size_t distance = row[length];
    free(row);
    return distance;
}

const char *nearest_name(name_table *table, const char *typed)
{
    const char *nearest = NULL;
    size_t length = strlen(typed), best = length > 3 ? 3 : 2;
    for (size_t i = 0; table(i).name; i++) {
        bool is_prefix = length >= 3 && strncmp(table(i).name, typed, length) == 0;
        size_t distance = is_prefix ? 1 : edit_distance(typed, table(i).name);
        if (distance < best) {
            best = distance;
            nearest = table(i).name;
        }
    }
    return nearest;
}

char *list_names(name_table *table)
{
    char *list = NULL;
    for (size_t i = 0; table(i).name; i++)
        append_text(&list, ", ", "%s", table(i).name);
    return list;
}

bool fail_unknown(struct evac_error *error, const char *what, const char *typed, name_table *table)
{
    const char *nearest = nearest_name(table, typed);
    char *list = list_names(table);
    if (nearest)
        error_format(error, "unknown %s '%s'; did you mean '%s'?", what, typed, nearest);
    else
        error_format(error, "unknown %s '%s'; choose from %s", what, typed, list);
    free(list);
    return false;
}
