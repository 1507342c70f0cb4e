#include "import/gc_log.h"

#include "import/log_reader.h"
#include "model/samples.h"
#include "stats/statistics.h"

#include <expat.h>
#include <stdlib.h>

/* Rounding alone then moves a time by over 10%, which is more than models tend to differ by. */
enum { COARSE_STEPS = 5 };

void end_run(struct log_reader *reader)
{
    json_t *run = reader->run, *sample;
    if (!run)
        return;
    json_t *estimated = array_member(run, "estimated");
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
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
    reader->time_step_ns = 0;
    memset(reader->estimated, 0, sizeof reader->estimated);
}

static void start_run(struct log_reader *reader, const char *format)
{
    json_t *params =
        json_pack("{so si}", "log", json_text(reader->name), "run", (int)++reader->runs);
    json_object_update(params, (json_t *)reader->params);
    if (reader->region_bytes > 0)
        set_count(params, "region_size", reader->region_bytes);
    reader->run =
        json_pack("{ss so ss sn s[] sb s[]}", "benchmark", "replay", "params", params, "log_format",
                  format, "verified", "estimated", "coarse_times", false, "samples");
    json_array_append_new(reader->cases, reader->run);
}

json_t *add_pause(struct log_reader *reader, const char *format)
{
    struct log_pause *pause = &reader->pause;
    if (reader->position < reader->closed_position ||
        !same_text(get_text(reader->run, "log_format"), format))
        end_run(reader); /* the JVM was restarted, and logged no header */
    if (!reader->run)
        start_run(reader, format);
    reader->closed_position = reader->position;
    reader->pauses++;

    pause->record.marking = reader->marking;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        reader->estimated[metric] |= pause->estimated[metric];
    if (pause->time_step_ns > 0)
        reader->time_step_ns = pause->time_step_ns;
    json_t *sample = json_pack("{si}", "fork", 0);
    logged_record_to_sample(&pause->record, sample);
    json_array_append_new(json_object_get(reader->run, "samples"), sample);
    log_pause_clear(pause);
    return sample;
}

/* As a copy from a web page or a ticket has them. */
static void replace_no_break_spaces(char *line)
{
    char *to = strstr(line, "\xc2\xa0");
    for (const char *from = to; to && (*to = *from); to++, from++) {
        if (starts_with(from, "\xc2\xa0")) {
            *to = ' ';
            from++;
        }
    }
}

struct log_reader *gc_log_start(const char *name, const json_t *params, json_t *cases)
{
    struct log_reader *reader = allocate(1, sizeof *reader);
    *reader = (struct log_reader){.name = name,
                                  .params = params,
                                  .cases = cases,
                                  .position = NAN,
                                  .interrupted_id = NAN,
                                  .region_bytes = get_count(params, "region_size")};
    log_pause_clear(&reader->pause);
    return reader;
}

size_t gc_log_read(struct log_reader *reader, struct input *input)
{
    size_t before = reader->pauses;
    for (char *line; !reader->other_collector && (line = input_line(input));) {
        replace_no_break_spaces(line);
        for (size_t length = strlen(line); length > 0 && strchr(" \t", line[length - 1]);)
            line[--length] = '\0';
        if (!read_unified_line(reader, line) && !read_balanced_line(reader, line))
            read_print_details_line(reader, line);
    }
    return reader->pauses - before;
}

bool gc_log_is_foreign(const struct log_reader *reader)
{
    return reader->other_collector != NULL;
}

bool gc_log_finish(struct log_reader *reader, struct evac_error *error)
{
    end_run(reader);
    bool is_ours = !reader->other_collector && reader->pauses > 0;
    if (reader->other_collector)
        error_format(error,
                     "%s is a log of the %s collector; replay reads G1's and OpenJ9 Balanced's",
                     reader->name, reader->other_collector);
    else if (!is_ours)
        error_format(
            error,
            "%s has no G1 evacuation pause or OpenJ9 copy-forward, as UTF-8 text; record one "
            "with " GC_LOG_FLAGS " (JDK 8: -XX:+PrintGCDetails -Xloggc:gc.log; OpenJ9: "
            "-Xgcpolicy:balanced -Xverbosegclog:gc.xml)",
            reader->name);
    XML_ParserFree(reader->xml);
    free(reader);
    return is_ours;
}

const char *advice_for_log(const json_t *one_case)
{
    const char *format = get_text(one_case, "log_format");
    if (same_text(format, "balanced"))
        return "Log more pauses with -Xverbosegclog:gc.xml; only G1's logs can score 'used'";
    if (same_text(format, "print-details"))
        return "-XX:+PrintGCDetails gives JDK 7 and 8's phases, but no flag their copied bytes; "
               "from JDK 11, use " GC_LOG_FLAGS;
    if (!json_object_get(json_object_get(one_case, "params"), "region_size"))
        return "Log more pauses with " GC_LOG_FLAGS
               ", and give --region-size if the log has lost its start";
    return "Log more pauses with " GC_LOG_FLAGS;
}
