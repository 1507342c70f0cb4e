/* Divides a pause into parts that add up to it, and finds those that make up a difference. */
#include "analysis/causes/evidence.h"

/* A part with less of the difference is not named. */
#define LEAST_SHARE 0.1

struct part {
    const char *name;
    const struct metric *times[2]; /* in the initial increment, and in the optional ones */
    bool is_in_evacuation;
};

/* The last two are what the others leave: of the evacuation, and of the pause. */
static const struct part parts[] = {
    {"preparing the collection set", {PAUSE_METRIC(PRE_EVACUATE_NS)}, false},
    {"merging heap roots",
     {PAUSE_METRIC(MERGE_HEAP_ROOTS_NS), PAUSE_METRIC(MERGE_OPTIONAL_ROOTS_NS)},
     false},
    {"root scanning", {PAUSE_METRIC(EXT_ROOT_SCAN_NS)}, true},
    {"card scanning",
     {PAUSE_METRIC(SCAN_HEAP_ROOTS_NS), PAUSE_METRIC(OPTIONAL_SCAN_HEAP_ROOTS_NS)},
     true},
    {"code root scanning",
     {PAUSE_METRIC(CODE_ROOT_SCAN_NS), PAUSE_METRIC(OPTIONAL_CODE_ROOT_SCAN_NS)},
     true},
    {"object copy", {PAUSE_METRIC(OBJECT_COPY_NS), PAUSE_METRIC(OPTIONAL_OBJECT_COPY_NS)}, true},
    {"termination", {PAUSE_METRIC(TERMINATION_NS), PAUSE_METRIC(OPTIONAL_TERMINATION_NS)}, true},
    {"reference processing", {PAUSE_METRIC(REFERENCE_PROCESSING_NS)}, false},
    {"weak processing", {PAUSE_METRIC(WEAK_PROCESSING_NS)}, false},
    {"merging per-thread state", {PAUSE_METRIC(MERGE_PSS_NS)}, false},
    {"clearing cards", {PAUSE_METRIC(CLEAR_CARD_TABLE_NS)}, false},
    {"removing self-forwards", {PAUSE_METRIC(REMOVE_SELF_FORWARDS_NS)}, false},
    {"redirtying cards", {PAUSE_METRIC(REDIRTY_CARDS_NS)}, false},
    {"freeing the collection set", {PAUSE_METRIC(FREE_COLLECTION_SET_NS)}, false},
    {"waiting for workers to start and stop",
     {PAUSE_METRIC(EVACUATE_NS), PAUSE_METRIC(EVACUATE_OPTIONAL_NS)},
     false},
    {"the rest of the pause", {PAUSE_METRIC(PAUSE_NS)}, false},
};
enum { PARTS = COUNT_OF(parts), REST_OF_EVACUATION = PARTS - 2, REST_OF_PAUSE = PARTS - 1 };

static double recorded_ns(const struct sample *sample, const struct part *part)
{
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(part->times) && part->times[i]; i++)
        sum += fmax(sample_value(sample, part->times[i]), 0);
    return sum;
}

static double part_ns(const struct sample *sample, const struct part *part)
{
    double times[PARTS], in_evacuation = 0, in_pause = 0;
    for (size_t i = 0; i < PARTS; i++)
        times[i] = recorded_ns(sample, &parts[i]);
    for (size_t i = 0; i < REST_OF_EVACUATION; i++) {
        in_evacuation += parts[i].is_in_evacuation ? times[i] : 0;
        in_pause += times[i];
    }
    times[REST_OF_EVACUATION] = fmax(times[REST_OF_EVACUATION] - in_evacuation, 0);
    times[REST_OF_PAUSE] -= in_pause + times[REST_OF_EVACUATION];
    return times[part - parts];
}

struct timed_sample {
    double pause_ns;
    const struct sample *sample;
};

static int by_pause(const void *a, const void *b)
{
    const struct timed_sample *first = a, *second = b;
    return (first->pause_ns > second->pause_ns) - (first->pause_ns < second->pause_ns);
}

/* In each fork's median pause. The parts' own medians would not add up to it. */
static struct numbers read_part(const struct bench_case *one_case, const void *part)
{
    struct numbers times = {0};
    AUTO_FREE VECTOR_OF(struct timed_sample) pauses = {0};
    const struct sample *end = one_case->samples.items + one_case->samples.count;
    FOR_EACH (sample, one_case->samples) {
        double pause_ns = sample_value(sample, PAUSE_METRIC(PAUSE_NS));
        if (!isnan(pause_ns + sample_copy_ns(sample)))
            APPEND(pauses, {pause_ns, sample});
        if (pauses.count == 0 || (sample + 1 < end && sample[1].fork == sample->fork))
            continue;
        qsort(pauses.items, pauses.count, sizeof *pauses.items, by_pause);
        APPEND(times, (part_ns(pauses.items[(pauses.count - 1) / 2].sample, part) +
                       part_ns(pauses.items[pauses.count / 2].sample, part)) /
                          2);
        pauses.count = 0;
    }
    return times;
}

static int by_falling_share(const void *a, const void *b)
{
    const struct phase_cause *first = a, *second = b;
    return (first->share < second->share) - (first->share > second->share);
}

void find_phases(const struct evidence *evidence, struct causes *causes)
{
    if (evidence->time != PAUSE_METRIC(PAUSE_NS))
        return;
    struct phase_cause phases[PARTS];
    double whole_ns = 0;
    for (size_t i = 0; i < PARTS; i++) {
        AUTO_POOLED struct pooled times = pool_forks(evidence, read_part, &parts[i], BY_WEIGHT);
        phases[i] = (struct phase_cause){parts[i].name, pooled_difference(&times, CAUSE_LEVEL), 0};
        whole_ns += phases[i].change_ns.value;
    }
    if (!(whole_ns * evidence->change_ns > 0))
        return;
    for (size_t i = 0; i < PARTS; i++)
        phases[i].share = phases[i].change_ns.value / whole_ns;
    qsort(phases, PARTS, sizeof *phases, by_falling_share);
    for (size_t i = 0; i < MOST_PHASE_CAUSES; i++)
        if (phases[i].share >= LEAST_SHARE && excludes(phases[i].change_ns, 0))
            causes->phases[causes->phase_count++] = phases[i];
}
