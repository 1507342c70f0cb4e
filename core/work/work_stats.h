/* What one worker spent on finding work and on termination. */
#pragma once

#include <stdint.h>

struct work_stats {
    uint64_t steal_attempts;
    uint64_t steals;        /* tasks stolen, or donated batches received */
    uint64_t remote_steals; /* those from a worker on another node */
    uint64_t termination_attempts;
    uint64_t termination_ns;
};
