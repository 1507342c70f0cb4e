/* Paths as users give them: any bytes, in comma lists, through links, or naming a descriptor. */
#pragma once

#include "base/text.h"

/*
 * A path as UTF-8, which a result file or a figure can hold. A byte that is not UTF-8 becomes \xNN,
 * as does a backslash that would read as such an escape. unescape_path() is the exact inverse.
 */
const char *escape_path(const char *path);
const char *unescape_path(const char *text);

/*
 * A comma list of paths, each escaped, and with its own commas and spaces escaped too. A comma or a
 * space is part of a path if the file, or the folder that has it in its name, exists.
 */
const char *escape_path_list(const char *list);

/* With its last slash; "" for a bare name. */
const char *folder_of(const char *path);

/* False unless both exist. */
bool is_same_file(const char *path, const char *other);

/* Where the path's links lead, even if nothing is there yet. It stops at a link in /proc. */
const char *follow_links(const char *path);

/* Whether it leads to an open file of any process, as /dev/fd/3 and /proc/1/fd/1 do. */
bool names_open_file(const char *path);

/* The descriptor of this process that it leads to, as /dev/stderr does to 2; or -1. */
int descriptor_named(const char *path);

/* The path with `suffix`, its last name cut as far as the system's limits on length require. */
const char *path_with_suffix(const char *path, const char *suffix);

/* Like open() to read, but also takes "-" for standard input, and a socket's descriptor. */
int open_for_reading(const char *path);
