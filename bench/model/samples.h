/* Pause records as samples of a result file, and back. */
#pragma once

#include "base/support.h"
#include "pause/collector.h"

const char *pause_kind_name(enum pause_kind kind);

void record_to_sample(const struct pause_record *record, json_t *sample);
/* The same, but only the main keys are there when null: a log may have a million pauses. */
void logged_record_to_sample(const struct pause_record *record, json_t *sample);
void sample_to_record(const json_t *sample, struct pause_record *record);

enum detail {
    DETAIL_COPY, /* per worker, only the copying and its bytes */
    DETAIL_FULL, /* every phase and item, and the timeline */
};

/* The last pause's record, with what only our own pauses know. */
void pause_to_sample(const struct collector *collector, enum detail detail, json_t *sample);

/* As record_copy_ns(), or NaN. */
double sample_copy_ns(const json_t *sample);

/* The share of the used bytes that no object was copied into. */
double sample_waste_fraction(const json_t *sample);
