/* Why a signal ended a child, as far as there is evidence. */
#pragma once

#include "base/text.h"

#include <sys/resource.h>

/* How many processes the kernel has killed for lack of memory since it booted; 0 if unknown. */
uint64_t count_oom_kills(void);

/* "Killed (...)". `usage` is the child's, and `oom_kills` the count from before it started. */
const char *describe_signal(int signal_number, const struct rusage *usage, uint64_t oom_kills);
