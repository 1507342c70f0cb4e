/* Which build of evacbench made a result. */
#pragma once

#include "host/facts.h"

struct build {
    const char *version;
    const char *commit; /* may be NULL */
    const char *compiler;
    const char *flags;
    bool optimised;
    const char *checksum; /* of the program, where no commit names its source; or NULL */
};

/* As in host.h. */
#define BUILD_MEMBERS(X)       \
    X(required_text, version)  \
    X(text, commit)            \
    X(required_text, compiler) \
    X(required_text, flags)    \
    X(flag, optimised)         \
    X(text, checksum)

/* This one. It lasts until the program exits. */
struct build *describe_build(void);

/* Appends all its facts. A NULL build has none. */
void add_build_facts(struct facts *facts, const struct build *build);

/* Either may be NULL. */
bool same_build(const struct build *a, const struct build *b);
