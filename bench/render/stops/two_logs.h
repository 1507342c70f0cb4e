/* Two GC logs side by side: in the terminal, for a pull request, for scripts and on the page. */
#pragma once

#include "model/logs/log_comparison.h"
#include "render/comparison_output.h"
#include "render/gallery.h"

void print_log_comparison(FILE *file, const struct log_comparison *comparison,
                          enum comparison_format format);

void write_log_comparison_findings(FILE *page, const struct log_comparison *comparison);
void write_log_comparison_section(struct gallery *gallery, const struct log_comparison *comparison);
