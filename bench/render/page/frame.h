/* What surrounds a report's sections: the head with its style, headings and the contents. */
#pragma once

#include "render/table.h"

void write_page_head(FILE *page);

/* Starts a section. `id` must be safe in HTML as it is. */
void write_heading(FILE *page, const char *id, const char *title);

/* `style` is a class of the page's style sheet, such as "fixed" for small print. */
void write_paragraph(FILE *page, const char *style, const char *text);

void write_list_item(FILE *page, const char *text);

/* A table that the reader unfolds by its `label`. */
void write_folded_table(FILE *page, const char *label, const struct table *table, bool is_open);

/* The same, by its title, and open if it is short. */
table_printer write_titled_table;

/* Links to each <h2> and <figure> of `body` that has an id. */
void write_contents(FILE *page, const char *body);
