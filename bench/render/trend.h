/* The part of a report that follows one host's results over time. */
#pragma once

#include "render/gallery.h"

/* Whether these are two or more runs on the same hardware. */
bool is_series_from_one_host(const json_t *results);

/* A new array of the results, oldest first. */
json_t *results_by_date(const json_t *results);

/* Each case's headline, run by run. */
void write_trend(struct gallery *gallery, const json_t *by_date);
