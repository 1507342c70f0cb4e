/* What a run says on stderr while it works: progress and warnings. */
#pragma once

#include "base/text.h"

/* A bar that fits the terminal, for a foreground job on one that can erase a line. Elsewhere a line
 * for each tenth. */
void progress_show(size_t done, size_t total, const char *activity);
void progress_end(void);

void print_message(const char *text);
void print_warning(const char *text);

/* In between, messages and warnings wait, and progress is shown only as a bar. */
void hold_messages(void);
void release_messages(void);
