/* The comparison that an A/B run stored. It is never worked out afresh: only `ab` knew the pairs.
 */
#pragma once

#include "model/result.h"
#include "render/gallery.h"

/* Whether the result is the base of an A/B run, whose other side has the same `comparison`. */
bool is_gate_base(const struct result *result);

/* The verdict, and the cases that moved most. */
void write_gate_findings(FILE *page, const struct result *base);

/* `number` tells several A/B runs apart, from 0. */
void write_gate_section(struct gallery *gallery, const struct result *base, size_t number);
