/* Where a result came from: the build and the host. Both are new objects. */
#pragma once

#include "harness/machine.h"

const char *evacbench_version(void);
json_t *build_record(void);
json_t *host_record(const struct machine *machine);
