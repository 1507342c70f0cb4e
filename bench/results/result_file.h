/* Result files, as docs/results.md describes them. */
#pragma once

#include "base/input.h"
#include "host/machine.h"

enum { RESULT_FORMAT = 1 };

/* With no cases. `machine` is NULL where the pauses did not run on this one. */
json_t *result_create(const json_t *command, const struct machine *machine);

bool result_save(const json_t *result, const char *path, struct evac_error *error);

/* Both refuse, by name, a file that is cut short, of another program or of a later format. */
json_t *result_read(struct input *input, struct evac_error *error);
json_t *result_load(const char *path, struct evac_error *error);

static inline json_t *cases_in(const json_t *result)
{
    return json_object_get(result, "cases");
}
