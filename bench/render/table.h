/* A table of texts, which can be printed for the terminal, as HTML or as Markdown. */
#pragma once

#include "base/text.h"

/* Start with `AUTO_TABLE struct table table = {.title = "Workers"};`. It copies no text. */
struct table {
    const char *title;
    const char *subtitle;
    struct texts headings;        /* in order of first appearance */
    VECTOR_OF(struct texts) rows; /* cells by heading; NULL, or past the end, if not set */
    struct texts notes;
};

void table_release(struct table *table);
#define AUTO_TABLE AUTO_RELEASE(table_release)

void table_add_row(struct table *table);

/* In the last row. NULL prints as "-". A column in which no row has anything is not printed. */
void table_set_cell(struct table *table, const char *heading, const char *text);

void table_add_note(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

typedef void table_printer(FILE *file, const struct table *table);
table_printer table_print, table_print_html, table_print_markdown;

/* Hands each table that is printed as HTML to the observer too, until that is set to NULL. */
typedef void table_observer(void *context, const struct table *table);
void observe_html_tables(table_observer *observer, void *context);

/* A page shows a longer table only when the reader unfolds it. */
enum { MAX_UNFOLDED_ROWS = 32 };

void print_html_text(FILE *file, const char *text);
