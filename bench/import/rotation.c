#include "import/rotation.h"

#include "import/input.h"
#include "import/log_reader.h"

#include <limits.h>
#include <stdlib.h>

#define UNNUMBERED LONG_MAX /* the newest */

struct piece {
    json_t *path;
    long number;
    bool is_current;
    bool starts_a_run;
    double first_position; /* a GC id or an uptime */
    double last_position;
};

static bool cut_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), size = strlen(suffix);
    bool has_it = length > size && same_text(name + length - size, suffix);
    if (has_it)
        name[length - size] = '\0';
    return has_it;
}

/* Cuts `name` down to that of the set. Longer numbers are dates or process ids, of other runs. */
static struct piece name_piece(char *name)
{
    cut_suffix(name, ".gz");
    struct piece piece = {.is_current = cut_suffix(name, ".current"),
                          .number = UNNUMBERED,
                          .first_position = NAN,
                          .last_position = NAN};
    char *dot = strrchr(name, '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    if (digits > 0 && digits <= 3 && dot[1 + digits] == '\0') {
        piece.number = strtol(dot + 1, NULL, 10);
        *dot = '\0';
    }
    return piece;
}

/* Only of evacuation pauses: the lines of a marking cycle keep the id with which it began. */
static double position_in(const char *line)
{
    const char *at = strstr(line, "GC(");
    if (at)
        return strstr(at, "Pause Young") || strstr(at, "Pause Mixed") ? read_decimal(at + 3, NULL)
                                                                      : NAN;
    if ((at = strstr(line, " id=\"")))
        return read_decimal(at + 5, NULL);
    return (at = strstr(line, "[GC pause")) ? uptime_before(line, at) : NAN;
}

/* A file that cannot be read is reported when its turn comes. */
static void look_inside(struct piece *piece)
{
    struct input input;
    struct evac_error ignored;
    if (!input_open(&input, json_string_value(piece->path), &ignored))
        return;
    for (const char *line; (line = input_line(&input));) {
        double position = position_in(line);
        if (isnan(piece->first_position)) {
            piece->starts_a_run |= strstr(line, "Using G1") != NULL;
            piece->first_position = position;
        }
        if (!isnan(position))
            piece->last_position = position;
    }
    input_close(&input, &ignored);
}

static int by_number(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : b->is_current - a->is_current;
}

/* How badly `later` continues `earlier`. A new run may follow anything, but the next id fits
 * better. */
static double gap_between(const struct piece *earlier, const struct piece *later)
{
    enum { NEW_RUN_GAP = 10 };
    double gap = fabs(later->first_position - earlier->last_position);
    return later->starts_a_run ? NEW_RUN_GAP : isnan(gap) ? 0 : gap;
}

/*
 * Numbers are used again in a ring, across restarts too. JDK 8 marks the newest file. Otherwise the
 * ring is cut where that leaves the least gap, with the unnumbered file joined to the cut.
 */
static size_t oldest_of(struct piece *pieces, size_t numbered, size_t count)
{
    for (size_t i = 0; i < numbered; i++)
        if (pieces[i].is_current)
            return i + 1;
    if (numbered < 2)
        return 0;
    for (size_t i = 0; i < count; i++)
        look_inside(&pieces[i]);
    size_t oldest = 0;
    double most_saved = -INFINITY;
    for (size_t i = 0; i < numbered; i++) {
        const struct piece *newest = &pieces[(i + numbered - 1) % numbered];
        double saved = gap_between(newest, &pieces[i]) -
                       (numbered < count ? gap_between(newest, &pieces[numbered]) : 0);
        if (saved > most_saved) {
            most_saved = saved;
            oldest = i;
        }
    }
    return oldest;
}

static bool put_in_order(json_t *paths, struct evac_error *error)
{
    size_t count = json_array_size(paths), numbered = 0;
    struct piece *pieces = allocate(count, sizeof *pieces);
    for (size_t i = 0; i < count; i++) {
        char *name = format_text("%s", json_string_value(json_array_get(paths, i)));
        pieces[i] = name_piece(name);
        pieces[i].path = json_incref(json_array_get(paths, i));
        numbered += pieces[i].number != UNNUMBERED;
        free(name);
    }
    qsort(pieces, count, sizeof *pieces, by_number);
    bool are_distinct = true;
    for (size_t i = 1; are_distinct && i < count; i++)
        are_distinct =
            by_number(&pieces[i - 1], &pieces[i]) != 0 ||
            FAIL(error, "%s and %s would be the same part of one log; name only one",
                 json_string_value(pieces[i - 1].path), json_string_value(pieces[i].path));
    size_t oldest = oldest_of(pieces, numbered, count);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(paths, i, pieces[i < numbered ? (oldest + i) % numbered : i].path);
    free(pieces);
    return are_distinct;
}

json_t *group_rotated_files(json_t *paths, struct evac_error *error)
{
    json_t *sets = json_object(), *value;
    const char *path, *set_name;
    json_object_foreach (paths, path, value) {
        char *name = format_text("%s", path);
        name_piece(name);
        if (!json_object_get(sets, name))
            json_object_set_new_nocheck(sets, name, json_array());
        json_array_append_new(json_object_get(sets, name), json_string_nocheck(path));
        free(name);
    }
    json_object_foreach (sets, set_name, value) {
        if (!put_in_order(value, error)) {
            json_decref(sets);
            return NULL;
        }
    }
    return sets;
}
