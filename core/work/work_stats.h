#pragma once

#include <stdint.h>

/* What it cost one worker to find work and to agree that none is left. */
struct work_stats {
    uint64_t steal_attempts;
    uint64_t steals;        /* tasks stolen, or batches handed over */
    uint64_t remote_steals; /* those from a worker on another node */
    uint64_t termination_attempts;
    uint64_t termination_ns;
};
