/* Where a result came from: the build and the host. Both are new objects. */
#pragma once

#include "host/machine.h"

const char *evacbench_version(void);
json_t *build_record(void);
json_t *host_record(const struct machine *machine);

/* "kernel (6.1 against 6.8), caches", or NULL if two host records describe the same machine. Free
 * it. */
char *host_differences(const json_t *before, const json_t *after);
