/* A machine's score, as `evacbench score` takes it. docs/hardware-studies.md defines it. */
#pragma once

#include "stats/estimate.h"

#define SCORE_UNIT "GB/s"

/* Each interval is where a repeat of the run should fall. */
struct score_figures {
    struct estimate one_core;
    struct estimate whole_machine;
    struct estimate load_latency_ns;         /* of one worker */
    struct estimate bandwidth_gb_per_second; /* of all workers */
    struct estimate atomic_ns;               /* one worker's CAS on a line of its own */
};

struct machine_score {
    uint64_t version;
    uint64_t workers;              /* behind `whole_machine` */
    const char *restricted;        /* why this is not the machine's full score; NULL if it is */
    struct score_figures *figures; /* NULL unless the run finished */
};

/* Either may be NULL, for a result that is no score. */
static inline bool score_versions_differ(const struct machine_score *a,
                                         const struct machine_score *b)
{
    return a && b && a->version != b->version;
}
