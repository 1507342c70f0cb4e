#include "import/rotation.h"

#include "import/input.h"
#include "import/log_reader.h"

#include <limits.h>
#include <stdlib.h>

struct piece {
    json_t *path;
    long number; /* LONG_MAX for the file without one, which is the newest */
    bool is_current;
    bool starts_a_run;
    double first_position; /* a GC id or an uptime */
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
    struct piece piece = {
        .is_current = cut_suffix(name, ".current"), .number = LONG_MAX, .first_position = NAN};
    char *dot = strrchr(name, '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    if (digits > 0 && digits <= 3 && dot[1 + digits] == '\0') {
        piece.number = strtol(dot + 1, NULL, 10);
        *dot = '\0';
    }
    return piece;
}

/* A file that cannot be read is reported when its turn comes. */
static void look_inside(struct piece *piece)
{
    struct input input;
    struct evac_error ignored;
    if (!input_open(&input, json_string_value(piece->path), &ignored))
        return;
    for (const char *line, *at; isnan(piece->first_position) && (line = input_line(&input));) {
        piece->starts_a_run |= strstr(line, "Using G1") != NULL;
        if ((at = strstr(line, "GC(")) || (at = strstr(line, " id=\"")))
            piece->first_position = read_decimal(strpbrk(at, "(\"") + 1, NULL);
        else if ((at = strstr(line, "[GC pause")))
            piece->first_position = uptime_before(line, at);
    }
    input_close(&input, &ignored);
}

static int by_number(const void *left, const void *right)
{
    long a = ((const struct piece *)left)->number, b = ((const struct piece *)right)->number;
    return (a > b) - (a < b);
}

/* Numbers are used again in a ring. The oldest file follows the current one, or goes back in time.
 */
static size_t oldest_of(struct piece *pieces, size_t numbered)
{
    for (size_t i = 0; i < numbered; i++)
        if (pieces[i].is_current)
            return i + 1;
    for (size_t i = 0; numbered > 1 && i < numbered; i++) {
        look_inside(&pieces[i]);
        if (i > 0 && pieces[i].first_position < pieces[i - 1].first_position &&
            !pieces[i].starts_a_run)
            return i;
    }
    return 0;
}

static void put_in_order(json_t *paths)
{
    size_t count = json_array_size(paths), numbered = 0;
    struct piece *pieces = allocate(count, sizeof *pieces);
    for (size_t i = 0; i < count; i++) {
        char *name = format_text("%s", json_string_value(json_array_get(paths, i)));
        pieces[i] = name_piece(name);
        pieces[i].path = json_incref(json_array_get(paths, i));
        numbered += pieces[i].number != LONG_MAX;
        free(name);
    }
    qsort(pieces, count, sizeof *pieces, by_number);
    size_t oldest = oldest_of(pieces, numbered);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(paths, i, pieces[i < numbered ? (oldest + i) % numbered : i].path);
    free(pieces);
}

json_t *group_rotated_files(const json_t *paths)
{
    json_t *sets = json_object(), *path;
    size_t i;
    json_array_foreach (paths, i, path) {
        char *name = format_text("%s", json_string_value(path));
        name_piece(name);
        if (!json_object_get(sets, name))
            json_object_set_new_nocheck(sets, name, json_array());
        json_array_append(json_object_get(sets, name), path);
        free(name);
    }
    const char *name;
    json_object_foreach (sets, name, path)
        put_in_order(path);
    return sets;
}
