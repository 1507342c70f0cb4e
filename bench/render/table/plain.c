/*
 * A table for the terminal. One that is too wide has its headings wrapped, and then its prose. If
 * that is not enough it is printed in parts, each of which repeats the columns that name the rows.
 */
#include "render/table/columns.h"
#include "render/terminal.h"

#include <math.h>

enum {
    GAP = 2,              /* before each column */
    NARROWEST_PROSE = 20, /* narrower than this, wrapped text is hard to read */
    WIDEST_KEY = 60,      /* of the columns that each part repeats */
};

static int total_width(const struct printed_column *columns, size_t count)
{
    int width = 0;
    for (size_t i = 0; i < count; i++)
        width += GAP + columns[i].width;
    return width;
}

static bool fits(const struct printed_columns *columns)
{
    return total_width(columns->items, columns->count) <= TERMINAL_COLUMNS;
}

static int longest_word(const char *text)
{
    AUTO_FREE struct texts words = split_text(text, " ");
    int longest = 0;
    FOR_EACH_VALUE (word, words)
        longest = (int)fmax(longest, text_width(word));
    return longest;
}

/* The least width that breaks no word, and no cell unless it is prose and that may be wrapped. */
static int least_width(const struct table *table, const struct printed_column *column,
                       bool wraps_prose)
{
    int least = longest_word(table->headings.items[column->index]);
    FOR_EACH (row, table->rows) {
        const char *cell = cell_of(row, column);
        int width = text_width(cell);
        if (wraps_prose && !column->is_numeric && width > NARROWEST_PROSE)
            width = (int)fmax(NARROWEST_PROSE, longest_word(cell));
        least = (int)fmax(least, width);
    }
    return least;
}

/* Takes from the column with the most to spare until they fit, or none has any. */
static void narrow(const struct table *table, struct printed_columns *columns, bool wraps_prose)
{
    AUTO_FREE int *least = allocate(columns->count, sizeof *least);
    for (size_t i = 0; i < columns->count; i++)
        least[i] = least_width(table, &columns->items[i], wraps_prose);
    while (!fits(columns)) {
        size_t most = 0;
        for (size_t i = 1; i < columns->count; i++)
            if (columns->items[i].width - least[i] > columns->items[most].width - least[most])
                most = i;
        struct printed_column *column = &columns->items[most];
        if (column->width <= least[most])
            return;
        column->width = wraps_prose ? column->width - 1 : least[most];
    }
}

/* On as many lines as its tallest cell needs. */
static void print_row(FILE *file, const struct printed_columns *columns, const struct texts *row)
{
    AUTO_FREE struct texts *cells = allocate(columns->count, sizeof *cells);
    size_t height = 1;
    for (size_t i = 0; i < columns->count; i++) {
        cells[i] = wrap_text(cell_of(row, &columns->items[i]), columns->items[i].width);
        height = max_size(height, cells[i].count);
    }
    for (size_t line = 0; line < height; line++) {
        int spaces = 0; /* held back, so that no line ends in them */
        for (size_t i = 0; i < columns->count; i++) {
            const struct printed_column *column = &columns->items[i];
            const char *text = line < cells[i].count ? cells[i].items[line] : "";
            int padding = column->width - text_width(text);
            spaces += GAP + (column->is_numeric ? padding : 0);
            if (*text) {
                fprintf(file, "%*s", spaces, "");
                print_plain_text(file, text);
                spaces = 0;
            }
            spaces += column->is_numeric ? 0 : padding;
        }
        fputc('\n', file);
    }
    for (size_t i = 0; i < columns->count; i++)
        free(cells[i].items);
}

static void print_rows(FILE *file, const struct table *table, const struct printed_columns *columns)
{
    print_row(file, columns, &table->headings);
    FOR_EACH (row, table->rows)
        print_row(file, columns, row);
}

static bool tell_rows_apart(const struct table *table, const struct printed_column *columns,
                            size_t count)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering names = {0};
    FOR_EACH (row, table->rows) {
        const char *name = "";
        for (size_t i = 0; i < count; i++)
            append_text(&name, "\n", "%s", cell_of(row, &columns[i]));
        text_number(&names, name);
    }
    return names.count == table->rows.count;
}

/* How many of the first columns name the rows; SIZE_MAX if those are too wide to repeat. */
static size_t count_key_columns(const struct table *table, const struct printed_columns *columns)
{
    for (size_t count = 0; total_width(columns->items, count) <= WIDEST_KEY; count++)
        if (tell_rows_apart(table, columns->items, count))
            return count;
    return SIZE_MAX;
}

static void print_in_parts(FILE *file, const struct table *table,
                           const struct printed_columns *columns, size_t keys)
{
    int room = TERMINAL_COLUMNS - total_width(columns->items, keys);
    for (size_t next = keys; next < columns->count;) {
        if (next > keys)
            fputc('\n', file);
        AUTO_FREE struct printed_columns part = {0};
        for (size_t i = 0; i < keys; i++)
            APPEND(part, columns->items[i]);
        for (int left = room; next < columns->count; next++) {
            struct printed_column column = columns->items[next];
            column.width = (int)fmin(column.width, room - GAP);
            left -= GAP + column.width;
            if (left < 0)
                break;
            APPEND(part, column);
        }
        print_rows(file, table, &part);
    }
}

/* With a first column that numbers the rows. */
static struct table numbered(const struct table *table)
{
    struct table copy = {0};
    FOR_EACH (row, table->rows) {
        table_add_row(&copy);
        table_set_cell(&copy, "#", format_text("%zu", copy.rows.count));
        for (size_t i = 0; i < table->headings.count; i++)
            table_set_cell(&copy, table->headings.items[i], i < row->count ? row->items[i] : NULL);
    }
    return copy;
}

static void print_body(FILE *file, const struct table *table)
{
    AUTO_FREE struct printed_columns narrowed = columns_of(table);
    narrow(table, &narrowed, false);
    narrow(table, &narrowed, true);
    if (fits(&narrowed)) {
        print_rows(file, table, &narrowed);
        return;
    }
    AUTO_FREE struct printed_columns columns = columns_of(table);
    size_t keys = count_key_columns(table, &columns);
    if (keys != SIZE_MAX) {
        print_in_parts(file, table, &columns, keys);
        return;
    }
    AUTO_TABLE struct table with_numbers = numbered(table);
    AUTO_FREE struct printed_columns numbered_columns = columns_of(&with_numbers);
    print_in_parts(file, &with_numbers, &numbered_columns, 1);
}

void table_print(FILE *file, const struct table *table)
{
    print_wrapped(file, "", or_empty(table->title));
    if (*or_empty(table->subtitle)) {
        print_wrapped(file, "  ", table->subtitle);
        fputc('\n', file);
    }
    if (table->rows.count > 0)
        print_body(file, table);
    if (table->rows.count > 0 && table->notes.count > 0)
        fputc('\n', file);
    FOR_EACH_VALUE (note, table->notes) {
        if (starts_with(or_empty(note), "$ "))
            print_command(file, "  ", note);
        else
            print_wrapped(file, "  ", or_empty(note));
    }
    fputc('\n', file);
}
