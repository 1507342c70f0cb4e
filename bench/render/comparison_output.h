/* A comparison for people, for pull requests and for scripts. */
#pragma once

#include "model/comparison.h"
#include "model/finding.h"
#include "render/table.h"

/* The values of --format. */
enum comparison_format { COMPARISON_TEXT, COMPARISON_MARKDOWN, COMPARISON_JSON };
extern const struct choices comparison_formats;

void print_comparison(FILE *file, const struct comparison *comparison,
                      enum comparison_format format);

/* Its parts: the count of each verdict as a title with notes, and a table for each benchmark. */
struct table comparison_summary(const struct comparison *comparison);
void print_judgement_tables(FILE *file, const struct comparison *comparison, table_printer *print);

/* The summary's title, then the findings, then its notes. */
void print_markdown_opening(FILE *file, const struct table *summary,
                            const struct findings *findings);

/* In the table's last row. The first sets all of a judgement's cells. */
void set_judgement_cells(struct table *table, const struct judgement *judgement);
void set_ratio_cells(struct table *table, struct estimate ratio);
void set_verdict_cell(struct table *table, enum verdict verdict);
