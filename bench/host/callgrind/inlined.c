#include "host/callgrind/inlined.h"

#include "base/process.h"

#include <inttypes.h>

void name_inlined_functions(const char *program, struct code_counts *code)
{
    AUTO_FREE const char *object = realpath(program, NULL);
    AUTO_CLOSE FILE *addresses = open_scratch_file();
    AUTO_CLOSE FILE *names = open_scratch_file();
    AUTO_CLOSE FILE *messages = open_scratch_file();
    FOR_EACH (count, *code)
        if (same_text(count->object, object))
            fprintf(addresses, "%#" PRIx64 "\n", count->address);
    struct child addr2line = {
        .program = "addr2line",
        .arguments = (const char *[]){"addr2line", "-f", "-s", "-e", program, NULL},
        .input = addresses,
        .output = names,
        .errors = messages,
    };
    if (run_child(&addr2line, &(struct evac_error){0}) != CHILD_SUCCEEDED)
        return;

    /* Each address gets two lines: its innermost function, then its file and line. */
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    FOR_EACH (count, *code) {
        if (!same_text(count->object, object) || !read_line(names, &line, &capacity))
            continue;
        line[strcspn(line, "\n")] = '\0';
        const char *name = source_name(line);
        bool has_source =
            read_line(names, &line, &capacity) && !strstr(line, ":?") && !starts_with(line, "??");
        if (has_source && !same_text(name, count->function))
            count->inlined = name;
    }
}
