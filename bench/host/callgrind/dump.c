#include "host/callgrind/dump.h"

#include "base/process.h"

#include <errno.h>

/* Instructions, reads and writes; their misses in each level; branches, and those mispredicted. */
#define EVENTS "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim"
enum { IR, DR, DW, I1MR, D1MR, D1MW, ILMR, DLMR, DLMW, BC, BCM, BI, BIM, EVENT_COUNT };

/* Callgrind itself adds '2 to a recursive call, and a library adds @ and its version. */
const char *source_name(const char *symbol)
{
    return as_utf8(format_text("%.*s", (int)strcspn(symbol, ".'@"), symbol));
}

/* Code without a symbol is named by its address, which says nothing about another build. */
static const char *function_named(const char *symbol, const char *object)
{
    if (starts_with(symbol, "0x") || starts_with(symbol, "???"))
        return as_utf8(format_text("unnamed code in %s", basename(object)));
    return source_name(symbol);
}

/* A line is an address and its events. It leaves out those at the end that are 0. */
static void add_costs(char *line, struct code_count place, struct callgrind_totals *totals,
                      struct code_counts *code)
{
    uint64_t events[EVENT_COUNT];
    place.address = strtoull(line, &line, 16);
    for (size_t i = 0; i < EVENT_COUNT; i++)
        events[i] = strtoull(line, &line, 10);
    totals->instructions += place.executions = events[IR];
    totals->l1_misses += events[I1MR] + events[D1MR] + events[D1MW];
    totals->ll_misses += events[ILMR] + events[DLMR] + events[DLMW];
    totals->mispredictions += events[BCM] + events[BIM];
    APPEND(*code, place);
}

bool read_callgrind_dump(const char *path, struct callgrind_totals *totals,
                         struct code_counts *code, struct evac_error *error)
{
    AUTO_CLOSE FILE *file = open_file(path, "re");
    if (!file)
        return FAIL(error, "cannot read Callgrind's counts in %s: %s", path, strerror(errno));
    *totals = (struct callgrind_totals){0};
    struct code_count place = {.object = "", .function = ""};
    bool has_events = false, is_whole = false, follows_call = false;
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; read_line(file, &line, &capacity);) {
        line[strcspn(line, "\n")] = '\0';
        if (starts_with(line, "ob="))
            place.object = keep_text(line + strlen("ob="));
        else if (starts_with(line, "fn="))
            place.function = function_named(line + strlen("fn="), place.object);
        else if (starts_with(line, "0x") && !follows_call)
            add_costs(line, place, totals, code);
        /* The line after a call repeats the callee's costs. */
        follows_call = starts_with(line, "calls=");
        has_events |= starts_with(line, EVENTS);
        is_whole |= starts_with(line, "totals:");
    }
    if (!is_whole)
        return FAIL(error, "Callgrind's counts in %s are cut short; is that disk full?", path);
    return (has_events && totals->instructions > 0) ||
           FAIL(error, "this release of Callgrind writes its counts in an unknown form");
}
