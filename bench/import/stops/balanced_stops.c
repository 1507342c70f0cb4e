/* OpenJ9's stops, each from <exclusive-start> to <exclusive-end>. They have dates, but no uptime.
 */
#include "import/logs/log_reader.h"

#include "platform/clock.h"

static struct stamp stamp_of(const char *line)
{
    const char *label = " timestamp=\"", *at = strstr(line, label);
    return (struct stamp){NAN, at ? read_date(at + strlen(label), NULL) : NO_DATE};
}

static double time_ns(const char *line, const char *label)
{
    return round(number_after(line, label) * NS_PER_MS);
}

/* A global collection after a partial one in the same stop is kept apart from it, as G1 logs it. */
static void start_collection(struct log_reader *reader, const char *line)
{
    struct stop_reader *stops = &reader->stops;
    enum stop_kind kind = strstr(line, "\"global mark phase\"") ? STOP_MARK_INCREMENT
                          : strstr(line, "type=\"global")       ? STOP_FULL
                                                                : STOP_YOUNG;
    if (stops->is_added) {
        const struct stop earlier = *current_stop(reader);
        double earlier_ns = 0;
        struct stamp stamp = stamp_of(line);
        if (stops->collects && reader->run && earlier.sample != NO_SAMPLE) {
            earlier_ns =
                stops->earlier_ns +
                sample_value(&reader->run->samples.items[earlier.sample], PAUSE_METRIC(PAUSE_NS));
            stamp.date.ms = earlier.date_ms + round(earlier_ns / NS_PER_MS);
        }
        begin_stop(stops, stamp)->cause = earlier_ns > 0 ? earlier.cause : NULL;
        stops->earlier_ns = earlier_ns;
    }
    if (stops->stop.kind != STOP_FULL)
        stops->stop.kind = kind;
    stops->collects = true;
    stops->has_ended = false;
}

static void end_collection(struct log_reader *reader, const char *line)
{
    struct stop *stop = current_stop(reader);
    learn_fact(&stop->user_ns, time_ns(line, " usertimems=\""));
    learn_fact(&stop->system_ns, time_ns(line, " systemtimems=\""));
    learn_fact(&stop->workers, number_after(line, " activeThreads=\""));
    reader->stops.collects = reader->stops.has_ended = true;
}

static void read_memory(struct log_reader *reader, const char *line)
{
    struct stop *stop = current_stop(reader);
    double total = number_after(line, " total=\""), used = total - number_after(line, " free=\"");
    learn_fact(reader->stops.has_ended ? &stop->heap_after_bytes : &stop->heap_before_bytes, used);
    learn_fact(&stop->heap_capacity_bytes, total);
}

static void end_stop(struct log_reader *reader, const char *line)
{
    struct stop_reader *stops = &reader->stops;
    if (!stops->is_added && stops->collects) {
        stops->stop.duration_ns = fdim(time_ns(line, " durationms=\""), stops->earlier_ns);
        add_other_stop(reader, "balanced", NAN);
    }
    begin_stop(stops, NO_STAMP);
}

/* The values are decimal or hexadecimal. */
static void read_attribute(struct stop_reader *stops, const char *line)
{
    stops->is_of_our_collector |= strstr(line, "-Xgcpolicy:balanced") != NULL;
    const char *label = " value=\"", *at = strstr(line, label);
    double value = at ? (double)strtoull(at + strlen(label), NULL, 0) : 0;
    double *fact = strstr(line, "\"gcthreads\"")     ? &stops->facts.workers
                   : strstr(line, "\"maxHeapSize\"") ? &stops->facts.heap_limit_bytes
                   : strstr(line, "\"regionSize\"")  ? &stops->facts.region_bytes
                   : strstr(line, "\"numCPUs")       ? &stops->facts.cpus
                                                     : NULL;
    if (fact && value > 0)
        learn_fact(fact, value);
}

bool read_balanced_stop(struct log_reader *reader, const char *line)
{
    struct stop_reader *stops = &reader->stops;
    line += strspn(line, " \t");
    if (*line != '<')
        return false;
    if (starts_with(line, "<exclusive-start"))
        begin_stop(stops, stamp_of(line));
    else if (starts_with(line, "<sys-start") && strstr(line, "\"explicit\""))
        stops->stop.cause = CAUSE_SYSTEM_GC;
    else if (starts_with(line, "<af-start"))
        stops->stop.cause = "Allocation Failure";
    else if (starts_with(line, "<gc-start"))
        start_collection(reader, line);
    else if (starts_with(line, "<gc-end"))
        end_collection(reader, line);
    else if (starts_with(line, "<mem-info"))
        read_memory(reader, line);
    else if (starts_with(line, "<exclusive-end"))
        end_stop(reader, line);
    else if (starts_with(line, "<attribute"))
        read_attribute(stops, line);
    return true;
}
