#include "import/logs/split_line.h"

#include "import/logs/log_reader.h"

#include <ctype.h>
#include <regex.h>

#define NUMBER " *-?[0-9]+([.,][0-9]+)?"
#define SIZES NUMBER "[BKMG]->" NUMBER "[BKMG]\\(" NUMBER "[BKMG]\\)"
#define BYTES NUMBER "B, *"
#define CAUSES "( ?\\(([^()]|\\(\\))*\\))*"
#define LABEL "[A-Z][A-Za-z0-9/-]*( [A-Za-z0-9/-]+)*( ?\\(ms\\))?"
#define TENTHS " *-?[0-9]+([.,][0-9])?" /* so that another thread's stamp adds no digits */
#define STATISTICS(N) "Min:" N ", *Avg:" N ", *Max:" N ", *Diff:" N "(, *Sum:" N ")?"
#define GC_ID "GC\\([0-9]+\\) +"

/* Two parts are joined only if they make one of these. */
static const char *const whole_entries[] = {
    GC_ID "Pause (Young|Mixed|Initial Mark|Full|Remark|Cleanup)" CAUSES SIZES NUMBER " ?ms",
    GC_ID LABEL ":? *" STATISTICS(NUMBER) ", *Workers:" NUMBER,
    GC_ID LABEL ":" NUMBER " ?ms",
    GC_ID "[A-Za-z]+ regions:" NUMBER "->" NUMBER "(\\(" NUMBER "\\))?",
    GC_ID "(Young|Old) PLAB allocation: *allocated:" BYTES "wasted:" BYTES "unused:" BYTES
          "used:" BYTES "undo waste:" NUMBER "B,?",
    GC_ID "(Young|Old) other allocation: *region end waste:" BYTES "([a-z ]+:" NUMBER "B?, *)*"
          "direct allocated:" BYTES "[a-z0-9B:, ]*failure wasted:" NUMBER "B",
    GC_ID LABEL ":? *skipped",
    GC_ID "To-space exhausted",
    "(\\[" LABEL ": *)?" STATISTICS(TENTHS) "]",
    "\\[" LABEL ":" TENTHS " ms(, GC Workers:" NUMBER ")?]",
    "</?[a-z-]+( +[A-Za-z-]+=\"[^\"]*\")* */?>",
};

