/* The stops of G1 under -Xlog, and what its header says of the JVM. */
#include "import/logs/log_reader.h"

#include "platform/clock.h"

static const struct {
    const char *name;
    enum stop_kind kind; /* an evacuation pause gets its own from its sample */
} pause_names[] = {
    {"Pause Young", STOP_YOUNG}, {"Pause Mixed", STOP_YOUNG},   {"Pause Initial Mark", STOP_YOUNG},
    {"Pause Full", STOP_FULL},   {"Pause Remark", STOP_REMARK}, {"Pause Cleanup", STOP_CLEANUP},
};

/* The stop with this id that has not ended yet. Its opening line may be missing. */
static struct stop *open_stop(struct stop_reader *stops, double id)
{
    if (stops->is_added || stops->id != id)
        begin_stop(stops, NO_STAMP);
    stops->id = id;
    return &stops->stop;
}

/* `rest` follows the pause's name. */
static void read_pause_line(struct log_reader *reader, struct stamp stamp, double id,
                            enum stop_kind kind, const char *rest)
{
    struct stop_reader *stops = &reader->stops;
    note_uptime(reader, stamp.uptime_ns);
    if (!strstr(rest, "->")) {
        /* It may also be the first part of a closing line that was split. */
        if (stops->is_added || stops->id != id || stamp.uptime_ns < stops->stop.uptime_ns)
            begin_stop(stops, stamp);
        stops->id = id;
        return;
    }
    struct stop *stop = open_stop(stops, id);
    const char *unit = "", *time = read_heap_sizes(rest, stop);
    stop->kind = kind;
    stop->cause = read_cause(rest);
    stop->duration_ns = time ? round(read_decimal(time, &unit) * NS_PER_MS) : NAN;
    if (!starts_with(unit, "ms"))
        return;
    if (isnan(stop->uptime_ns) && isnan(stop->date_ms)) {
        double uptime_ns = stamp.uptime_ns - stop->duration_ns;
        stop->uptime_ns = uptime_ns < 0 ? 0 : uptime_ns;
        stop->date_ms = stamp.date.ms - round(stop->duration_ns / NS_PER_MS);
        stops->facts.utc_offset_minutes = stamp.date.utc_offset_minutes;
    }
    stops->is_of_our_collector |= starts_with(or_empty(stop->cause), "G1 ");
    if (kind != STOP_YOUNG) /* a remark and a cleanup have the id that their cycle began with */
        add_other_stop(reader, "unified", kind == STOP_FULL ? id : NAN);
}

static void read_gc_line(struct log_reader *reader, const char *line, double id, const char *text)
{
    struct stop_reader *stops = &reader->stops;
    if (starts_with(text, "Pause ")) {
        for (size_t i = 0; i < COUNT_OF(pause_names); i++)
            if (starts_with(text, pause_names[i].name))
                read_pause_line(reader, read_decorators(line), id, pause_names[i].kind,
                                text + strlen(pause_names[i].name));
    } else if (starts_with(text, "Using ") &&
               (strstr(text, "for evacuation") || strstr(text, "for full"))) {
        learn_fact(&open_stop(stops, id)->workers, number_after(text, "Using "));
        learn_fact(&stops->facts.workers, number_after(text, " of "));
    } else if (starts_with(text, "Humongous regions:")) {
        struct stop *stop = open_stop(stops, id);
        learn_fact(&stop->humongous_regions_before, number_after(text, ":"));
        learn_fact(&stop->humongous_regions_after, number_after(text, "->"));
        stops->is_of_our_collector = true;
    } else if (starts_with(text, "User=") && id == stops->id) {
        struct stop *stop = current_stop(reader);
        learn_fact(&stop->user_ns, round(number_after(text, "User=") * NS_PER_SECOND));
        learn_fact(&stop->system_ns, round(number_after(text, "Sys=") * NS_PER_SECOND));
    } else if (starts_with(text, "Start choosing CSet")) {
        learn_fact(&stops->facts.pause_goal_ns,
                   round(number_after(text, "target pause time:") * NS_PER_MS));
    } else if (starts_with(text, "Concurrent")) {
        note_uptime(reader, read_decorators(line).uptime_ns);
    }
}

static void read_header_line(struct log_reader *reader, const char *line)
{
    struct logged_jvm *facts = &reader->stops.facts;
    const char *text = skip_decorators(line), *at;
    if (text > line)
        note_uptime(reader, read_decorators(line).uptime_ns);
    text += *text == ' ';
    if (starts_with(text, "Using G1"))
        reader->stops.is_of_our_collector = true;
    else if (starts_with(text, "CPUs:"))
        learn_fact(&facts->cpus, number_after(text, "total,"));
    else if (starts_with(text, "Parallel Workers:"))
        learn_fact(&facts->workers, number_after(text, ":"));
    else if (starts_with(text, "Heap Max Capacity:"))
        learn_fact(&facts->heap_limit_bytes, read_size(strchr(text, ':') + 1, NULL));
    else if (starts_with(text, "Heap address:") && (at = strstr(text, "size:")))
        learn_fact(&facts->heap_limit_bytes, read_size(at + strlen("size:"), NULL));
}

bool read_unified_stop(struct log_reader *reader, const char *line)
{
    const char *marker = find_gc_id(line), *end = NULL;
    double id = marker ? read_decimal(marker + strlen("GC("), &end) : NAN;
    if (!marker || end[1] == '\0') {
        if (*line != ' ')
            read_header_line(reader, line);
        return false;
    }
    if (end[2] != ' ') /* most lines are rows of phases */
        read_gc_line(reader, line, id, end + 2);
    return true;
}
