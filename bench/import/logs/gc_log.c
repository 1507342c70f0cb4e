/* Gives each JVM that writes to a log a reader of its own, and gathers their cases at the end. */
#include "import/logs/gc_log.h"

#include "base/path.h"
#include "import/lines/line_start.h"
#include "import/logs/log_audit.h"
#include "import/logs/log_reader.h"
#include "model/common_parameters.h"

DEFINE_PARAMETER(writer, "what tells that JVM from the others in its log");

/* Beyond this many at one time, the one that has been silent longest is closed. */
enum { MOST_WRITERS = 512 };

struct writer {
    struct origin origin;
    bool is_in_records;
    char host[64];
    unsigned long id; /* a pid, or the tid that logs its pauses */
    bool has_gc_lines;

    size_t first_line; /* these two count through the whole log */
    size_t latest_line;
    struct log_reader *reader;
    struct log_audit audit;
    struct cases cases;
};

struct closed_writer {
    size_t first_line;
    const char *name;
    struct cases cases;
};

struct gc_log {
    const char *name;
    const struct benchmark *benchmark;
    struct params params;
    struct cases *cases;

    VECTOR_OF(struct writer *) writers;
    struct writer *latest;
    VECTOR_OF(struct closed_writer) closed; /* those that have cases */
    size_t pauses;                          /* of those */
    const char *other_collector;
    const char *other_writer; /* which used it, and logged pauses */
    struct log_doubts doubts;
};

struct gc_log *gc_log_start(const char *name, const struct benchmark *benchmark,
                            const struct params *params, struct cases *cases)
{
    struct gc_log *log = allocate(1, sizeof *log);
    *log = (struct gc_log){.name = name, .benchmark = benchmark, .params = *params, .cases = cases};
    return log;
}

static const char *name_of(const struct writer *writer)
{
    const char *name = NULL;
    if (*writer->origin.text)
        append_text(&name, " ", "%s", writer->origin.text);
    if (*writer->host)
        append_text(&name, " ", "%s", writer->host);
    if (writer->id)
        append_text(&name, " ", "%lu", writer->id);
    return name ? without_controls(name) : "unnamed";
}

static void close_writer(struct gc_log *log, struct writer *writer)
{
    audit_end(&writer->audit, writer->reader, &log->doubts);
    size_t pauses = count_our_stops(&writer->reader->stops);
    const char *other_collector = log_reader_finish(writer->reader);
    if (other_collector && !log->other_writer) {
        log->other_collector = other_collector;
        log->other_writer = writer->has_gc_lines || pauses > 0 ? name_of(writer) : NULL;
    }
    if (other_collector || pauses == 0) {
        free(writer->cases.items);
    } else {
        APPEND(log->closed, {writer->first_line, name_of(writer), writer->cases});
        log->pauses += pauses;
    }
    free(writer);
}

static bool is_less_use(const struct writer *a, const struct writer *b)
{
    return (a->cases.count > 0) != (b->cases.count > 0) ? a->cases.count == 0
                                                        : a->latest_line < b->latest_line;
}

static struct writer *add_writer(struct gc_log *log, const struct log_line *line,
                                 const struct decorations *decorations)
{
    if (log->writers.count == MOST_WRITERS) {
        struct writer **least = log->writers.items;
        FOR_EACH (other, log->writers)
            least = is_less_use(*other, *least) ? other : least;
        close_writer(log, *least);
        *least = log->writers.items[--log->writers.count];
    }
    struct writer *writer = allocate(1, sizeof *writer);
    writer->origin = line->origin;
    writer->is_in_records = line->is_from_record;
    snprintf(writer->host, sizeof writer->host, "%.*s", (int)decorations->host_length,
             or_empty(decorations->host));
    writer->id = decorations->id;
    writer->first_line = log->doubts.lines;
    writer->reader = log_reader_start(log->name, log->benchmark, &log->params, &writer->cases);
    APPEND(log->writers, writer);
    return writer;
}

/* An application's own JSON, between a JVM's plain lines, is another writer's. */
static bool has_origin(const struct writer *writer, const struct log_line *line)
{
    return writer->is_in_records == line->is_from_record &&
           same_text(writer->origin.text, line->origin.text);
}

static bool has_host(const struct writer *writer, const struct decorations *decorations)
{
    size_t length = min_size(decorations->host_length, sizeof writer->host - 1);
    return writer->host[length] == '\0' &&
           (length == 0 || memcmp(writer->host, decorations->host, length) == 0);
}

/*
 * A lone number that is new may be another JVM's pid, or the tid of another thread of the `latest`
 * JVM. One thread logs the header, a second the pauses, and others the concurrent phases.
 */
static bool is_thread_of(struct writer *latest, const struct decorations *decorations)
{
    const char *text = decorations->text;
    if (decorations->id_is_pid || !decorations->id || !latest->id)
        return false;
    if (!starts_with(text, "GC("))
        return !starts_with(text, "Using ") && !starts_with(text, "Heap region size");
    if (strstr(text, ") Concurrent"))
        return true;
    if (latest->has_gc_lines)
        return false;
    latest->id = decorations->id;
    return true;
}

/* Whether the line is plainly this writer's. One without `decorations` may be the rest of a split
 * line, but not of a writer that could be the application's logger. */
