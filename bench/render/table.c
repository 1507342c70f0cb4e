#include "render/table.h"

#include "render/table/columns.h"
#include "render/terminal.h"

#include <ctype.h>

void table_release(struct table *table)
{
    FOR_EACH (row, table->rows)
        free(row->items);
    free(table->rows.items);
    free(table->headings.items);
    free(table->notes.items);
}

void table_add_row(struct table *table)
{
    APPEND(table->rows, {0});
}

void table_set_cell(struct table *table, const char *heading, const char *text)
{
    struct texts *row = &table->rows.items[table->rows.count - 1];
    size_t index = texts_include(&table->headings, heading);
    while (row->count <= index)
        APPEND(*row, NULL);
    row->items[index] = text;
}

void table_add_note(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    APPEND(table->notes, format_text_list(format, arguments));
    va_end(arguments);
}

const char *cell_of(const struct texts *row, const struct printed_column *column)
{
    return column->index < row->count && row->items[column->index] ? row->items[column->index]
                                                                   : "-";
}

struct printed_columns columns_of(const struct table *table)
{
    struct printed_columns columns = {0};
    for (size_t i = 0; i < table->headings.count; i++) {
        struct printed_column column = {i, text_width(table->headings.items[i]), true};
        bool is_empty = true;
        FOR_EACH (row, table->rows) {
            const char *cell = cell_of(row, &column);
            is_empty &= !*cell || same_text(cell, "-");
            column.is_numeric &= strchr("0123456789+-~", *cell) != NULL;
            if (text_width(cell) > column.width)
                column.width = text_width(cell);
        }
        if (!is_empty)
            APPEND(columns, column);
    }
    return columns;
}

/*
 * The characters that a format gives a meaning to. They are printed as entities, which mean the
 * same in every dialect of Markdown and inside its tables.
 */
#define HTML_MARKUP "<>&\"'"
#define MARKDOWN_MARKUP "<>&|`*_[]\\$~#@!"

/* Control characters, which could drive a terminal, become spaces. */
static void print_escaped(FILE *file, const char *text, const char *markup)
{
    for (; *text; text++) {
        if (strchr(markup, *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    }
}

void print_html_text(FILE *file, const char *text)
{
    print_escaped(file, text, HTML_MARKUP);
}

/* Prints nothing if there is no text. */
static void print_between(FILE *file, const char *before, const char *text, const char *after,
                          const char *markup)
{
    if (!text || !*text)
        return;
    fputs(before, file);
    print_escaped(file, text, markup);
    fputs(after, file);
}

static void print_html_row(FILE *file, const struct printed_columns *columns,
                           const struct texts *row, const char *tag)
{
    fputs("<tr>", file);
    FOR_EACH (column, *columns) {
        fprintf(file, "<%s%s>", tag, column->is_numeric ? " class=n" : "");
        print_html_text(file, cell_of(row, column));
    }
    fputc('\n', file);
}

static table_observer *html_observer;
static void *html_observer_context;

void observe_html_tables(table_observer *observer, void *context)
{
    html_observer = observer;
    html_observer_context = context;
}

void table_print_html(FILE *file, const struct table *table)
{
    if (html_observer)
        html_observer(html_observer_context, table);
    AUTO_FREE struct printed_columns columns = columns_of(table);
    print_between(file, "<p class=fixed>", table->subtitle, "</p>\n", HTML_MARKUP);
    fputs("<div class=scroll><table>\n", file);
    print_html_row(file, &columns, &table->headings, "th");
    FOR_EACH (row, table->rows)
        print_html_row(file, &columns, row, "td");
    fputs("</table></div>\n", file);
    FOR_EACH_VALUE (note, table->notes)
        print_between(file, "<p>", note, "</p>\n", HTML_MARKUP);
}

static void print_markdown_row(FILE *file, const struct printed_columns *columns,
                               const struct texts *row)
{
    FOR_EACH (column, *columns) {
        fputs("| ", file);
        print_escaped(file, cell_of(row, column), MARKDOWN_MARKUP);
        fputc(' ', file);
    }
    fputs("|\n", file);
}

void table_print_markdown(FILE *file, const struct table *table)
{
    AUTO_FREE struct printed_columns columns = columns_of(table);
    print_between(file, "### ", table->title, "\n\n", MARKDOWN_MARKUP);
    print_between(file, "", table->subtitle, "\n\n", MARKDOWN_MARKUP);
    if (table->rows.count > 0) {
        print_markdown_row(file, &columns, &table->headings);
        FOR_EACH (column, columns)
            fputs(column->is_numeric ? "| --: " : "| --- ", file);
        fputs("|\n", file);
    }
    FOR_EACH (row, table->rows)
        print_markdown_row(file, &columns, row);
    fputc('\n', file);
    FOR_EACH_VALUE (note, table->notes)
        print_between(file, "", note, "\n\n", MARKDOWN_MARKUP);
}
