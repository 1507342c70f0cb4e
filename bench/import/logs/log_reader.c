/* Hands one JVM's lines to the parser of each format, and makes a case of each of its runs. */
#include "import/logs/log_reader.h"

#include "base/path.h"
#include "model/common_parameters.h"

#include <expat.h>

DEFINE_PARAMETER(log, "the GC log that the pauses come from", .is_path = true);
DEFINE_PARAMETER(run, "which of the JVM runs in that log, from 1");
DEFINE_METRIC(gc_id, "the JVM's number for the pause");

/* Below this many steps of the log's clock, rounding alone moves a time by over 10%. That is more
 * than models tend to differ by. */
enum { COARSE_STEPS = 5 };

void end_run(struct log_reader *reader)
{
    struct bench_case *run = reader->run;
    if (!run)
        return;
    finish_stops(run);
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        if (reader->estimated[metric])
            APPEND(run->estimated, pause_metrics[metric].key);

    AUTO_FREE struct numbers times = {0};
    FOR_EACH (sample, run->samples) {
        double time = sample_copy_ns(sample);
        if (!isnan(time))
            APPEND(times, time);
    }
    run->coarse_times = quantile(&times, 0.5) < COARSE_STEPS * (double)reader->time_step_ns;

    reader->run = NULL;
    reader->marking = false;
    reader->time_step_ns = 0;
    memset(reader->estimated, 0, sizeof reader->estimated);
}

static void start_run(struct log_reader *reader, const char *format)
{
    struct params params = {0};
    set_param(&params, &log_parameter, text_value(escape_path(reader->name)));
    set_param(&params, &run_parameter, number_value(++reader->runs));
    FOR_EACH (param, reader->params)
        set_param(&params, param->parameter, param->value);
    if (reader->region_bytes > 0)
        set_param(&params, &region_size_parameter, number_value((double)reader->region_bytes));
    reader->run = case_create(reader->benchmark, &params);
    reader->run->log_format = format;
    reader->run->jvm_version = reader->jvm_version;
    reader->jvm_version = NULL;
    reader->run->logged = allocate_lasting(sizeof(struct logged_jvm));
    *reader->run->logged = unknown_jvm;
    reader->closed_position = NAN;
    APPEND(*reader->cases, reader->run);
}

void enter_run(struct log_reader *reader, const char *format, double position)
{
    if (reader->run &&
        (position < reader->closed_position || !same_text(reader->run->log_format, format)))
        end_run(reader); /* the JVM was restarted, and logged no header */
    if (!reader->run)
        start_run(reader, format);
    if (!isnan(position))
        reader->closed_position = position;
}

struct sample *add_pause(struct log_reader *reader, const char *format)
{
    struct log_pause *pause = &reader->pause;
    enter_run(reader, format, reader->position);
    reader->pauses++;

    pause->record.marking = reader->marking;
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        reader->estimated[metric] |= pause->estimated[metric];
    if (pause->time_step_ns > 0)
        reader->time_step_ns = pause->time_step_ns;
    struct samples *samples = &reader->run->samples;
    APPEND(*samples, {0});
    struct sample *sample = &samples->items[samples->count - 1];
    sample_add_logged_record(sample, &pause->record);
    add_evacuation_stop(reader);
    log_pause_clear(pause);
    return sample;
}

struct log_reader *log_reader_start(const char *name, const struct benchmark *benchmark,
                                    const struct params *params, struct cases *cases)
{
    struct log_reader *reader = allocate(1, sizeof *reader);
    *reader = (struct log_reader){.name = name,
                                  .benchmark = benchmark,
                                  .params = *params,
                                  .cases = cases,
                                  .position = NAN,
                                  .interrupted_id = NAN,
                                  .region_bytes = param_count(params, &region_size_parameter)};
    log_pause_clear(&reader->pause);
    stop_reader_start(&reader->stops);
    return reader;
}

static void take_line(struct log_reader *reader, const char *line)
{
    const char *whole = rejoin_split_line(reader, line);
    read_stop_line(reader, whole);
    if (!read_unified_line(reader, whole) && !read_balanced_line(reader, whole))
        read_print_details_line(reader, whole);
}

/* Where a line break was lost, a pause's time runs into the next message's decorations. */
void log_reader_take(struct log_reader *reader, const char *line)
{
    for (const char *cut; *line == '[' && (cut = strstr(line, "ms[")); line = cut + strlen("ms")) {
        size_t length = (size_t)(cut - line) + strlen("ms");
        AUTO_FREE char *first = memcpy(allocate(length + 1, 1), line, length);
        take_line(reader, first);
    }
    take_line(reader, line);
}

const char *log_reader_finish(struct log_reader *reader)
{
    end_run(reader);
    if (count_our_stops(&reader->stops) == 0 && !reader->other_collector)
        reader->other_collector = reader->suspected_collector;
    const char *other_collector = reader->other_collector;
    XML_ParserFree(reader->xml);
    free(reader);
    return other_collector;
}
