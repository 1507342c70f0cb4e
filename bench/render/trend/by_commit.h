/* The part of a report that follows cases from commit to commit. */
#pragma once

#include "model/trend/trend.h"
#include "render/gallery.h"

/* Both give the findings, and then the notes. */
void print_trend_findings(FILE *file, const struct trend *trend);
void write_trend_findings(FILE *page, const struct trend *trend);

void write_trend_by_commit(struct gallery *gallery, const struct trend *trend);
