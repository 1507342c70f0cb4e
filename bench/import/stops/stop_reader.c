#include "import/logs/log_reader.h"

#include "platform/clock.h"

#include <ctype.h>

/* Between two stops, only a marking cycle takes an id. A larger step means that lines are lost. */
enum { MOST_ID_STEP = 3 };

void stop_reader_start(struct stop_reader *stops)
{
    *stops = (struct stop_reader){.last_id = NAN, .facts = unknown_jvm};
    begin_stop(stops, NO_STAMP);
}

void read_stop_line(struct log_reader *reader, const char *line)
{
    if (!read_unified_stop(reader, line) && !read_balanced_stop(reader, line))
        read_print_details_stop(reader, line);
}

struct stop *begin_stop(struct stop_reader *stops, struct stamp stamp)
{
    stops->stop = unknown_stop;
    stops->stop.uptime_ns = stamp.uptime_ns;
    stops->stop.date_ms = stamp.date.ms;
    if (!isnan(stamp.date.ms))
        stops->facts.utc_offset_minutes = stamp.date.utc_offset_minutes;
    stops->is_added = stops->collects = stops->has_ended = false;
    stops->id = NAN;
    stops->depth = 0;
    stops->earlier_ns = 0;
    return &stops->stop;
}

struct stop *current_stop(struct log_reader *reader)
{
    if (!reader->stops.is_added || !reader->run)
        return &reader->stops.stop;
    const struct stops *added = &reader->run->logged->stops;
    return &added->items[added->count - 1];
}

void learn_fact(double *fact, double value)
{
    if (value < 0x1p56)
        *fact = value;
}

void note_uptime(struct log_reader *reader, double uptime_ns)
{
    reader->stops.facts.begin_ns = fmin(reader->stops.facts.begin_ns, uptime_ns);
    if (reader->run)
        reader->run->logged->end_ns = fmax(reader->run->logged->end_ns, uptime_ns);
}

static void add_stop(struct log_reader *reader)
{
    struct stop_reader *stops = &reader->stops;
    struct logged_jvm *jvm = reader->run->logged, *facts = &stops->facts;
    if (jvm->stops.count == 0) {
        jvm->begin_ns = facts->begin_ns;
        stops->last_id = NAN;
    }
    if (isnan(jvm->utc_offset_minutes))
        jvm->utc_offset_minutes = facts->utc_offset_minutes;
    learn_fact(&jvm->cpus, facts->cpus);
    learn_fact(&jvm->workers, facts->workers);
    learn_fact(&jvm->heap_limit_bytes, facts->heap_limit_bytes);
    learn_fact(&jvm->pause_goal_ns, facts->pause_goal_ns);
    learn_fact(&jvm->region_bytes, facts->region_bytes);
    if (reader->region_bytes > 0)
        jvm->region_bytes = (double)reader->region_bytes;
    *facts = unknown_jvm;

    if (stops->stop.kind != STOP_REMARK && stops->stop.kind != STOP_CLEANUP) {
        stops->stop.follows_gap = stops->id - stops->last_id > MOST_ID_STEP;
        stops->last_id = stops->id;
    }
    APPEND(jvm->stops, stops->stop);
    stops->is_added = true;
    stops->count++;
}

void add_evacuation_stop(struct log_reader *reader)
{
    if (reader->stops.is_added || reader->stops.stop.kind != STOP_YOUNG) /* its start is lost */
        begin_stop(&reader->stops, NO_STAMP);
    reader->stops.stop.sample = reader->run->samples.count - 1;
    reader->stops.is_of_our_collector = true;
    add_stop(reader);
}

void add_other_stop(struct log_reader *reader, const char *format, double position)
{
    if (!(reader->stops.stop.duration_ns < 0x1p56))
        return;
    enter_run(reader, format, position);
    add_stop(reader);
}

static void take_from_sample(struct stop *stop, const struct sample *sample)
{
    stop->kind = sample->kind == PAUSE_MIXED              ? STOP_MIXED
                 : sample->kind == PAUSE_CONCURRENT_START ? STOP_CONCURRENT_START
                                                          : STOP_YOUNG;
    stop->evacuation_failed = sample->evacuation_failed;
    stop->duration_ns = sample_value(sample, PAUSE_METRIC(PAUSE_NS));
}

void finish_stops(struct bench_case *run)
{
    struct logged_jvm *jvm = run->logged;
    bool by_uptime = has_uptimes(jvm);
    if (!by_uptime)
        jvm->begin_ns = jvm->end_ns = NAN;
    double most_workers = NAN;
    FOR_EACH (stop, jvm->stops) {
        if (stop->sample != NO_SAMPLE)
            take_from_sample(stop, &run->samples.items[stop->sample]);
        double start_ns = stop_start_ns(stop, by_uptime);
        jvm->begin_ns = fmin(jvm->begin_ns, start_ns);
        jvm->end_ns = fmax(jvm->end_ns, start_ns + fmax(stop->duration_ns, 0));
        most_workers = fmax(most_workers, stop->workers);
    }
    if (isnan(jvm->workers))
        jvm->workers = most_workers;
}

const char *read_cause(const char *text)
{
    enum { LONGEST_CAUSE = 60 };
    static const char *const others[] = {
        "Normal)", "Mixed)",   "Prepare Mixed)", "Concurrent Start)", "Concurrent End)",   "young)",
        "mixed)",  "partial)", "initial-mark)",  "to-space ",         "Evacuation Failure"};
    for (const char *end; *(text += strspn(text, " ")) == '(' && (end = strchr(++text, ')'));
         text = end + 1) {
        end += end[-1] == '(' && end[1] == ')'; /* System.gc() */
        bool is_cause = end > text && end - text <= LONGEST_CAUSE;
        for (size_t i = 0; i < COUNT_OF(others); i++)
            is_cause &= !starts_with(text, others[i]);
        if (is_cause)
            return as_utf8(format_text("%.*s", (int)(end - text), text));
    }
    return NULL;
}

double read_size(const char *text, const char **end)
{
    static const char units[] = "BKMGT";
    double number = read_decimal(text, &text);
    text += *text == ' ';
    const char *unit = *text ? strchr(units, *text) : NULL;
    if (end)
        *end = text + (unit != NULL);
    return unit && number < 0x1p56 ? round(ldexp(number, 10 * (int)(unit - units))) : NAN;
}

const char *read_heap_sizes(const char *text, struct stop *stop)
{
    const char *arrow = strstr(text, "->"), *start = arrow, *end;
    if (!arrow)
        return NULL;
    while (start > text && (isalnum((unsigned char)start[-1]) || strchr(".,()", start[-1])))
        start--;
    double before = read_size(start, NULL), after = read_size(arrow + 2, &end);
    double capacity = *end == '(' ? read_size(end + 1, &end) : NAN;
    if (isnan(after + capacity) || *end != ')')
        return NULL;
    stop->heap_before_bytes = before;
    stop->heap_after_bytes = after;
    stop->heap_capacity_bytes = capacity;
    return end + 1;
}
