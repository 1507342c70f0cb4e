/* The host and the build as people read them, under the keys that a result file has. */
#pragma once

#include "base/text.h"

struct fact {
    const char *key;
    const char *text; /* "-" if it is unknown */
};

struct facts {
    VECTOR_MEMBERS(struct fact);
};
