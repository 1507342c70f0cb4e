#include "import/logs/rotation.h"
#include "base/unpacking/packings.h"

#include "import/logs/log_span.h"

#include <limits.h>
#include <math.h>

#define UNNUMBERED LONG_MAX /* the newest */

/* One file of a log. */
struct piece {
    const char *path;
    const char *log_name;
    long number;
    bool is_current;
    double date;
    struct log_span span;
};

static bool cut_suffix(const char **name, const char *suffix)
{
    int stem = (int)strlen(*name) - (int)strlen(suffix);
    bool has_it = stem > 0 && ends_with(*name, suffix);
    if (has_it)
        *name = format_text("%.*s", stem, *name);
    return has_it;
}

/* A number of more than three digits is a date or a process id, and so names another log. */
static struct piece piece_of(const char *path)
{
    struct piece piece = {path, name_when_decompressed(path), .number = UNNUMBERED};
    bool is_zip = cut_suffix(&piece.log_name, ".zip");
    piece.is_current = cut_suffix(&piece.log_name, ".current");
    const char *dot = strrchr(piece.log_name, '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    if (digits > 0 && digits <= 3 && dot[1 + digits] == '\0') {
        piece.number = strtol(dot + 1, NULL, 10);
        piece.log_name = format_text("%.*s", (int)(dot - piece.log_name), piece.log_name);
    } else if (is_zip || ends_with(piece.log_name, ".tar")) {
        piece.log_name = path; /* an archive of whole logs */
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

/* HotSpot numbers its files upwards and wraps around, across restarts too. logrotate's numbers
 * descend from the oldest file. */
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

/* JDK 8 marks the newest file. Otherwise takes the order with the least total misfit. */
static struct order best_order(struct piece *pieces, size_t numbered, size_t count)
{
    for (size_t i = 0; i < numbered; i++)
        if (pieces[i].is_current)
            return (struct order){.oldest = i + 1};
    for (size_t i = 0; i < count; i++)
        pieces[i].span = read_log_span(pieces[i].path);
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
        if (isnan(pieces[i].date))
            return false;
    qsort(pieces, count, sizeof *pieces, by_date);
    return true;
}

static bool put_in_order(struct texts *paths, struct evac_error *error)
{
    size_t count = paths->count, numbered = 0;
    AUTO_FREE struct piece *pieces = allocate(count, sizeof *pieces);
    for (size_t i = 0; i < count; i++) {
        pieces[i] = piece_of(paths->items[i]);
        numbered += pieces[i].number != UNNUMBERED;
    }
    /* In the order given, as a step back in a compressed tar means unpacking it from its start. */
    for (size_t i = 0; numbered > 1 && i < count; i++)
        pieces[i].date = read_log_date(pieces[i].path);
    qsort(pieces, count, sizeof *pieces, by_number);
    for (size_t i = 1; i < count; i++)
        if (by_number(&pieces[i - 1], &pieces[i]) == 0)
            return FAIL(error, "%s and %s would be the same part of one log; name only one",
                        pieces[i - 1].path, pieces[i].path);
    struct order order = {0};
    if (numbered > 1 && !sort_by_date(pieces, numbered))
        order = best_order(pieces, numbered, count);
    for (size_t i = 0; i < count; i++)
        paths->items[i] = piece_at(pieces, numbered, order, i)->path;
    return true;
}

bool group_rotated_files(const struct texts *paths, struct rotated_logs *logs,
                         struct evac_error *error)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering names = {0};
    FOR_EACH_VALUE (path, *paths) {
        const char *name = piece_of(path).log_name;
        size_t number = text_number(&names, name);
        if (number == logs->count)
            APPEND(*logs, {.name = name});
        texts_include(&logs->items[number].paths, path);
    }
    FOR_EACH (log, *logs)
        if (!put_in_order(&log->paths, error))
            return false;
    return true;
}

void rotated_logs_release(struct rotated_logs *logs)
{
    FOR_EACH (log, *logs)
        free(log->paths.items);
    free(logs->items);
}
