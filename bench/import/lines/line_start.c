#include "import/lines/line_start.h"

#include "base/text.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* In a pattern, 9 is any digit, a point either decimal mark, and a plus either sign. */
static bool matches(const char *text, const char *pattern)
{
    for (; *pattern; text++, pattern++)
        if (*pattern == '9' ? !is_digit(*text)
                            : *text != *pattern && !(*pattern == '.' && *text == ',') &&
                                  !(*pattern == '+' && *text == '-'))
            return false;
    return true;
}

#define JVM_DATE "9999-99-99T99:99:99.999+9999"

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*text == *starts[i] && starts_with(text, starts[i]))
            return true;
    return false;
}

static bool is_level(const char *text)
{
    static const char *const levels[] = {"debug]", "info ",  "info]",    "trace]", "debug ",
                                         "trace ", "error]", "warning]", "error "};
    return starts_with_any(text, levels, COUNT_OF(levels));
}

/* A JVM writes three decimals, but a log that was edited may have fewer. */
static bool ends_uptime(const char *text)
{
    return matches(text, ".999s") || matches(text, ".99s") || matches(text, ".9s");
}

/* They come in a fixed order: times, host name, pid, tid, level, tags. */
bool read_decorations(const char *line, struct decorations *decorations)
{
    *decorations = (struct decorations){0};
    bool are_a_jvms = false;
    for (const char *end; *line == '[' && (end = strchr(line, ']')); line = end + 1) {
        const char *field = line + 1, *rest = field;
        while (is_digit(*rest))
            rest++;
        if (rest > field && (*rest == ']' || *rest == ' ')) {
            decorations->id_is_pid = decorations->id != 0;
            if (!decorations->id)
                decorations->id = strtoul(field, NULL, 10);
        } else if (rest > field
                       ? ends_uptime(rest) || matches(field, JVM_DATE) || matches(rest, "ms") ||
                             matches(rest, "ns")
                       : is_level(field) || (matches(field, "gc") && strchr(",] ", field[2]))) {
            are_a_jvms = true;
        } else if (end[1] == '[' && !decorations->host &&
                   !memchr(field, ':', (size_t)(end - field))) {
            decorations->host = field;
            decorations->host_length = strcspn(field, " ]");
        }
    }
    decorations->text = line + (*line == ' ');
    return are_a_jvms || decorations->id_is_pid;
}

/* Steps back over JDK 8's "date: uptime: #id: ", which two threads may both have written. */
static const char *stamps_before(const char *line, const char *at)
{
    const ptrdiff_t date_length = sizeof JVM_DATE ": " - 1, decimals_length = sizeof ".999: " - 1;
    while (at - line > 2 && matches(at - 2, ": ")) {
        if (at - line >= date_length && matches(at - date_length, JVM_DATE)) {
            at -= date_length;
            continue;
        }
        bool is_uptime = at - line > decimals_length && matches(at - decimals_length - 1, "9.999");
        const char *start = at - (is_uptime ? decimals_length : 2);
        while (start > line && is_digit(start[-1]))
            start--;
        if (!is_uptime && start > line && start[-1] == '#')
            start--;
        else if (!is_uptime || (start - line >= 6 && matches(start - 6, "99:99:")))
            break; /* the seconds of a prefix's clock are no uptime */
        at = start;
    }
    return at;
}

static bool starts_event(const char *at)
{
    static const char *const starts[] = {
        "[GC ",
        "[Full GC",
        "[G1Ergonomics",
        "[SoftReference",
        "[Parallel Time",
        "[Ext Root",
        "[Update RS",
        "[Scan RS",
        "[Object Copy",
        "[Termination",
        "[Code Root",
        "[Clear CT",
        "[Other:",
        "[Choose CSet",
        "[Ref ",
        "[Free CSet",
        "[Eden:",
        "[Times:",
        "<gc-",
        "</gc-",
        "<mem",
        "<exclusive-",
        "</exclusive-",
        "<cycle-",
        "<attribute name=",
        "<verbosegc",
        "<initialized",
        "<regions ",
        "CommandLine flags:",
        "OpenJDK 64-Bit Server VM (",
        "Java HotSpot(TM) 64-Bit Server VM (",
    };
    return starts_with_any(at, starts, COUNT_OF(starts)) || matches(at, "GC(9");
}

bool find_line_start(const char *line, struct line_start *start)
{
    bool is_found = false;
    for (const char *at = line; (at = strpbrk(at, "[<GCOJ")); at++) {
        struct decorations decorations;
        if (starts_event(at)) {
            *start = (struct line_start){*at == '[' ? stamps_before(line, at) : at, at};
            return true;
        }
        if (*at != '[' || (at > line && at[-1] == ']') || !read_decorations(at, &decorations))
            continue;
        /* A prefix may have a date or a level in brackets too, so look on for surer signs. */
        bool is_sure = matches(decorations.text, "GC(9");
        if (is_sure || strchr(at, ']') + 2 < decorations.text) {
            *start = (struct line_start){at, is_sure ? at : decorations.text};
            is_found = true;
        }
        if (is_sure)
            break;
    }
    return is_found;
}