static bool has_written(const struct writer *writer, const struct log_line *line,
                        const struct decorations *decorations)
{
    return has_origin(writer, line) &&
           (decorations ? writer->id == decorations->id && has_host(writer, decorations)
                        : writer->has_gc_lines || (!writer->id && !*writer->host));
}

static struct writer *later_of(struct writer *a, struct writer *b)
{
    return a && a->latest_line > b->latest_line ? a : b;
}

/* NULL if it is a new one. */
static struct writer *find_writer(const struct gc_log *log, const struct log_line *line,
                                  const struct decorations *decorations)
{
    if (log->latest && has_written(log->latest, line, decorations))
        return log->latest;
    struct writer *found = NULL, *on_host = NULL;
    FOR_EACH_VALUE (writer, log->writers) {
        if (has_written(writer, line, decorations))
            found = later_of(found, writer);
        else if (decorations && has_origin(writer, line) && has_host(writer, decorations))
            on_host = later_of(on_host, writer);
    }
    return !found && on_host && is_thread_of(on_host, decorations) ? on_host : found;
}

static struct writer *writer_of(struct gc_log *log, const struct log_line *line)
{
    struct decorations decorations;
    bool is_decorated = read_decorations(line->text, &decorations);
    if (!is_decorated)
        decorations = (struct decorations){.text = line->text};
    struct writer *writer = find_writer(log, line, is_decorated ? &decorations : NULL);
    if (!writer)
        writer = add_writer(log, line, &decorations);
    writer->has_gc_lines = writer->has_gc_lines || starts_with(decorations.text, "GC(");
    writer->latest_line = log->doubts.lines;
    return log->latest = writer;
}

size_t gc_log_read(struct gc_log *log, struct input *input)
{
    size_t pauses = 0;
    log->doubts.path = keep_text(input->path);
    struct log_lines *lines = log_lines_open(input);
    for (const struct log_line *line; (line = log_lines_next(lines));) {
        struct writer *writer = writer_of(log, line);
        struct log_reader *reader = writer->reader;
        size_t before = reader->stops.count;
        if (!reader->other_collector)
            log_reader_take(reader, line->text);
        pauses += reader->stops.count - before;
        audit_line(&writer->audit, reader, line, &log->doubts);
    }
    log_lines_close(lines);
    return pauses;
}

bool gc_log_is_foreign(const struct gc_log *log)
{
    FOR_EACH_VALUE (writer, log->writers)
        if (writer->reader->other_collector)
            return true;
    return false;
}

static int by_first_line(const void *left, const void *right)
{
    const struct closed_writer *a = left, *b = right;
    return (a->first_line > b->first_line) - (a->first_line < b->first_line);
}

static void gather_cases(struct gc_log *log)
{
    if (log->closed.count > 1)
        qsort(log->closed.items, log->closed.count, sizeof *log->closed.items, by_first_line);
    unsigned runs = 0;
    FOR_EACH (writer, log->closed) {
        FOR_EACH_VALUE (run, writer->cases) {
            set_param(&run->params, &run_parameter, number_value(++runs));
            if (log->closed.count > 1)
                set_param(&run->params, &writer_parameter, text_value(writer->name));
            APPEND(*log->cases, run);
        }
        free(writer->cases.items);
    }
}

bool gc_log_finish(struct gc_log *log, struct result *result, struct evac_error *error)
{
    FOR_EACH_VALUE (writer, log->writers)
        close_writer(log, writer);
    gather_cases(log);
    bool is_ours = log->pauses > 0;
    if (result && is_ours && log->other_writer)
        warn(result, NULL, format_text("other-collector: %s", escape_path(log->name)),
             "%s: the lines of '%s' are of the %s collector, and are left out",
             escape_path(log->name), log->other_writer, log->other_collector);
    if (result && (is_ours || !log->other_collector))
        warn_of_doubts(&log->doubts, log->name, result);
    if (!is_ours && log->other_collector)
        error_format(error,
                     "%s is a log of the %s collector; replay reads G1's and OpenJ9 Balanced's",
                     log->name, log->other_collector);
    else if (!is_ours)
        error_format(error,
                     "%s " NO_PAUSE_MESSAGE " or OpenJ9 copy-forward, as UTF-8 text; record one "
                     "with " GC_LOG_FLAGS " (JDK 8: -XX:+PrintGCDetails -Xloggc:gc.log; OpenJ9: "
                     "-Xgcpolicy:balanced -Xverbosegclog:gc.xml)",
                     log->name);
    free(log->writers.items);
    free(log->closed.items);
    free(log);
    return is_ours;
}

const char *advice_for_log(const struct bench_case *one_case)
{
    const char *format = one_case->log_format;
    if (same_text(format, "balanced"))
        return "Log more pauses with -Xverbosegclog:gc.xml; only G1's logs can score 'used'";
    if (same_text(format, "print-details"))
        return "-XX:+PrintGCDetails gives JDK 7 and 8's phases, but no flag their copied bytes; "
               "from JDK 11, use " GC_LOG_FLAGS;
    if (!has_param(&one_case->params, &region_size_parameter))
        return "Log more pauses with " GC_LOG_FLAGS
               ", and give --region-size if the log has lost its start";
    return "Log more pauses with " GC_LOG_FLAGS;
}
