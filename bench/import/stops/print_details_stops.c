/*
 * The stops of G1 in JDK 7 and 8. Each is in square brackets, which end in its time. Other output
 * may come within them, in brackets of its own and on further lines.
 */
#include "import/logs/log_reader.h"

#include "platform/clock.h"

/* Every file of a rotated log repeats the header. One whose first stop is this early is taken to
 * have been written since the JVM's start. */
#define EARLY_NS (60.0 * NS_PER_SECOND)

static const struct {
    const char *name;
    enum stop_kind kind; /* an evacuation pause gets its own from its sample */
} pause_names[] = {
    {"[GC pause", STOP_YOUNG},
    {"[Full GC", STOP_FULL},
    {"[GC remark", STOP_REMARK},
    {"[GC cleanup", STOP_CLEANUP},
};

/* "2024-03-01T12:00:00.123+0100: 12.345: ", of which either part may be missing. */
static struct stamp stamp_before(const char *line, const char *event)
{
    struct stamp stamp = NO_STAMP;
    double uptime_ns = round(uptime_before(line, event) * NS_PER_SECOND);
    learn_fact(&stamp.uptime_ns, uptime_ns);
    const size_t day_length = strlen("2024-03-01");
    for (const char *at = event; at > line + day_length && isnan(stamp.date.ms);)
        if (*--at == 'T')
            stamp.date = read_date(at - day_length, NULL);
    return stamp;
}

/* Reads on in a stop that is no evacuation pause, and adds it if its bracket closes. */
static void read_brackets(struct log_reader *reader, const char *text)
{
    struct stop_reader *stops = &reader->stops;
    struct stop *stop = &stops->stop;
    for (const char *at = text; (at = strpbrk(at, "[]")); at++) {
        if (*at == '[') {
            stops->depth++;
        } else if (stops->depth > 1) {
            stops->depth--;
        } else if (!isnan(stop->duration_ns = round(seconds_before(text, at) * NS_PER_SECOND))) {
            stops->depth = 0;
            add_other_stop(reader, "print-details",
                           stop->kind == STOP_FULL ? stop->uptime_ns / NS_PER_SECOND : NAN);
            return;
        }
    }
}

static bool read_opening(struct log_reader *reader, const char *line)
{
    struct stop_reader *stops = &reader->stops;
    for (size_t i = 0; i < COUNT_OF(pause_names); i++) {
        const char *at = find_text(line, pause_names[i].name);
        if (!at)
            continue;
        const char *rest = at + strlen(pause_names[i].name);
        struct stop *stop = begin_stop(stops, stamp_before(line, at));
        if (stops->facts.begin_ns == 0 && stop->uptime_ns > EARLY_NS)
            stops->facts.begin_ns = NAN;
        stop->kind = pause_names[i].kind;
        stop->cause = read_cause(rest);
        read_heap_sizes(rest, stop);
        if (stop->kind != STOP_YOUNG) {
            stops->depth = 1;
            read_brackets(reader, rest);
        }
        return true;
    }
    return false;
}

static void read_flags(struct stop_reader *stops, const char *line)
{
    struct logged_jvm *facts = &stops->facts;
    learn_fact(&facts->heap_limit_bytes, number_after(line, "-XX:MaxHeapSize="));
    learn_fact(&facts->region_bytes, number_after(line, "-XX:G1HeapRegionSize="));
    learn_fact(&facts->workers, number_after(line, "-XX:ParallelGCThreads="));
    learn_fact(&facts->cpus, number_after(line, "-XX:ActiveProcessorCount="));
    learn_fact(&facts->pause_goal_ns, number_after(line, "-XX:MaxGCPauseMillis=") * NS_PER_MS);
    facts->begin_ns = 0;
    stops->is_of_our_collector |= strstr(line, "-XX:+UseG1GC") != NULL;
}

/* The lines after a stop's own, which may also share a line with it or with another's stamp. */
static void read_details(struct log_reader *reader, const char *text)
{
    struct stop_reader *stops = &reader->stops;
    struct stop *stop = current_stop(reader);
    const char *at;
    if ((at = find_text(text, "[Parallel Time:"))) {
        if (stops->is_added)
            stop = begin_stop(stops, NO_STAMP);
        learn_fact(&stop->workers, number_after(at, "GC Workers:"));
    } else if ((at = find_text(text, "[Eden:")) && (at = strstr(at, "Heap:"))) {
        if (!stops->is_added || stop->kind == STOP_FULL)
            read_heap_sizes(at, stop);
        stops->is_of_our_collector = true;
    } else if ((at = strstr(text, "target pause time:"))) {
        learn_fact(&stops->facts.pause_goal_ns, round(number_after(at, ":") * NS_PER_MS));
    }
    if ((at = find_text(text, "[Times:")) && isnan(stop->user_ns)) {
        learn_fact(&stop->user_ns, round(number_after(at, "user=") * NS_PER_SECOND));
        learn_fact(&stop->system_ns, round(number_after(at, "sys=") * NS_PER_SECOND));
    }
}

void read_print_details_stop(struct log_reader *reader, const char *line)
{
    struct stop_reader *stops = &reader->stops;
    const char *bracket = strchr(line, '['), *at;
    if (bracket && bracket > line && bracket[-1] == ' ' && find_text(bracket, "(ms):"))
        return; /* most lines are rows of phases */
    if (!bracket && stops->depth == 0 && (at = find_text(line, "Total time for which"))) {
        if (at > line + 1 && at[-2] == ':') /* most others tell of a safepoint */
            note_uptime(reader, stamp_before(line, at).uptime_ns);
        return;
    }
    if (!bracket || !read_opening(reader, line)) {
        if (!stops->is_added && isnan(stops->stop.heap_after_bytes) && !find_text(line, "Eden:"))
            read_heap_sizes(line, &stops->stop);
        /* The application's brackets need not balance. */
        if (stops->depth > 0 && (strstr(line, " secs]") || strstr(line, ": [G")))
            read_brackets(reader, line);
    }
    if (bracket)
        read_details(reader, bracket);
    if (((at = find_text(line, "[GC concurrent-")) ||
         (at = find_text(line, "Total time for which"))) &&
        at > line + 1 && at[-2] == ':')
        note_uptime(reader, stamp_before(line, at).uptime_ns);
    else if (starts_with(line, "CommandLine flags:"))
        read_flags(stops, line);
}
