/* Where a JVM's own text begins in a line, judged by that line alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct line_start {
    const char *stamps; /* its decorations or time stamps, if it has any; else as `event` */
    const char *event;  /* nothing from here on can be a prefix */
};

/* False if the line has nothing that only a JVM writes. */
bool find_line_start(const char *line, struct line_start *start);

/* What the decorations of a unified line say of its writer. */
struct decorations {
    const char *host;
    size_t host_length;
    unsigned long id; /* the first of pid and tid; 0 if it has neither */
    bool id_is_pid;   /* it has both. One alone could be either */
    const char *text; /* what follows them */
};

/* False unless the line begins with decorations. */
bool read_decorations(const char *line, struct decorations *decorations);
