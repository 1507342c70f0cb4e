/* What a run says on stderr while it works: progress and warnings. */
#pragma once

#include "base/support.h"

/* A bar on a terminal; elsewhere a line for each tenth. */
void progress_show(size_t done, size_t total, const char *activity);
void progress_end(void);

/* Records a warning in the result, and in the case unless that is NULL. Says it the first time. */
void warn(json_t *result, json_t *one_case, const char *key, const char *format, ...)
    PRINTF_LIKE(4, 5);

bool has_warning(const json_t *one_case, const char *key);
