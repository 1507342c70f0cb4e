#include "import/logs/log_audit.h"

#include "base/path.h"
#include "import/logs/log_reader.h"

#include <ctype.h>

static void note_line(struct line_tally *tally, size_t count, const struct log_line *line,
                      const struct log_doubts *doubts)
{
    tally->count = count;
    tally->path = doubts->path;
    tally->number = line->number;
    tally->order = doubts->lines;
    size_t length = strnlen(line->text, sizeof tally->text - 1);
    memcpy(tally->text, line->text, length);
    tally->text[length] = '\0';
}

static void move_tally(struct line_tally *to, struct line_tally *from)
{
    size_t count = to->count + from->count;
    if (from->count > 0 && (to->count == 0 || from->order < to->order))
        *to = *from;
    to->count = count;
    from->count = 0;
}

/* What a line looks like. It may hold several pauses, if the log has lost its line ends. */
struct looks {
    size_t pauses;
    bool is_whole; /* it has a pause's sizes, so it needs no further line */
    bool starts_pause;
};

static void look_for_announcements(const char *text, struct looks *looks)
{
    for (const char *at = text; (at = find_text(at, "GC pause")); at++) {
        if (at > text && at[-1] != '[' && !find_text(at, "(young)") && !find_text(at, "(mixed)"))
            continue;
        looks->pauses++;
        looks->starts_pause = true;
        looks->is_whole = find_text(at, "->") != NULL;
    }
}

static void look_for_unified_pauses(const char *text, struct looks *looks)
{
    for (const char *at = text; (at = find_text(at, "Pause")); at++) {
        const char *kind = at + strlen("Pause");
        kind += strspn(kind, " \t");
        if (!starts_with(kind, "Young") && !starts_with(kind, "Mixed") &&
            !starts_with(kind, "Initial Mark"))
            continue;
        const char *next = find_text(kind, "GC("), *sizes = find_text(kind, "M-");
        sizes = sizes ? sizes : find_text(kind, "->");
        sizes = sizes ? sizes : find_text(kind, "ms");
        bool closes = sizes && (!next || sizes < next);
        looks->pauses += closes;
        looks->is_whole |= closes;
        looks->starts_pause |= !closes;
    }
}

/* As in "24M->8M(64M) 1.500ms": the end of a unified pause, parted from its name. */
static bool is_stray_ending(const char *text)
{
    const char *sizes = find_text(text, "M->"), *time = sizes ? find_text(sizes, "M) ") : NULL;
    return time && isdigit((unsigned char)time[3]) && ends_with(time, "ms") &&
           !find_text(text, "Pause ") && !find_text(text, "GC(");
}

static struct looks looks_of(const char *text)
{
    struct looks looks = {0};
    look_for_announcements(text, &looks);
    look_for_unified_pauses(text, &looks);
    if (find_text(text, "-op "))
        for (const char *at = text; (at = strstr(at, "copy forward")); at++)
            looks.pauses++;
    if (looks.pauses == 0 && strchr(text, '>') && is_stray_ending(text))
        looks = (struct looks){.pauses = 1, .is_whole = true};
    return looks;
}

static void look_for_row(struct log_audit *audit, const struct log_line *line,
                         const struct log_doubts *doubts)
{
    if (audit->row.count > 0 && audit->row_metric == METRIC_OBJECT_COPY_NS)
        return;
    const char *row;
    if (find_text(line->text, "Object Copy (ms)"))
        audit->row_metric = METRIC_OBJECT_COPY_NS;
    else if (audit->row.count == 0 && (row = find_text(line->text, "Evacuate Collection Set:")) &&
             (row - line->text < 2 || !isalpha((unsigned char)row[-2])) /* not its Pre or Post */)
        audit->row_metric = METRIC_EVACUATE_NS;
    else
        return;
    note_line(&audit->row, 1, line, doubts);
}

/*
 * A restarted JVM counts from its beginning again. Two JVMs step back to where one of them left
 * off, or give one id twice. The first pause has a low id, but its uptime varies from run to run.
 */
static bool steps_back(struct log_audit *audit, double position, bool is_gc_id)
{
    enum { LATEST_FIRST_ID = 2, LATEST_FIRST_UPTIME = 120 };
    double first = audit->first_position;
    bool is_back = audit->has_position && (position < audit->last_position ||
                                           (is_gc_id && position == audit->last_position));
    if (!audit->has_position || position < first)
        audit->first_position = position;
    audit->has_position = true;
    audit->last_position = position;
    return is_back && position > first &&
           position > (is_gc_id ? LATEST_FIRST_ID : fmin(2 * first + 2, LATEST_FIRST_UPTIME));
}

