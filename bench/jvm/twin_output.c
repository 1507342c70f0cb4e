#include "jvm/twin_output.h"

#include "harness/benchmark.h"
#include "harness/samples.h"
#include "harness/units.h"
#include "import/log_pause.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, the two sides did different work. */
#define BYTES_TOLERANCE 0.02

struct reader {
    struct trial *trial;
    struct log_pause pause;
    struct pause_record latest;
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
    reader->latest = reader->pause.record;
    if (!after(text, "Pause Young"))
        record_clear(&reader->latest);
    log_pause_clear(&reader->pause);
}

static void add_sample(struct reader *reader)
{
    if (!record_has(&reader->latest, METRIC_COPIED_BYTES))
        reader->latest.values[METRIC_COPIED_BYTES] = reader->census_bytes;
    json_t *sample = json_pack("{si}", "fork", (int)reader->trial->fork);
    record_to_sample(&reader->latest, sample);
    json_array_append_new(array_member(reader->trial->reply, "samples"), sample);
}

static bool check_sample(struct trial *trial, const json_t *sample, struct evac_error *error)
{
    double share = get_number(sample, "copied_bytes") / get_number(trial->params, "live");
    /* Compressed references shrink no shape to less than half. */
    if (!(get_number(sample, "pause_ns") > 0 && share > 0.5) ||
        get_flag(sample, "evacuation_failed"))
        return FAIL(
            error, "verification failed: the JVM's log shows no young pause that copied the shape");
    if (same_text(get_text(trial->params, "references"), "wide") &&
        fabs(share - 1) > BYTES_TOLERANCE)
        trial_warn(trial, "jvm-bytes-differ",
                   "the JVM copied %.1f%% of --live, so the two sides did not do the same work; "
                   "before JDK 15 its arrays have longer headers",
                   100 * share);
    return true;
}

bool read_twin_output(FILE *output, struct trial *trial, struct evac_error *error)
{
    struct reader reader = {.trial = trial, .census_bytes = NOT_MEASURED};
    log_pause_clear(&reader.pause);
    record_clear(&reader.latest);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, output) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        const char *rest;
        if (after(line, "GC(") && (rest = strstr(line, ") ")))
            read_gc_line(&reader, rest + 2);
        else if ((rest = after(line, "twin runs on ")))
            set_text(object_member(trial->reply, "jvm"), "version", rest);
        else if ((rest = after(line, "twin counted ")))
            reader.census_bytes = strtoull(rest, NULL, 10);
        else if (after(line, "twin sampled"))
            add_sample(&reader);
    }
    free(line);

    bool good = true;
    for (size_t i = 0; good && i < trial->samples; i++)
        good = check_sample(trial, json_array_get(samples_of(trial->reply), i), error);
    return good;
}
