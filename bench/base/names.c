#include "base/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct name choice_at(struct choices choices, size_t index)
{
    if (choices.name_at)
        return choices.name_at(index);
    return choices.names ? choices.names[index] : (struct name){0};
}

size_t choice_index(struct choices choices, const char *name)
{
    for (size_t i = 0; choice_at(choices, i).name; i++)
        if (same_text(choice_at(choices, i).name, name))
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

const char *nearest_choice(struct choices choices, const char *typed)
{
    const char *nearest = NULL;
    size_t length = strlen(typed), best = length > 3 ? 3 : 2;
    for (size_t i = 0; choice_at(choices, i).name; i++) {
        bool is_prefix = length >= 3 && strncmp(choice_at(choices, i).name, typed, length) == 0;
        size_t distance = is_prefix ? 1 : edit_distance(typed, choice_at(choices, i).name);
        if (distance < best) {
            best = distance;
            nearest = choice_at(choices, i).name;
        }
    }
    return nearest;
}

const char *list_choices(struct choices choices)
{
    const char *list = NULL;
    for (size_t i = 0; choice_at(choices, i).name; i++)
        append_text(&list, ", ", "%s", choice_at(choices, i).name);
    return list;
}

bool fail_unknown(struct evac_error *error, const char *what, const char *typed,
                  struct choices choices)
{
    const char *nearest = nearest_choice(choices, typed);
    if (nearest)
        error_format(error, "unknown %s '%s'; did you mean '%s'?", what, typed, nearest);
    else
        error_format(error, "unknown %s '%s'; choose from %s", what, typed, list_choices(choices));
    return false;
}
