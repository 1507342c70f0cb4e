#include "jvm/twin_output.h"

#include "base/units.h"
#include "import/log_pause.h"
#include "model/benchmark.h"
#include "model/parameters.h"
#include "model/samples.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, the two sides did different work. */
#define BYTES_TOLERANCE 0.02

/* And beyond this, the comparison is no longer of copying. */
#define FIXED_COST_TOLERANCE 0.05

struct reader {
    struct trial *trial;
    struct log_pause pause;
    struct pause_record latest;
    struct pause_record previous; /* before a sample: the pause that emptied eden */
    bool copied_is_derived;
    uint64_t census_bytes;
};

/* The rest of the line, if it starts so. */
static const char *after(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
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
    json_t *estimated = json_pack("[s]", "heap_used_after_bytes"); /* in whole MiB */
    if (reader->copied_is_derived || !record_has(&reader->latest, METRIC_COPIED_BYTES))
        json_array_append_new(estimated, json_string("copied_bytes"));
    json_object_set_new(reader->trial->reply, "estimated", estimated);
    if (!record_has(&reader->latest, METRIC_COPIED_BYTES))
        reader->latest.values[METRIC_COPIED_BYTES] = reader->census_bytes;

    json_t *sample = json_pack("{si}", "fork", (int)reader->trial->fork);
    record_to_sample(&reader->latest, sample);
    set_count(sample, "empty_pause_ns", reader->previous.values[METRIC_PAUSE_NS]);
    set_count(sample, "empty_heap_used_bytes",
              reader->previous.values[METRIC_HEAP_USED_AFTER_BYTES]);
    json_array_append_new(array_member(reader->trial->reply, "samples"), sample);
}

static bool check_sample(struct trial *trial, const json_t *sample, struct evac_error *error)
{
    double live = get_number(trial->params, "live"),
           share = get_number(sample, "copied_bytes") / live;
    double growth =
        get_number(sample, "heap_used_after_bytes") - get_number(sample, "empty_heap_used_bytes");
    /* Compressed references shrink no shape to less than half. */
    if (!(get_number(sample, "pause_ns") > 0 && share > 0.5 && growth >= live / 2) ||
        get_flag(sample, "evacuation_failed"))
        return FAIL(
            error, "verification failed: the JVM's log shows no young pause that copied the shape");
    if (get_number(sample, "empty_pause_ns") >
        FIXED_COST_TOLERANCE * get_number(sample, "pause_ns"))
        trial_warn(
            trial, "jvm-fixed-cost",
            "a JVM's pause with nothing to copy (empty_pause_ns) took over %.0f%% of one with the "
            "shape, which flatters our engines; a larger --live would not",
            100 * FIXED_COST_TOLERANCE);
    if (same_text(get_text(trial->params, "references"), "wide") &&
        fabs(share - 1) > BYTES_TOLERANCE)
        trial_warn(trial, "jvm-bytes-differ",
                   "the JVM copied %.1f%% of --live, so the two sides did not do the same work; "
                   "before JDK 15 its arrays have longer headers",
                   100 * share);
    return true;
}

static void note_huge_pages(struct trial *trial, uint64_t heap_bytes, uint64_t huge_bytes)
{
    json_t *memory = object_member(trial->reply, "memory");
    set_count(memory, "heap_bytes", heap_bytes);
    set_count(memory, "huge_page_bytes", huge_bytes);
    if (wants_huge_pages(trial->params) && huge_bytes < heap_bytes / 10 * 9)
        trial_warn(trial, "jvm-no-huge-pages", "only %.0f%% of the JVM's heap is on huge pages",
                   100 * (double)huge_bytes / (double)heap_bytes);
}

bool read_twin_output(FILE *output, struct trial *trial, uint64_t heap_bytes,
                      struct evac_error *error)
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
            set_text(object_member(trial->reply, "jvm"), "version", rest);
        else if ((rest = after(line, "twin counted ")))
            reader.census_bytes = strtoull(rest, NULL, 10);
        else if ((rest = after(line, "twin has AnonHugePages:")))
            note_huge_pages(trial, heap_bytes, strtoull(rest, NULL, 10) * KIB);
        else if (after(line, "twin sampled"))
            add_sample(&reader);
    }
    free(line);

    bool good = true;
    for (size_t i = 0; good && i < trial->samples; i++)
        good = check_sample(trial, json_array_get(samples_of(trial->reply), i), error);
    return good;
}
