#include "import/rotation.h"

#include "import/log_span.h"

#include <limits.h>
#include <stdlib.h>

#define UNNUMBERED LONG_MAX /* the newest */

struct piece {
    json_t *path;
    long number;
    bool is_current;
    double date;
    struct log_span span;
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
    struct piece piece = {.is_current = cut_suffix(name, ".current"), .number = UNNUMBERED};
    char *dot = strrchr(name, '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    if (digits > 0 && digits <= 3 && dot[1 + digits] == '\0') {
        piece.number = strtol(dot + 1, NULL, 10);
        *dot = '\0';
    }
    return piece;
}

static int by_number(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : b->is_current - a->is_current;
}

static int by_date(const void *left, const void *right)
{
    double a = ((const struct piece *)left)->date, b = ((const struct piece *)right)->date;
    return a != b ? (a > b) - (a < b) : by_number(left, right);
}

/* How badly `later` continues `earlier`, from 0 for the next id to 4 for a step back. */
static double misfit(const struct log_span *earlier, const struct log_span *later)
{
    enum { NEAR_IDS = 4 }; /* marking cycles and full collections take ids too */
    double ids = later->first.id - earlier->last.id,
           seconds = later->first.uptime - earlier->last.uptime;
    if (later->starts_a_run)
        return 1;
    if (ids < 0 || seconds < 0)
        return 4;
    double lapse = isnan(seconds) ? (isnan(ids) ? 1 : 0) : seconds / (seconds + 1);
    return ids > NEAR_IDS ? 2 + lapse : lapse;
}

/* HotSpot's numbers go up, round a ring, across restarts too. Those of logrotate go down. */
struct order {
    size_t oldest;
    bool descends;
};

static const struct piece *piece_at(const struct piece *pieces, size_t numbered, struct order order,
                                    size_t position)
{
    if (position >= numbered)
        return &pieces[position];
    return &pieces[order.descends ? order.oldest - position : (order.oldest + position) % numbered];
}

/* JDK 8 marks the newest file. Otherwise the order is the one with the best joins. */
static struct order best_order(struct piece *pieces, size_t numbered, size_t count)
{
    for (size_t i = 0; i < numbered; i++)
        if (pieces[i].is_current)
            return (struct order){.oldest = i + 1};
    for (size_t i = 0; i < count; i++)
        pieces[i].span = read_log_span(json_string_value(pieces[i].path));
    struct order best = {0};
    double least = INFINITY;
    for (size_t i = 0; i <= numbered; i++) {
        struct order order = {min_size(i, numbered - 1), .descends = i == numbered};
        double total = 0;
        for (size_t position = 1; position < count; position++)
            total += misfit(&piece_at(pieces, numbered, order, position - 1)->span,
                            &piece_at(pieces, numbered, order, position)->span);
        if (total < least) {
            least = total;
            best = order;
        }
    }
    return best;
}

/* False, with nothing moved, unless every file has a date. */
static bool sort_by_date(struct piece *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(pieces[i].date = read_log_date(json_string_value(pieces[i].path))))
            return false;
    qsort(pieces, count, sizeof *pieces, by_date);
    return true;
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
    struct order order = {0};
    if (numbered > 1 && !sort_by_date(pieces, numbered))
        order = best_order(pieces, numbered, count);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(paths, i, piece_at(pieces, numbered, order, i)->path);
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
