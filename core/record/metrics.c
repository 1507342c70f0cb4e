/* The table of metrics, expanded from PAUSE_METRICS. */
#include "record/metrics.h"

#include <string.h>

#define METRIC_INFO(id, key, kind, depth, label, help) {key, KIND_##kind, depth, label, help},
const struct metric_info metric_infos[METRIC_COUNT] = {PAUSE_METRICS(METRIC_INFO)};

enum metric_id metric_id_named(const char *key)
{
    enum metric_id metric = 0;
    while (metric < METRIC_COUNT && strcmp(metric_infos[metric].key, key) != 0)
        metric++;
    return metric;
}
