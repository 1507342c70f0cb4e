/*
 * OpenJ9's -verbose:gc. It writes an element to a line, and is parsed line by line: a real log may
 * lack its root, end anywhere, or have the application's output in it.
 */
#include "import/logs/log_reader.h"

#include "platform/clock.h"

#include <expat.h>

static const char *attribute(const char **attributes, const char *name)
{
    while (*attributes && !same_text(*attributes, name))
        attributes += 2;
    return *attributes ? attributes[1] : "";
}

static double number(const char **attributes, const char *name)
{
    return read_decimal(attribute(attributes, name), NULL);
}

/* The attributes of a copy-forward's children that add to a metric. */
static const struct {
    const char *element;
    const char *attribute;
    enum metric_id metric;
} amounts[] = {
    {"memory-copied", "bytes", METRIC_COPIED_BYTES},
    {"memory-copied", "objects", METRIC_COPIED_OBJECTS},
    {"memory-copied", "bytesdiscarded", METRIC_LAB_WASTE_BYTES},
    {"memory-copied", "bytes", METRIC_USED_BYTES},
    {"memory-copied", "bytesdiscarded", METRIC_USED_BYTES},
    {"memory-cardclean", "objects", METRIC_CARD_OBJECTS},
    {"memory-cardclean", "bytes", METRIC_CARD_OBJECT_BYTES},
    {"memory-traced", "objects", METRIC_FAILED_OBJECTS},
    {"memory-traced", "bytes", METRIC_FAILED_BYTES},
    {"regions", "eden", METRIC_EDEN_REGIONS},
    {"regions", "eden", METRIC_COLLECTION_SET_REGIONS},
    {"regions", "other", METRIC_COLLECTION_SET_REGIONS},
    {"heap-resize", "amount", METRIC_HEAP_EXPANDED_BYTES},
};

static void start_operation(struct log_reader *reader, const char **attributes)
{
    const char *type = attribute(attributes, "type");
    if (same_text(type, "scavenge"))
        reader->other_collector = "OpenJ9 gencon";
    if (same_text(type, "heartbeat"))
        reader->other_collector = "OpenJ9 metronome";
    if (!same_text(type, "copy forward"))
        return;
    log_pause_clear(&reader->pause);
    log_pause_add(&reader->pause, METRIC_EVACUATE_NS, number(attributes, "timems") * NS_PER_MS);
    reader->position = number(attributes, "id");
    reader->progress = PAUSE_IN_ROWS;
}

/* The log times only the whole operation, so copying stands for roots, cards and stalls as well. */
static void close_operation(struct log_reader *reader)
{
    struct log_pause *pause = &reader->pause;
    uint64_t *values = pause->record.values;
    values[METRIC_PAUSE_NS] = values[METRIC_OBJECT_COPY_NS] = values[METRIC_EVACUATE_NS];
    if (record_has(&pause->record, METRIC_EVACUATE_NS))
        values[METRIC_OBJECT_COPY_NS] -= min_size(
            record_or_zero(&pause->record, METRIC_MERGE_HEAP_ROOTS_NS), values[METRIC_EVACUATE_NS]);
    pause->estimated[METRIC_OBJECT_COPY_NS] = pause->estimated[METRIC_USED_BYTES] = true;
    add_pause(reader, "balanced");
    reader->position = NAN;
    reader->progress = PAUSE_CLOSED;
}

/* The elements after the operation give the times of the whole pause. */
static void amend_sample(struct log_reader *reader, enum metric_id metric, double ms)
{
    const struct samples *samples = reader->run ? &reader->run->samples : NULL;
    if (samples && ms * NS_PER_MS < 0x1p56)
        sample_set(&samples->items[samples->count - 1], &pause_metrics[metric],
                   round(ms * NS_PER_MS));
}

