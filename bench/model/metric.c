#include "model/metric.h"

#define AS_METRIC(id, name, kind, depth, label, text) {.key = (name), .help = (text)},
const struct metric pause_metrics[METRIC_COUNT] = {PAUSE_METRICS(AS_METRIC)};

static VECTOR_OF(const struct metric *) known;
static struct text_numbering known_keys;

void register_metric(const struct metric *metric)
{
    if (text_number(&known_keys, metric->key) != known.count)
        abort();
    APPEND(known, metric);
}

static __attribute__((constructor)) void register_pause_metrics(void)
{
    for (enum metric_id id = 0; id < METRIC_COUNT; id++)
        register_metric(&pause_metrics[id]);
}

static struct name known_name_at(size_t index)
{
    return index < known.count ? (struct name){known.items[index]->key, known.items[index]->help}
                               : (struct name){0};
}

const struct choices metric_choices = {.name_at = known_name_at};

enum metric_id pause_metric_id(const struct metric *metric)
{
    size_t index = ((uintptr_t)metric - (uintptr_t)pause_metrics) / sizeof *metric;
    return (enum metric_id)min_size(index, METRIC_COUNT);
}

const struct metric *metric_named(const char *key)
{
    size_t number = find_text_number(&known_keys, key);
    if (number != SIZE_MAX)
        return known.items[number];
    struct metric *stand_in = allocate_lasting(sizeof *stand_in);
    stand_in->key = keep_text(key);
    register_metric(stand_in);
    return stand_in;
}

const struct metric *member_metric(const char *family, const char *member)
{
    return metric_named(format_text("%s.%s", family, member));
}

enum unit metric_unit(const struct metric *metric)
{
    return metric->unit != UNIT_COUNT ? metric->unit : unit_of_key(metric->key);
}
