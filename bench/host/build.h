/* Which build of evacbench made a result. */
#pragma once

#include "base/text.h"

struct build {
    const char *version;
    const char *commit; /* may be NULL */
    const char *compiler;
    const char *flags;
    bool optimised;
    const char *checksum; /* of the program, where no commit names its source; or NULL */
};

/* This one. It lasts until the program exits. */
struct build *describe_build(void);

/* Either may be NULL. */
bool same_build(const struct build *a, const struct build *b);
