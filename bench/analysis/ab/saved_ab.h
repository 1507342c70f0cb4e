/* A saved A/B run, judged again from its samples. */
#pragma once

#include "analysis/gate.h"

/* What the user changes. The rest stays as each case had it in the run. */
struct gate_changes {
    struct gate gate;
    bool sets_thresholds; /* with the metric and the least time, on which they depend */
    bool sets_pooled_threshold;
};

/* `sides` are as load_results() gives them. */
struct comparison *judge_saved_ab(struct result *const sides[SIDES],
                                  const struct gate_changes *changes);
