#include "render/table.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

json_t *table_create(const char *title)
{
    return json_pack("{so s[] s[]}", "title", json_text(title), "rows", "notes");
}

json_t *table_add_row(json_t *table)
{
    json_t *row = json_object();
    json_array_append_new(json_object_get(table, "rows"), row);
    return row;
}

void table_add_note(json_t *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(json_object_get(table, "notes"), json_vsprintf(format, arguments));
    va_end(arguments);
}

static const char *cell_of(const json_t *row, const char *heading)
{
    return get_text(row, heading) ? get_text(row, heading) : "-";
}

/* A new object: for each heading, whether its cells are numbers. Empty columns are left out. */
static json_t *table_columns(const json_t *table)
{
    json_t *rows = json_object_get(table, "rows"), *columns = json_object(), *row, *value;
    const char *heading;
    size_t i;
    void *next;
    json_array_foreach (rows, i, row)
        json_object_update_missing(columns, row);
    json_object_foreach_safe (columns, next, heading, value) {
        bool any = false, all_numbers = true;
        json_array_foreach (rows, i, row) {
            const char *cell = cell_of(row, heading);
            any |= !same_text(cell, "-") && *cell;
            all_numbers &= strchr("0123456789+-~", *cell) != NULL;
        }
        if (any)
            json_object_set(columns, heading, json_boolean(all_numbers));
        else
            json_object_del(columns, heading);
    }
    return columns;
}

/* Without the control characters that could drive a terminal. */
static void print_plain_text(FILE *file, const char *text)
{
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80; /* not a continuation byte */
    return width;
}

/* A NULL row is the headings. */
static void print_text_row(FILE *file, json_t *columns, const json_t *widths, const json_t *row)
{
    const char *heading;
    json_t *is_number;
    int owed = 0; /* spaces, held back so that no line ends in them */
    json_object_foreach (columns, heading, is_number) {
        const char *cell = row ? cell_of(row, heading) : heading;
        int padding = (int)get_count(widths, heading) - width_of(cell);
        fprintf(file, "%*s", owed + 2 + (json_is_true(is_number) ? padding : 0), "");
        print_plain_text(file, cell);
        owed = json_is_true(is_number) ? 0 : padding;
    }
    fputc('\n', file);
}

static void print_line(FILE *file, const char *before, const char *text, const char *after,
                       void (*print)(FILE *, const char *))
{
    if (!text || !*text)
        return;
    fputs(before, file);
    print(file, text);
    fputs(after, file);
}

static void print_notes(FILE *file, const json_t *table, const char *before, const char *after,
                        void (*print)(FILE *, const char *))
{
    const json_t *notes = json_object_get(table, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_line(file, before, json_string_value(json_array_get(notes, i)), after, print);
}

void table_print(FILE *file, const json_t *table)
{
    json_t *rows = json_object_get(table, "rows"), *columns = table_columns(table);
    json_t *widths = json_object(), *row, *value;
    const char *heading;
    size_t i;
    json_object_foreach (columns, heading, value) {
        size_t width = (size_t)width_of(heading);
        json_array_foreach (rows, i, row)
            width = max_size(width, (size_t)width_of(cell_of(row, heading)));
        set_count(widths, heading, width);
    }
    print_line(file, "", get_text(table, "title"), "\n", print_plain_text);
    print_line(file, "  ", get_text(table, "subtitle"), "\n\n", print_plain_text);
    if (json_array_size(rows) > 0)
        print_text_row(file, columns, widths, NULL);
    json_array_foreach (rows, i, row)
        print_text_row(file, columns, widths, row);
    if (json_array_size(rows) > 0 && json_array_size(json_object_get(table, "notes")) > 0)
        fputc('\n', file);
    print_notes(file, table, "  ", "\n", print_plain_text);
    fputc('\n', file);
    json_decref(widths);
    json_decref(columns);
}

void print_html_text(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    }
}

void table_print_html(FILE *file, const json_t *table)
{
    json_t *rows = json_object_get(table, "rows"), *columns = table_columns(table), *is_number;
    const char *heading;
    print_line(file, "<p class=fixed>", get_text(table, "subtitle"), "</p>\n", print_html_text);
    fputs("<div class=scroll><table>\n", file);
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        fputs("<tr>", file);
        json_object_foreach (columns, heading, is_number) {
            fprintf(file, "<%s%s>", line ? "td" : "th", json_is_true(is_number) ? " class=n" : "");
            print_html_text(file,
                            line ? cell_of(json_array_get(rows, line - 1), heading) : heading);
        }
        fputc('\n', file);
    }
    fputs("</table></div>\n", file);
    print_notes(file, table, "<p>", "</p>\n", print_html_text);
    json_decref(columns);
}

/* Entities mean the same in every dialect, and inside table cells. */
static void print_markdown_text(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&|`*_[]\\$~#@!", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    }
}

void table_print_markdown(FILE *file, const json_t *table)
{
    json_t *rows = json_object_get(table, "rows"), *columns = table_columns(table), *is_number;
    const char *heading;
    print_line(file, "### ", get_text(table, "title"), "\n\n", print_markdown_text);
    print_line(file, "", get_text(table, "subtitle"), "\n\n", print_markdown_text);
    for (size_t line = 0; json_array_size(rows) > 0 && line < json_array_size(rows) + 2; line++) {
        json_object_foreach (columns, heading, is_number) {
            fputs("| ", file);
            if (line == 1)
                fputs(json_is_true(is_number) ? "--:" : "---", file);
            else
                print_markdown_text(file, line ? cell_of(json_array_get(rows, line - 2), heading)
                                               : heading);
            fputc(' ', file);
        }
        fputs("|\n", file);
    }
    fputc('\n', file);
    print_notes(file, table, "", "\n\n", print_markdown_text);
    json_decref(columns);
}
