/* G1 under -Xlog. Whatever the decorators, a pause's lines all have its "GC(n)". */
#include "import/logs/log_reader.h"

#include "base/units.h"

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

static void read_gc_line(struct log_reader *reader, double id, const char *text)
{
    if (starts_with(text, "Concurrent")) { /* these come between a pause's lines */
        if (starts_with(text, "Concurrent Mark Cycle") || starts_with(text, "Concurrent Cycle"))
            reader->marking = !strstr(text, "ms");
        return;
    }
    bool evacuates =
        *text == 'P' && (starts_with(text, "Pause Young") || starts_with(text, "Pause Mixed") ||
                         starts_with(text, "Pause Initial Mark"));
    bool closes = evacuates && strstr(text, "->") && strstr(text, "ms");
    if (id != reader->position)
        switch_to(reader, id);
    if (evacuates && !closes)
        log_pause_clear(&reader->pause);
    if (closes) {
        reader->interrupted_id = NAN;
        log_pause_close(&reader->pause, text, reader->region_bytes);
        sample_set(add_pause(reader, "unified"), &gc_id_metric, id);
    } else if (starts_with(text, "PSYoungGen:") || starts_with(text, "DefNew:") ||
               starts_with(text, "ParNew:")) {
        /* A rotated file has no header to say so. */
        reader->other_collector = text[1] == 'S' ? "Parallel" : *text == 'D' ? "Serial" : "CMS";
    } else {
        log_pause_read(&reader->pause, text);
    }
}

static void read_header_line(struct log_reader *reader, const char *line)
{
    static const char *const others[][2] = {
        {"Using Parallel", "Parallel"},     {"Using Serial", "Serial"},
        {"Using Shenandoah", "Shenandoah"}, {"Using The Z Garbage", "Z"},
        {"Using Epsilon", "Epsilon"},       {"Using Concurrent Mark Sweep", "CMS"},
    };
    const char *text = line;
    while (*text == '[' && strchr(text, ']'))
        text = strchr(text, ']') + 1;
    bool is_decorated = text > line && *text;
    text += strspn(text, " \t");
    if (*text != 'U' && *text != 'H')
        return;
    double bytes;
    if (starts_with(text, "Using G1")) {
        end_run(reader);
        reader->position = reader->interrupted_id = NAN;
    }
    if (strncasecmp(text, "Heap region size:", 17) == 0 &&
        parse_quantity(text + 17 + strspn(text + 17, " "), UNIT_BYTES, &bytes) && bytes <= GIB)
        reader->region_bytes = (uint64_t)bytes;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (is_decorated ? starts_with(text, others[i][0]) : same_text(text, others[i][0]))
            reader->other_collector = others[i][1];
}

bool read_unified_line(struct log_reader *reader, const char *line)
{
    char *marker = strstr(line, "GC("), *end = NULL;
    unsigned long id = marker ? strtoul(marker + 3, &end, 10) : 0;
    if (!marker || end == marker + 3 || end[0] != ')' || end[1] == '\0' || id > UINT32_MAX) {
        read_header_line(reader, line);
        return false;
    }
    read_gc_line(reader, (double)id, end + 2);
    return true;
}
