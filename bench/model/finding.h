/* A finding: a sentence or two of what a result shows, worked out from its samples. */
#pragma once

#include "base/text.h"

struct finding {
    const char *text; /* plain text, on one line */
};

/* The most important first. */
struct findings {
    VECTOR_MEMBERS(struct finding);
};

#define ADD_FINDING(findings, ...) APPEND(*(findings), {format_text(__VA_ARGS__)})
