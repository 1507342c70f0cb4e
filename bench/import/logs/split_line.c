#include "import/logs/split_line.h"

#include "import/logs/log_reader.h"

#include <ctype.h>
#include <regex.h>

#define NUMBER " *-?[0-9]+([.,][0-9]+)?"
#define SIZES NUMBER "[BKMG]->" NUMBER "[BKMG]\\(" NUMBER "[BKMG]\\)"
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
    GC_ID "(Young|Old) (PLAB|other) allocation:( *[a-z ]+:" NUMBER "B?,)+"
          " *(undo waste|failure wasted):" NUMBER "B,?",
    GC_ID "To-space exhausted",
    "(\\[" LABEL ": *)?" STATISTICS(TENTHS) "]",
    "\\[" LABEL ":" NUMBER " ms(, GC Workers:" NUMBER ")?]",
    "\\[GC pause" CAUSES "(--)?(" SIZES ")?," NUMBER " secs]",
    "</?[A-Za-z-]+( +[A-Za-z-]+=\"[^\"]*\")* */?>",
};

static bool is_whole(const char *entry)
{
    static regex_t patterns[COUNT_OF(whole_entries)];
    static bool is_compiled[COUNT_OF(whole_entries)];
    for (size_t i = 0; i < COUNT_OF(whole_entries); i++) {
        if (!is_compiled[i])
            is_compiled[i] = regcomp(&patterns[i], format_text("^%s$", whole_entries[i]),
                                     REG_EXTENDED | REG_NOSUB) == 0;
        if (is_compiled[i] && regexec(&patterns[i], entry, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}

/* Where the JVM's message begins, if the line has one that bears on a pause. */
static const char *find_entry(const char *line)
{
    const char *entry = find_gc_id(line);
    if (entry)
        return strstr(entry, ") Concurrent") == strchr(entry, ')') ? NULL : entry;
    entry = line + strspn(line, " \t");
    if (*entry == '<' || starts_with(entry, "Min:"))
        return entry;
    for (entry = strchr(entry, '['); entry; entry = strchr(entry + 1, '['))
        if (starts_with(entry, "[GC pause") || is_details_row(entry))
            return entry;
    return NULL;
}

/* A quick test that spares most lines the patterns. */
static bool looks_finished(const char *entry, size_t length)
{
    const char *end = entry + length;
    if (*entry != 'G')
        return end[-1] == (*entry == '<' ? '>' : ']') && !strstr(entry, "[GC concurrent");
    while (isdigit((unsigned char)end[-1]))
        end--;
    return (end - entry > 9 && starts_with(end - 9, "Workers: ")) ||
           (same_text(end - 2, "ms") && isdigit((unsigned char)end[-3]));
}

/* The same for a second part. A time with a label of its own is the application's. */
static bool may_be_tail(const char *line, size_t length)
{
    if (length == 0 || length >= MAX_SPLIT_LINE - 1)
        return false;
    char last = line[length - 1];
    if (last == 's')
        return !strchr(line + 1, ':') || strstr(line, "->");
    return isdigit((unsigned char)last) || strchr("]>)B,", last) || ends_with(line, "exhausted");
}

static bool joins_at(struct split_line *split, size_t cut, const char *space, const char *tail)
{
    memcpy(split->joined, split->head, cut);
    stpcpy(stpcpy(split->joined + cut, space), tail);
    return is_whole(split->joined + split->entry);
}

/* The head may have lost a space at its end, or gained another thread's text there. */
static bool join(struct split_line *split, const char *tail)
{
    const char *entry = split->head + split->entry;
    size_t length = strlen(split->head);
    bool is_announcement = starts_with(entry, "[GC pause");
    /* The JVM itself splits these there, and print_details.c follows it. */
    if ((is_announcement && strchr(",(", tail[strspn(tail, " ")])) || is_whole(entry))
        return false;
    bool parts_words =
        islower((unsigned char)split->head[length - 1]) && isupper((unsigned char)*tail);
    if (joins_at(split, length, parts_words ? " " : "", tail) || joins_at(split, length, " ", tail))
        return true;
    for (size_t cut = length - 1; !is_announcement && cut > split->entry; cut--)
        if (joins_at(split, cut, "", tail))
            return true;
    return false;
}

const char *rejoin_split_line(struct log_reader *reader, const char *line)
{
    enum { MOST_LINES_BETWEEN = 3 };
    struct split_line *split = &reader->split;
    const char *entry = find_entry(line);
    size_t length = strlen(line);
    bool is_waiting = *split->head && split->pauses == reader->pauses &&
                      split->lines_since++ <= MOST_LINES_BETWEEN;
    bool may_continue = !entry || (*entry == 'M' && split->head[split->entry] == 'G');
    if (is_waiting && may_continue && may_be_tail(line, length) && join(split, line)) {
        reader->pause = split->pause;
        reader->position = split->position;
        *split->head = '\0';
        return split->joined;
    }
    if (!entry)
        return line;
    *split->head = '\0';
    if (length < MAX_SPLIT_LINE && !looks_finished(entry, length - (size_t)(entry - line))) {
        memcpy(split->head, line, length + 1);
        split->entry = (size_t)(entry - line);
        split->lines_since = 0;
        split->pause = reader->pause;
        split->position = reader->position;
        split->pauses = reader->pauses;
    }
    return line;
}