static void audit_pause(struct log_audit *audit, const struct log_reader *reader,
                        const struct log_line *line, struct log_doubts *doubts)
{
    const struct bench_case *run = reader->run;
    if (!run || run->samples.count == 0)
        return;
    const struct sample *sample = &run->samples.items[run->samples.count - 1];
    if (audit->row.count > 0 && isnan(sample_value(sample, &pause_metrics[audit->row_metric])))
        move_tally(&doubts->unread_rows, &audit->row);
    audit->row.count = 0;
    if (!isnan(reader->closed_position) &&
        steps_back(audit, reader->closed_position, same_text(run->log_format, "unified"))) {
        struct line_tally step;
        note_line(&step, 1, line, doubts);
        move_tally(&doubts->steps_back, &step);
    }
}

/* Sets pauses that were read against lines that look like one. Returns the pauses left over. */
static size_t settle(size_t *lines, size_t pauses)
{
    size_t settled = min_size(*lines, pauses);
    *lines -= settled;
    return pauses - settled;
}

static void audit_breaks(struct log_audit *audit, const struct split_line *split,
                         const struct log_line *line, struct log_doubts *doubts)
{
    if (split->broken_off > audit->broken_rows)
        move_tally(&doubts->broken_rows, &audit->after_break);
    audit->broken_rows = split->broken_off;
    if (*split->head && split->lines_between == 1)
        note_line(&audit->after_break, 1, line, doubts);
}

void audit_line(struct log_audit *audit, const struct log_reader *reader,
                const struct log_line *line, struct log_doubts *doubts)
{
    doubts->lines++;
    struct looks looks = looks_of(line->text);
    size_t gained = reader->pauses - audit->pauses;
    audit->pauses = reader->pauses;
    if (!reader->run || starts_with(line->text, "CommandLine flags:") ||
        starts_with(line->text, "<initialized"))
        audit->has_position = false;
    if (gained > 0)
        audit_pause(audit, reader, line, doubts);
    if (looks.starts_pause)
        audit->row.count = 0;
    look_for_row(audit, line, doubts);
    audit_breaks(audit, &reader->split, line, doubts);

    bool is_next_pause = looks.pauses > 0;
    if (looks.is_whole)
        gained = settle(&looks.pauses, gained);
    settle(&looks.pauses, settle(&audit->awaited.count, gained));
    if (is_next_pause)
        move_tally(&doubts->unread_pauses, &audit->awaited);
    if (looks.pauses > 0) {
        note_line(&audit->awaited, looks.pauses, line, doubts);
        audit->awaited_is_timed = !looks.starts_pause || strstr(line->text, "secs");
    }
}

/* A log of a running JVM may end in a pause that has only begun. */
void audit_end(struct log_audit *audit, const struct log_reader *reader, struct log_doubts *doubts)
{
    settle(&audit->awaited.count, reader->pauses - audit->pauses);
    if (audit->awaited_is_timed || audit->awaited.count > 1)
        move_tally(&doubts->unread_pauses, &audit->awaited);
}

static const char *show_first(const struct line_tally *tally, const char *log_name)
{
    return format_text(
        "line %zu%s: %s", tally->number,
        same_text(tally->path, log_name) ? "" : format_text(" of %s", escape_path(tally->path)),
        trim_spaces(without_controls(tally->text)));
}

void warn_of_doubts(const struct log_doubts *doubts, const char *log_name, struct result *result)
{
    const char *log = escape_path(log_name);
    size_t count = doubts->unread_pauses.count;
    if (count > 0)
        warn(result, NULL, format_text("unread-pauses: %s", log),
             "%s: %zu %s like a pause but gave none, so the figures lack %s. %s %s", log, count,
             count == 1 ? "line looks" : "lines look", count == 1 ? "it" : "them",
             count == 1 ? "It is" : "The first is", show_first(&doubts->unread_pauses, log_name));
    count = doubts->unread_rows.count;
    if (count > 0)
        warn(result, NULL, format_text("unread-phases: %s", log),
             "%s: %zu %s phase rows that were not read. The first is %s", log, count,
             count == 1 ? "pause has" : "pauses have", show_first(&doubts->unread_rows, log_name));
    count = doubts->broken_rows.count;
    if (count > 0)
        warn(result, NULL, format_text("broken-rows: %s", log),
             "%s: %zu %s off, so some phases or bytes may be wrong. The first ends before %s", log,
             count, count == 1 ? "row of a pause breaks" : "rows of pauses break",
             show_first(&doubts->broken_rows, log_name));
    if (doubts->steps_back.count > 0)
        warn(result, NULL, format_text("interleaved: %s", log),
             "%s seems to mix JVMs that nothing tells apart, or to repeat or reorder its lines, so "
             "its runs and phases may be wrong. Give each JVM a file, or add the hostname and pid "
             "decorators. The order first breaks at %s",
             log, show_first(&doubts->steps_back, log_name));
}
