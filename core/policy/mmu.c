/* G1's MMU tracker: recent pauses, and how long the next one must wait. */
#include "policy/mmu.h"

#include <math.h>

void mmu_add_pause(struct mmu_tracker *tracker, double start_ns, double end_ns)
{
    size_t cell = tracker->count++ % MMU_PAUSES;
    tracker->ring[cell].start_ns = start_ns;
    tracker->ring[cell].end_ns = end_ns;
}

/* Walks back through past pauses until they use up the budget. The window must start after that. */
double mmu_delay_ns(const struct mmu_tracker *tracker, const struct policy_config *config,
                    double now_ns, double pause_ns)
{
    pause_ns = fmin(pause_ns, config->goal_ns);
    double budget = config->goal_ns - pause_ns,
           window_start = now_ns + pause_ns - config->interval_ns;
    for (size_t back = 1; back <= min_size(tracker->count, MMU_PAUSES); back++) {
        size_t cell = (tracker->count - back) % MMU_PAUSES;
        double length = tracker->ring[cell].end_ns - tracker->ring[cell].start_ns;
        if (length > budget)
            return fdim(tracker->ring[cell].end_ns - budget, window_start);
        budget -= length;
    }
    return 0;
}
