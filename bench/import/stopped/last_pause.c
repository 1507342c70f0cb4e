#include "import/stopped/last_pause.h"

#include "base/input.h"
#include "import/logs/log_pause.h"
#include "import/stopped_heap.h"

#include <math.h>

enum progress { NOT_STARTED, STARTED, CLOSED, FULL };

/* Reals are NaN until their line comes. */
struct collection {
    enum progress progress;
    struct log_pause pause;
    double workers, tenuring_threshold, survivor_regions, max_survivor_regions;
};

static void start_collection(struct collection *last, enum progress progress)
{
    last->progress = progress;
    last->workers = last->tenuring_threshold = NAN;
    last->survivor_regions = last->max_survivor_regions = NAN;
    log_pause_clear(&last->pause);
}

/* `text` is what follows "GC(n) ". */
static void read_gc_line(struct collection *last, const char *text)
{
    if (starts_with(text, "Pause Full")) {
        last->progress = FULL;
    } else if (starts_with(text, "Pause Young") && !strstr(text, "->")) {
        start_collection(last, STARTED);
    } else if (last->progress != STARTED) {
        return;
    } else if (starts_with(text, "Pause Young")) {
        log_pause_close(&last->pause, text, 0);
        last->pause.record.evacuation_failed |= strstr(text, "Pinned") != NULL;
        last->progress = CLOSED;
    } else if (starts_with(text, "Using ") && strstr(text, "for evacuation")) {
        last->workers = number_after(text, "Using");
    } else if (starts_with(text, "Desired survivor size")) { /* G1 decides as the pause starts */
        last->tenuring_threshold = number_after(text, "new threshold");
    } else if (starts_with(text, "Survivor regions:")) { /* "before->after(allowed)" */
        last->survivor_regions = number_after(text, ":");
        last->max_survivor_regions = number_after(text, "(");
    } else {
        log_pause_read(&last->pause, text);
    }
}

static const char *why_unfit(const struct collection *last, size_t survivor_regions)
{
    if (last->progress == FULL)
        return "it was a full collection";
    if (last->progress != CLOSED)
        return "it is missing from the log";
    if (last->pause.record.kind == PAUSE_MIXED)
        return "it was mixed";
    if (last->pause.record.evacuation_failed)
        return "its evacuation failed";
    if (!isnan(last->survivor_regions) && last->survivor_regions != (double)survivor_regions)
        return "it collected another heap than the one that was saved";
    return NULL;
}

static bool is_count(double value)
{
    return value >= 0 && value <= UINT32_MAX;
}

bool read_last_pause(const char *path, size_t survivor_regions, struct jvm_pause *pause,
                     struct evac_error *error)
{
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    struct collection last;
    start_collection(&last, NOT_STARTED);
    for (const char *line; (line = input_line(&input));) {
        const char *id = strstr(line, "GC("), *id_end = id ? strstr(id, ") ") : NULL;
        if (id_end)
            read_gc_line(&last, id_end + 2);
    }
    if (!input_close(&input, error))
        return false;

    const char *reason = why_unfit(&last, survivor_regions);
    if (reason)
        return FAIL(error, "the JVM's pause is unfit for a snapshot: %s", reason);
    const struct pause_record *record = &last.pause.record;
    if (!is_count(last.workers) || !is_count(last.tenuring_threshold) ||
        !is_count(last.max_survivor_regions) || !record_has(record, METRIC_PAUSE_NS) ||
        !record_has(record, METRIC_OBJECT_COPY_NS) || !record_has(record, METRIC_COPIED_BYTES))
        return FAIL(error, "%s lacks some lines of -Xlog:" STOPPED_HEAP_LOG_TAGS, path);
    *pause = (struct jvm_pause){.workers = (uint32_t)last.workers,
                                .tenuring_threshold = (uint32_t)last.tenuring_threshold,
                                .max_survivor_regions = (uint32_t)last.max_survivor_regions,
                                .pause_ns = (double)record->values[METRIC_PAUSE_NS],
                                .object_copy_ns = (double)record->values[METRIC_OBJECT_COPY_NS],
                                .copied_bytes = (double)record->values[METRIC_COPIED_BYTES]};
    return true;
}