static void read_ending(struct log_reader *reader, const char *name, const char **attributes)
{
    bool ends_stop = same_text(name, "exclusive-end");
    if (!ends_stop &&
        !(same_text(name, "gc-end") && same_text(attribute(attributes, "type"), "partial gc")))
        return;
    /* A stop that held other collections too is not this one's, which keeps its own time. */
    if (!ends_stop || reader->collections_in_stop <= 1)
        amend_sample(reader, METRIC_PAUSE_NS, number(attributes, "durationms"));
    amend_sample(reader, METRIC_TERMINATION_NS,
                 number(attributes, "stalltimems") / number(attributes, "activeThreads"));
    reader->estimated[METRIC_TERMINATION_NS] = true;
    if (ends_stop)
        reader->progress = PAUSE_UNSEEN;
}

static void read_element(void *context, const char *name, const char **attributes)
{
    struct log_reader *reader = context;
    const char *type = attribute(attributes, "type"), *value = attribute(attributes, "value");
    if (same_text(name, "gc-op"))
        start_operation(reader, attributes);
    else if (same_text(name, "gc-start") && same_text(type, "global")) /* not Balanced's word */
        reader->suspected_collector = "OpenJ9 gencon, optthruput or optavgpause";
    else if (same_text(name, "exclusive-start") || same_text(name, "gc-start"))
        reader->progress = PAUSE_UNSEEN;
    else if (same_text(name, "memory-copied") &&
             (same_text(type, "eden") || same_text(type, "other")))
        reader->progress = PAUSE_IN_ROWS; /* even if its start was cut off */
    else if (starts_with(value, "-Xgcpolicy:") && !same_text(value, "-Xgcpolicy:balanced"))
        reader->other_collector = strstr(value, "gencon")      ? "OpenJ9 gencon"
                                  : strstr(value, "metronome") ? "OpenJ9 metronome"
                                                               : "OpenJ9 mark-and-sweep";
    if (reader->progress == PAUSE_CLOSED)
        read_ending(reader, name, attributes);
    if (same_text(name, "gc-end"))
        reader->collections_in_stop++;
    else if (starts_with(name, "exclusive-"))
        reader->collections_in_stop = 0;
    if (reader->progress != PAUSE_IN_ROWS)
        return;

    for (size_t i = 0; i < COUNT_OF(amounts); i++)
        if (same_text(name, amounts[i].element))
            log_pause_add(&reader->pause, amounts[i].metric,
                          number(attributes, amounts[i].attribute));
    if (same_text(name, "remembered-set-cleared"))
        log_pause_add(&reader->pause, METRIC_MERGE_HEAP_ROOTS_NS,
                      number(attributes, "durationms") * NS_PER_MS);
    /* memory-traced is no sign of it: a hybrid pause marks some regions by plan. */
    reader->pause.record.evacuation_failed |=
        strstr(attribute(attributes, "details"), "aborted") != NULL;
}

bool read_balanced_line(struct log_reader *reader, const char *line)
{
    static const char *const starts[] = {
        "<gc-",         "<memory-", "<regions",    "<remembered-set-c",
        "<heap-resize", "<warning", "<exclusive-", "<attribute name=\"gcPolicy"};
    /* The application may have left its own line unfinished before the element. */
    bool is_alone = line[strspn(line, " \t")] == '<';
    if (!(line = is_alone ? strchr(line, '<') : strrchr(line, '<')))
        return false;
    if (starts_with(line, "</gc-op>") && reader->progress == PAUSE_IN_ROWS)
        close_operation(reader);
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (!starts_with(line, starts[i]) ||
            (!reader->xml && !(reader->xml = XML_ParserCreate(NULL))))
            continue;
        XML_ParserReset(reader->xml, NULL);
        XML_SetHashSalt(reader->xml, 1); /* or each line would ask the kernel for one */
        XML_SetUserData(reader->xml, reader);
        XML_SetStartElementHandler(reader->xml, read_element);
        XML_Parse(reader->xml, line, (int)strlen(line), XML_FALSE);
    }
    return is_alone;
}
