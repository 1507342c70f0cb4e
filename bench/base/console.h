/* What a run says on stderr while it works: progress and warnings. */
#pragma once

#include "base/text.h"

/* A bar on a terminal; elsewhere a line for each tenth. */
void progress_show(size_t done, size_t total, const char *activity);
void progress_end(void);

void print_warning(const char *text);
