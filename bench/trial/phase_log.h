/* Our pauses as a JDK logs its own under -Xlog:gc*,gc+phases=debug,gc+plab=debug. */
#pragma once

#include "pause/collector.h"

#include <stdio.h>

struct phase_log {
    FILE *file;
    unsigned release; /* whose rows to print; 0 for those of JDK 17, with the skipped ones */
    uint64_t start_ns;
    unsigned next_id;
    uint32_t regions_before[REGION_HUMONGOUS + 1]; /* by kind */
};

/* Writes the header of a new "JVM run". */
void phase_log_start(struct phase_log *log, FILE *file, const struct heap *heap, unsigned release,
                     const char *description);

/* Around each pause, outside its clock. */
void phase_log_before(struct phase_log *log, const struct heap *heap);
void phase_log_after(struct phase_log *log, const struct collector *collector);
