/* The syntax of an INI file: sections in brackets, `key = value` lines and comments. */
#pragma once

#include "base/text.h"

struct ini_entry {
    const char *key;   /* as an option is spelled: in lower case, with hyphens between words */
    const char *value; /* without quotes, or brackets around a list; NULL if the key stands alone */
    const char *place; /* "gate.ini:7" */
};

struct ini_section {
    const char *name;
    const char *place;
    VECTOR_OF(struct ini_entry) entries; /* no two have the same key */
};

struct ini_file {
    const char *path;
    struct ini_section top; /* what precedes the first section; it has no name */
    VECTOR_OF(struct ini_section) sections;
};

/* `file` starts zeroed; release it either way. */
bool read_ini(const char *path, struct ini_file *file, struct evac_error *error);
void ini_release(struct ini_file *file);

/* NULL if the section lacks it. */
const struct ini_entry *find_entry(const struct ini_section *section, const char *key);

/* Puts the place before the error's message, and is false. */
bool fail_at(const char *place, struct evac_error *error);
