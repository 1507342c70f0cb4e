/* G1 under -Xlog. Whatever the decorators, a pause's lines all have its "GC(n)". */
#include "import/logs/log_reader.h"

#include "base/units.h"
#include "import/logs/other_collectors.h"

#include <ctype.h>
#include <stdlib.h>

/* Switches to the pause with this id. A lower id means a restart, or a line of the marking thread
 * in the middle of a pause. So the pause is set aside, in case it continues. */
static void switch_to(struct log_reader *reader, double id)
{
    if (id < reader->position) {
        reader->interrupted = reader->pause;
        reader->interrupted_id = reader->position;
    }
    if (id == reader->interrupted_id)
        reader->pause = reader->interrupted;
    else
        log_pause_clear(&reader->pause);
    reader->position = id;
}

/* As in "124M->62M(512M) 9.250ms". */
static bool has_sizes_and_time(const char *text)
{
    const char *arrow = strstr(text, "->"), *end = arrow ? strchr(arrow, ')') : NULL;
    return end && !isnan(read_decimal(end + 1, &end)) && starts_with(end + strspn(end, " "), "ms");
}

static void read_gc_line(struct log_reader *reader, double id, const char *text)
{
    if (starts_with(text, "Concurrent")) { /* these come between a pause's lines */
        if (starts_with(text, "Concurrent Mark Cycle") || starts_with(text, "Concurrent Cycle"))
            reader->marking = !strstr(text, "ms");
        return;
    }
    reader->other_collector = collector_of_unified_event(text);
    if (reader->other_collector || islower((unsigned char)*text))
        return;
    bool evacuates =
        *text == 'P' && (starts_with(text, "Pause Young") || starts_with(text, "Pause Mixed") ||
                         starts_with(text, "Pause Initial Mark"));
    bool closes = evacuates && has_sizes_and_time(text);
    if (id != reader->position)
        switch_to(reader, id);
    if (evacuates && !closes)
        log_pause_clear(&reader->pause);
    if (closes) {
        reader->interrupted_id = NAN;
        log_pause_close(&reader->pause, text, reader->region_bytes);
        sample_set(add_pause(reader, "unified"), &gc_id_metric, id);
    } else {
        log_pause_read(&reader->pause, text);
    }
}

enum author { BY_APPLICATION, BY_EITHER, BY_JVM };

/* Who wrote the message at `text`, going by the decorators just before it. The last is the tags,
 * a level, a time or an id, unless it is the host's name. */
static enum author author_of(const struct log_reader *reader, const char *line, const char *text)
{
    while (text > line && isblank((unsigned char)text[-1]))
        text--;
    const char *last =
        text > line && text[-1] == ']' ? memrchr(line, '[', (size_t)(text - line)) : NULL;
    if (last && starts_with(last, "[gc") && strchr(" ,]", last[3]))
        return BY_JVM;
    bool is_other_format = reader->progress != PAUSE_UNSEEN ||
                           (reader->run && !same_text(reader->run->log_format, "unified"));
    if (is_other_format && !(last && isdigit((unsigned char)line[strcspn(line, "[") + 1])))
        return BY_APPLICATION;
    if (!last)
        return reader->decorators == UNDECORATED ? BY_EITHER : BY_APPLICATION;
    return reader->decorators == TAGGED && !isdigit((unsigned char)last[1]) &&
                   strchr(line, '[') == last
               ? BY_APPLICATION
               : BY_EITHER;
}

const char *skip_decorators(const char *text)
{
    for (const char *end; *text == '[' && (end = strchr(text, ']'));)
        text = end + 1;
    return text;
}

static void read_header_line(struct log_reader *reader, const char *line)
{
    const char *text = skip_decorators(line + strspn(line, " \t"));
    text += strspn(text, " \t");
    if (*text != 'U' && *text != 'H')
        return;
    enum author author = author_of(reader, line, text);
    if (author == BY_APPLICATION)
        return;
    double bytes;
    if (same_text(text, "Using G1")) {
        end_run(reader);
        reader->jvm_version = NULL;
        reader->position = reader->interrupted_id = NAN;
    }
    if (strncasecmp(text, "Heap region size:", 17) == 0 &&
        parse_quantity(text + 17 + strspn(text + 17, " "), UNIT_BYTES, &bytes) && bytes <= GIB)
        reader->region_bytes = (uint64_t)bytes;
    const char *collector = collector_of_header(text);
    if (collector)
        *(author == BY_JVM ? &reader->other_collector : &reader->suspected_collector) = collector;
}

const char *find_gc_id(const char *line)
{
    for (const char *at = line; (at = find_text(at, "GC(")); at++) {
        size_t digits = strspn(at + 3, "0123456789");
        if (digits > 0 && digits < 10 && at[3 + digits] == ')' &&
            (!at[4 + digits] || isblank((unsigned char)at[4 + digits])))
            return at;
    }
    return NULL;
}

/* Reads up to `next`, where a second message begins if a newline was lost between them. */
static void read_message(struct log_reader *reader, const char *line, const char *marker,
                         const char *next)
{
    char *text, first[MAX_SPLIT_LINE];
    double id = (double)strtoul(marker + 3, &text, 10);
    text += 1 + strspn(text + 1, " \t");
    enum author author = author_of(reader, line, marker);
    if (author != BY_APPLICATION || starts_with(text, "Pause "))
        reader->decorators = author == BY_JVM                         ? TAGGED
                             : marker - line > 1 && marker[-2] == ']' ? UNTAGGED
                                                                      : UNDECORATED;
    else if (id != reader->position) /* with this pause's id, it has only lost its decorators */
        return;
    if (next) {
        snprintf(first, sizeof first, "%.*s", (int)(next - text), text);
        text = first;
    }
    read_gc_line(reader, id, text);
}

bool read_unified_line(struct log_reader *reader, const char *line)
{
    const char *marker = find_gc_id(line);
    if (!marker) {
        read_jvm_version(reader, line);
        read_header_line(reader, line);
        return false;
    }
    for (const char *next; marker && !reader->other_collector; marker = next) {
        next = find_gc_id(marker + 1);
        read_message(reader, line, marker, next);
    }
    return true;
}
