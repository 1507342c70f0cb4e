#include "jvm/twin_output.h"

#include "import/logs/log_pause.h"
#include "jvm/java.h"
#include "jvm/twin.h"
#include "scenes/shape.h"

/* If a pause with nothing to copy takes a larger share, more than copying is being compared. */
#define FIXED_COST_TOLERANCE 0.05

static DEFINE_METRIC(empty_pause_ns, "the JVM's previous pause, which had nothing to copy");
static DEFINE_METRIC(empty_heap_used_bytes, "the heap in use after that pause");

struct reader {
    struct trial *trial;
    struct log_pause pause;
    struct pause_record latest;
    struct pause_record previous; /* before a sample: the pause that emptied eden */
    bool copied_is_derived;
    uint64_t census_bytes; /* the size of the shape, as the twin counted it */
};

/* The rest of the line, if it starts so. */
static const char *after(const char *line, const char *start)
{
    return starts_with(line, start) ? line + strlen(start) : NULL;
}

static void read_gc_line(struct reader *reader, const char *text)
{
    if (!after(text, "Pause ") || !strstr(text, "->")) {
        log_pause_read(&reader->pause, text);
        return;
    }
    log_pause_close(&reader->pause, text, 0);
    reader->copied_is_derived |= reader->pause.estimated[METRIC_COPIED_BYTES];
    reader->previous = reader->latest;
    reader->latest = reader->pause.record;
    reader->latest.values[METRIC_HEAP_USED_AFTER_BYTES] =
        strtoull(strstr(text, "->") + 2, NULL, 10) * MIB;
    if (!after(text, "Pause Young"))
        record_clear(&reader->latest);
    log_pause_clear(&reader->pause);
}

static void add_sample(struct reader *reader)
{
    struct bench_case *measured = reader->trial->measured;
    bool has_copied_bytes = record_has(&reader->latest, METRIC_COPIED_BYTES);
    texts_include(&measured->estimated, PAUSE_METRIC(HEAP_USED_AFTER_BYTES)->key); /* whole MiB */
    if (reader->copied_is_derived || !has_copied_bytes)
        texts_include(&measured->estimated, PAUSE_METRIC(COPIED_BYTES)->key);
    if (!has_copied_bytes)
        reader->latest.values[METRIC_COPIED_BYTES] = reader->census_bytes;

    struct sample sample = {.fork = reader->trial->fork};
    sample_add_record(&sample, &reader->latest);
    sample_set_count(&sample, &empty_pause_ns_metric, reader->previous.values[METRIC_PAUSE_NS]);
    sample_set_count(&sample, &empty_heap_used_bytes_metric,
                     reader->previous.values[METRIC_HEAP_USED_AFTER_BYTES]);
    APPEND(measured->samples, sample);
}

static bool fail_not_copied(struct evac_error *error)
{
    return FAIL(error,
                "verification failed: the JVM's log shows no young pause that copied the shape");
}

static bool check_sample(struct trial *trial, const struct sample *sample, struct evac_error *error)
{
    /* --live counts wide bytes. Only compact headers shrink a shape to as little as half. */
    double least_bytes = param_number(trial->params, &live_parameter) /
                         (java_layout(trial->params) == LAYOUT_COMPACT ? 4 : 2);
    double pause_ns = sample_value(sample, PAUSE_METRIC(PAUSE_NS));
    double copied = sample_value(sample, PAUSE_METRIC(COPIED_BYTES));
    double growth = sample_value(sample, PAUSE_METRIC(HEAP_USED_AFTER_BYTES)) -
                    sample_value(sample, &empty_heap_used_bytes_metric);
    if (!(pause_ns > 0 && copied > least_bytes && growth >= least_bytes) ||
        sample->evacuation_failed)
        return fail_not_copied(error);
    if (sample_value(sample, &empty_pause_ns_metric) > FIXED_COST_TOLERANCE * pause_ns)
        trial_warn(
            trial, "jvm-fixed-cost",
            "a JVM's pause with nothing to copy (empty_pause_ns) took over %.0f%% of one with the "
            "shape, which flatters our engines; a larger --live would not",
            100 * FIXED_COST_TOLERANCE);
    return true;
}

static void note_huge_pages(struct trial *trial, uint64_t huge_bytes)
{
    uint64_t heap_bytes = twin_heap_bytes(trial->params);
    struct heap_pages *memory = trial->measured->memory = allocate_lasting(sizeof *memory);
    *memory = (struct heap_pages){.heap_bytes = heap_bytes, .huge_page_bytes = huge_bytes};
    if (wants_huge_pages(trial->params) && huge_bytes < heap_bytes / 10 * 9)
        trial_warn(trial, "jvm-no-huge-pages", "only %.0f%% of the JVM's heap is on huge pages",
                   100 * (double)huge_bytes / (double)heap_bytes);
}

bool read_twin_output(FILE *output, struct trial *trial, struct evac_error *error)
{
    struct reader reader = {.trial = trial, .census_bytes = NOT_MEASURED};
    log_pause_clear(&reader.pause);
    record_clear(&reader.latest);
    char *line = NULL;
    for (size_t capacity = 0; read_line(output, &line, &capacity);) {
        line[strcspn(line, "\n")] = '\0';
        const char *rest;
        if (after(line, "GC(") && (rest = strstr(line, ") ")))
            read_gc_line(&reader, rest + 2);
        else if ((rest = after(line, "twin runs on ")))
            trial->measured->jvm->version = keep_text(rest);
        else if ((rest = after(line, "twin counted ")))
            reader.census_bytes = strtoull(rest, NULL, 10);
        else if ((rest = after(line, "twin has AnonHugePages:")))
            note_huge_pages(trial, strtoull(rest, NULL, 10) * KIB);
        else if (after(line, "twin sampled"))
            add_sample(&reader);
    }
    free(line);

    FOR_EACH (sample, trial->measured->samples)
        if (!check_sample(trial, sample, error))
            return false;
    return trial->measured->samples.count >= trial->samples || fail_not_copied(error);
}
