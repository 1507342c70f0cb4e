#include "import/logs/other_collectors.h"

#include "base/text.h"

#include <ctype.h>

struct sign {
    const char *text;
    const char *collector;
};

/* These three word a young collection alike, unless they log its details. */
static const char generational[] = "Serial, Parallel or CMS";

static const char *find_start(const char *text, const struct sign *signs)
{
    while (signs->text && (text[0] != signs->text[0] || text[1] != signs->text[1] ||
                           !starts_with(text, signs->text)))
        signs++;
    return signs->collector;
}

const char *collector_of_header(const char *message)
{
    static const struct sign headers[] = {
        {"Using Parallel", "Parallel"},         {"Using Serial", "Serial"},
        {"Using Concurrent Mark Sweep", "CMS"}, {"Using Shenandoah", "Shenandoah"},
        {"Using The Z Garbage Collector", "Z"}, {"Using Epsilon", "Epsilon"},
        {"Using Epsilon GC", "Epsilon"},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (same_text(message, headers[i].text))
            return headers[i].collector;
    return NULL;
}

const char *collector_of_unified_event(const char *text)
{
    static const struct sign events[] = {
        {"PSYoungGen:", "Parallel"},
        {"DefNew:", "Serial"},
        {"ParNew:", "CMS"},
        {"Garbage Collection (", "Z"},
        {"Major Collection (", "Z"},
        {"Minor Collection (", "Z"},
        {"Pause Mark Start", "Z"},
        {"Y: Pause ", "Z"},
        {"y: Pause ", "Z"},
        {"Pause Init Mark", "Shenandoah"},
        {"Pause Final ", "Shenandoah"},
        {"Pause Degenerated", "Shenandoah"},
        {0},
    };
    /* G1 gives the pause's kind first, or in JDK 9 and 10 has other causes. */
    static const struct sign young_pauses[] = {
        {"Pause Young (Allocation Failure)", generational},
        {"Pause Young (Metadata GC Threshold)", generational},
        {"Pause Young (System.gc())", generational},
        {0},
    };
    /* Only the closing line counts, as the details before it may name the collector. */
    if (*text == 'P' && starts_with(text, "Pause Young"))
        return strstr(text, "->") ? find_start(text, young_pauses) : NULL;
    if (*text == 'P' && starts_with(text, "Pause Initial Mark ") &&
        isdigit((unsigned char)text[strlen("Pause Initial Mark ")]))
        return "CMS"; /* G1's has a cause */
    return find_start(text, events);
}

const char *collector_of_bracket(const char *text)
{
    static const struct sign events[] = {
        {"[PSYoungGen", "Parallel"},
        {"[ParNew", "CMS"},
        {"[CMS-concurrent", "CMS"},
        {"[GC (CMS ", "CMS"},
        {"[DefNew", "Serial"},
        {"[Tenured", "Serial"},
        {"[Pause Init Mark", "Shenandoah"},
        {"[Pause Final ", "Shenandoah"},
        {0},
    };
    if (text[1] == 'G' &&
        (starts_with(text, "[GC (") || starts_with(text, "[GC--") ||
         (starts_with(text, "[GC ") && isdigit((unsigned char)text[4]))) &&
        !strchr(text + 1, '[') && strstr(text, "->") && !strstr(text, "CMS"))
        return generational;
    return find_start(text, events);
}
