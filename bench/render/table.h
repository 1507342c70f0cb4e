/*
 * A table is a JSON object, so that one layout serves the terminal, HTML and Markdown:
 *
 *     {"title": text, "subtitle": text, "rows": [{heading: text, ...}, ...], "notes": [text, ...]}
 *
 * Its columns are the headings of all its rows, in order of first appearance.
 */
#pragma once

#include "model/benchmark.h"

json_t *table_create(const char *title);

/* A new row, borrowed. */
json_t *table_add_row(json_t *table);
void table_add_note(json_t *table, const char *format, ...) PRINTF_LIKE(2, 3);

void table_print(FILE *file, const json_t *table);
void table_print_html(FILE *file, const json_t *table);
void table_print_markdown(FILE *file, const json_t *table);

void print_html_text(FILE *file, const char *text);
