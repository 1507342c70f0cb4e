/* Result files, as docs/results.md describes them. */
#pragma once

#include "base/input.h"
#include "model/result.h"

enum { RESULT_FORMAT = 1 };

bool result_save(const struct result *result, const char *path, struct evac_error *error);

/* These refuse, by name, a file that is cut short, damaged, of another program or of a later
 * format, and return NULL. */
struct result *result_load(const char *path, struct evac_error *error);
struct result *result_read(struct input *input, struct evac_error *error);

/* From the current position of an open file, such as a child's output. Errors call it `name`. */
struct result *result_read_file(FILE *file, const char *name, struct evac_error *error);
