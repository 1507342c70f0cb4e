/* A pause of our own collector as a sample: its record, and what no GC log would tell. */
#pragma once

#include "model/sample.h"
#include "pause/collector.h"

extern const struct metric engine_memory_bytes_metric;

/* The engine's counters[index]: "copy_forward.NAME" for the engine copy-forward. */
const struct metric *engine_counter_metric(const struct engine_type *engine, size_t index);

/* How much a sample says of each worker. */
enum detail {
    DETAIL_COPY, /* only the copying and its bytes */
    DETAIL_FULL, /* every phase and work item, and the timeline */
};

/* Adds the collector's last pause. */
void sample_add_pause(struct sample *sample, const struct collector *collector, enum detail detail);