static bool is_whole(const char *text)
{
    char entry[sizeof((struct split_line *)NULL)->joined];
    memcpy(entry, text, strlen(text) + 1);
    for (char *tab = entry; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    static regex_t pattern;
    static bool is_compiled;
    if (!is_compiled) {
        const char *choices = NULL;
        for (size_t i = 0; i < COUNT_OF(whole_entries); i++)
            append_text(&choices, "|", "%s", whole_entries[i]);
        is_compiled =
            regcomp(&pattern, format_text("^(%s)$", choices), REG_EXTENDED | REG_NOSUB) == 0;
    }
    return is_compiled && regexec(&pattern, entry, 0, NULL, 0) == 0;
}

static const char *label_of(const char *entry)
{
    const char *label = *entry == 'G' ? strchr(entry, ')') + 1 : entry + 1;
    return label + strspn(label, " \t");
}

/* Nearly all of OpenJ9's names have a hyphen, which tells them from an application's HTML. */
static bool is_openj9_element(const char *tag)
{
    return tag[1 + strspn(tag + 1, "/abcdefghijklmnopqrstuvwxyz")] == '-' ||
           starts_with(tag, "<regions") || starts_with(tag, "<warning");
}

/* Where the JVM's message begins, if the line has one that bears on a pause. */
static const char *find_entry(const char *line)
{
    const char *entry = find_gc_id(line);
    if (entry) {
        const char *label = label_of(entry);
        return islower((unsigned char)*label) || starts_with(label, "Concurrent") ? NULL : entry;
    }
    entry = line + strspn(line, " \t");
    if (starts_with(entry, "Min:"))
        return entry;
    const char *element = strrchr(entry, '<');
    if (element && is_openj9_element(element))
        return element;
    for (entry = strchr(entry, '['); entry; entry = strchr(entry + 1, '['))
        if (is_details_row(entry) || starts_with(entry, "[GC pause"))
            return entry;
    return NULL;
}

/* A quick test that spares most lines the patterns. */
static bool looks_finished(const char *entry, size_t length)
{
    const char *end = entry + length;
    if (*entry != 'G')
        return end[-1] == (*entry == '<' ? '>' : ']') && !strchr(entry + 1, '[');
    while (isdigit((unsigned char)end[-1]))
        end--;
    return (end - entry > 9 && starts_with(end - 9, "Workers: ")) ||
           (same_text(end - 2, "ms") && isdigit((unsigned char)end[-3]));
}

/* The same for a last part. */
static bool may_be_tail(const char *line, size_t length)
{
    char last = line[length - 1];
    if (*line == '[') /* a line of the JVM's own, such as a safepoint's */
        return false;
    if (last == 's')
        return length == 1 || line[length - 2] == 'm';
    return isdigit((unsigned char)last) || strchr("]>)B,", last) || ends_with(line, "ed");
}

/* A time with a label of its own is the application's, unless the label ends that of a phase. */
static bool completes(const struct split_line *split, const char *tail)
{
    const char *entry = split->joined + split->entry;
    if (*entry == 'G' && ends_with(tail, "ms") && strchr(tail + strspn(tail, " \t:"), ':') &&
        !strstr(tail, "->") && !is_phase_row(label_of(entry)))
        return false;
    return is_whole(entry);
}

/* Whether a space is likelier than none at a break. */
static bool parts_words(char before, const char *after)
{
    if (isblank((unsigned char)*after))
        return true;
    if (before == ',')
        return !isdigit((unsigned char)*after);
    return isalpha((unsigned char)before) && isupper((unsigned char)after[0]) &&
           islower((unsigned char)after[1]);
}

/* Puts the parts from `next` on after `end`. Each break may have lost or gained blanks. */
static bool joins_from(struct split_line *split, char *end, size_t next, const char *tail)
{
    size_t parts = split->lines_between - next + 1;
    /* A bit for each break at which the less likely spacing is tried. */
    for (unsigned unlikely = 0; unlikely < 1U << parts; unlikely++) {
        char *at = end;
        for (size_t i = 0; i < parts; i++) {
            const char *part = i + 1 < parts ? split->between[next + i] : tail;
            bool is_spaced = parts_words(at[-1], part) != (unlikely >> i & 1);
            at = stpcpy(stpcpy(at, is_spaced ? " " : ""), part + strspn(part, " \t"));
        }
        if (completes(split, tail))
            return true;
    }
    return false;
}

static bool join_entry(struct split_line *split, const char *tail)
{
    const char *entry = split->head + split->entry;
    if (is_whole(entry))
        return false;
    char *end = stpcpy(split->joined, split->head);
    if ((split->lines_between > 0 && joins_from(split, end, 0, tail)) ||
        joins_from(split, end, split->lines_between, tail))
        return true;
    /* Another thread's text may have landed at the end of the head. */
    size_t label = (size_t)(label_of(entry) - split->head);
    while (--end > split->joined + label)
        if (joins_from(split, end, split->lines_between, tail))
            return true;
    return false;
}

/* The JVM itself splits an announcement before a comma or a bracket, and print_details.c follows
 * that. This is for a break within a word or the time. */
static bool join_announcement(struct split_line *split, const char *tail)
{
    bool is_rest = split->lines_between == 0 && !strchr(",(", tail[strspn(tail, " ")]) &&
                   tail[strcspn(tail, "[]")] == ']';
    if (is_rest)
        stpcpy(stpcpy(split->joined, split->head), tail);
    return is_rest && ends_with(split->joined, "secs]");
}

static bool is_announcement(const struct log_reader *reader, const char *line, const char *entry)
{
    if (entry)
        return entry[1] == 'G' && starts_with(entry, "[GC pause");
    return reader->progress == PAUSE_ANNOUNCED &&
           (strchr(",(", line[strspn(line, " ")]) || strstr(line, " secs]"));
}

/* Whether the head began something that we read, and its rest has not been found. */
static bool is_broken_off(const struct split_line *split, const char *next_entry)
{
    const char *entry = split->head + split->entry;
    if (!*split->head || split->lines_between == 0 || split->is_announcement)
        return false;
    if (*entry == '<')
        return starts_with(entry, "<memory-") || starts_with(entry, "<gc-");
    if (*entry == '[' && next_entry && *next_entry == 'M') /* the workers' values came first */
        return false;
    const char *label = label_of(entry);
    bool is_ours = is_phase_row(label) || find_text(entry, "Min:") || strstr(entry, " allocation:");
    return is_ours && !strstr(entry, "skipped") && !is_whole(entry);
}

const char *rejoin_split_line(struct log_reader *reader, const char *line)
{
    struct split_line *split = &reader->split;
    size_t length = strlen(line);
    if (length == 0)
        return line;
    const char *entry = find_entry(line);
    bool fits = length < MAX_SPLIT_LINE - 1;
    bool may_continue = fits && *split->head && split->pauses == reader->pauses &&
                        (!entry || (*entry == 'M' && split->head[split->entry] == 'G'));
    if (may_continue && may_be_tail(line, length) &&
        (split->is_announcement ? join_announcement(split, line) : join_entry(split, line))) {
        reader->pause = split->pause;
        reader->position = split->position;
        *split->head = '\0';
        return split->joined;
    }
    bool announces = is_announcement(reader, line, entry);
    if (may_continue && !announces && split->lines_between < MOST_LINES_BETWEEN) {
        memcpy(split->between[split->lines_between++], line, length + 1);
        return line;
    }
    split->broken_off += is_broken_off(split, entry);
    split->lines_between = 0;
    *split->head = '\0';
    if (announces)
        entry = line;
    if (entry && fits &&
        !(announces ? line[length - 1] == ']'
                    : looks_finished(entry, length - (size_t)(entry - line)))) {
        memcpy(split->head, line, length + 1);
        split->entry = (size_t)(entry - line);
        split->is_announcement = announces;
        split->pause = reader->pause;
        split->position = reader->position;
        split->pauses = reader->pauses;
    }
    return line;
}
