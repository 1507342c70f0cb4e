#include "import/gc_log.h"

#include "harness/samples.h"
#include "harness/statistics.h"
#include "harness/units.h"
#include "import/log_pause.h"

#include <stdlib.h>
#include <string.h>

/* Rounding alone then moves a time by over 10%, which is more than models tend to differ by. */
enum { COARSE_STEPS = 5 };

struct reader {
    const char *path;
    const json_t *params;
    json_t *cases;
    unsigned runs;
    json_t *run;           /* the case being read; NULL until it has a pause */
    uint64_t region_bytes; /* 0 if unknown */
    uint64_t time_step_ns;
    bool estimated[METRIC_COUNT];
    bool marking;
    const char *other_collector;
    unsigned long pause_id; /* whose lines `pause` holds */
    unsigned long closed_id;
    struct log_pause pause;
};

static void end_run(struct reader *reader)
{
    json_t *run = reader->run, *sample;
    if (!run)
        return;
    json_t *estimated = array_member(run, "estimated");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (reader->estimated[metric])
            json_array_append_new(estimated, json_string(metric_infos[metric].key));

    const json_t *samples = json_object_get(run, "samples");
    double *times = allocate(json_array_size(samples), sizeof *times);
    size_t count = 0, i;
    json_array_foreach (samples, i, sample)
        if (!isnan(times[count] = sample_copy_ns(sample)))
            count++;
    json_object_set(
        run, "coarse_times",
        json_boolean(quantile(times, count, 0.5) < COARSE_STEPS * (double)reader->time_step_ns));
    free(times);

    reader->run = NULL;
    reader->marking = false;
    memset(reader->estimated, 0, sizeof reader->estimated);
}

static void start_run(struct reader *reader)
{
    json_t *params =
        json_pack("{so si}", "log", json_text(reader->path), "run", (int)++reader->runs);
    json_object_update(params, (json_t *)reader->params);
    if (reader->region_bytes > 0)
        set_count(params, "region_size", reader->region_bytes);
    reader->run = json_pack("{ss so sn s[] sb s[]}", "benchmark", "replay", "params", params,
                            "verified", "estimated", "coarse_times", false, "samples");
    json_array_append_new(reader->cases, reader->run);
}

static void add_pause(struct reader *reader, const char *closing_line)
{
    struct log_pause *pause = &reader->pause;
    if (reader->run && reader->pause_id < reader->closed_id)
        end_run(reader); /* the JVM was restarted, and logged no header */
    if (!reader->run)
        start_run(reader);
    reader->closed_id = reader->pause_id;

    log_pause_close(pause, closing_line, reader->region_bytes);
    pause->record.marking = reader->marking;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        reader->estimated[metric] |= pause->estimated[metric];
    if (pause->time_step_ns > 0)
        reader->time_step_ns = pause->time_step_ns;
    json_t *sample = json_pack("{si sI}", "fork", 0, "gc_id", (json_int_t)reader->pause_id);
    record_to_sample(&pause->record, sample);
    json_array_append_new(json_object_get(reader->run, "samples"), sample);
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static void read_gc_line(struct reader *reader, unsigned long id, const char *text)
{
    static const char *const evacuations[] = {"Pause Young", "Pause Mixed", "Pause Initial Mark",
                                              NULL};
    static const char *const cycles[] = {"Concurrent Mark Cycle", "Concurrent Cycle", NULL};
    static const char *const concurrent[] = {"Concurrent", NULL};

    if (starts_with_any(text, concurrent)) { /* these come between a pause's lines */
        if (starts_with_any(text, cycles))
            reader->marking = !strstr(text, "ms");
        return;
    }
    bool evacuates = starts_with_any(text, evacuations);
    bool closes = evacuates && strstr(text, "->") && strstr(text, "ms");
    if (id != reader->pause_id || (evacuates && !closes))
        log_pause_clear(&reader->pause);
    reader->pause_id = id;
    if (!closes) {
        log_pause_read(&reader->pause, text);
        return;
    }
    add_pause(reader, text);
    log_pause_clear(&reader->pause);
}

static void read_header_line(struct reader *reader, const char *line)
{
    static const char *const others[][2] = {
        {"Using Parallel", "Parallel"},     {"Using Serial", "Serial"},
        {"Using Shenandoah", "Shenandoah"}, {"Using The Z Garbage", "Z"},
        {"Using Epsilon", "Epsilon"},       {"Using Concurrent Mark Sweep", "CMS"},
    };
    const char *text = line;
    while (*text == '[' && strchr(text, ']'))
        text = strchr(text, ']') + 1;
    text += strspn(text, " \t");

    double bytes;
    if (strncmp(text, "Using G1", 8) == 0)
        end_run(reader);
    else if (strncasecmp(text, "Heap region size:", 17) == 0 &&
             parse_quantity(text + 17 + strspn(text + 17, " "), UNIT_BYTES, &bytes) && bytes <= GIB)
        reader->region_bytes = (uint64_t)bytes;
    for (size_t i = 0; text > line && i < COUNT_OF(others); i++)
        if (strncmp(text, others[i][0], strlen(others[i][0])) == 0)
            reader->other_collector = others[i][1];
}

/* As a copy from a web page or a ticket has them. */
static void replace_no_break_spaces(char *line)
{
    for (char *at = line; (at = strstr(at, "\xc2\xa0")); *at = ' ')
        memmove(at, at + 1, strlen(at));
}

static void read_line(struct reader *reader, char *line)
{
    replace_no_break_spaces(line);
    for (size_t length = strlen(line); length > 0 && strchr(" \t", line[length - 1]);)
        line[--length] = '\0';
    char *marker = strstr(line, "GC("), *end = NULL;
    unsigned long id = marker ? strtoul(marker + 3, &end, 10) : 0;
    if (marker && end > marker + 3 && end[0] == ')' && end[1] != '\0' && id <= UINT32_MAX)
        read_gc_line(reader, id, end + 2);
    else
        read_header_line(reader, line);
}

bool read_gc_log(struct input *input, const json_t *params, json_t *cases, struct evac_error *error)
{
    struct reader reader = {
        .path = input->path,
        .params = params,
        .cases = cases,
        .region_bytes = get_count(params, "region_size"),
    };
    log_pause_clear(&reader.pause);
    for (char *line; !reader.other_collector && (line = input_line(input));)
        read_line(&reader, line);
    end_run(&reader);

    if (reader.other_collector)
        return FAIL(error, "%s is a log of the %s collector; replay reads G1's", input->path,
                    reader.other_collector);
    return reader.runs > 0 ||
           FAIL(error,
                "%s has no G1 evacuation pause in the unified format of JDK 9 and later, as "
                "UTF-8 text; record one with " GC_LOG_FLAGS,
                input->path);
}
