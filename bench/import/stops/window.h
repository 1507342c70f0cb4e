/* The part of a log that --from and --to choose. */
#pragma once

#include "import/stops/stamp.h"
#include "model/case.h"

struct window_end {
    const char *typed; /* with its option, for messages; NULL if that end is open */
    enum { BY_UPTIME, BY_DATE, BY_TIME_OF_DAY } form;
    double uptime_ns;
    struct date date;
};

struct log_window {
    struct window_end from;
    struct window_end to;
};

/* Either text may be NULL. */
bool parse_window(const char *from, const char *to, struct log_window *window,
                  struct evac_error *error);

static inline bool is_whole_log(const struct log_window *window)
{
    return !window->from.typed && !window->to.typed;
}

/*
 * Keeps the stops that start within the window, with their samples, and the cases that have any.
 * Their summaries are then out of date. Fails if none is left.
 */
bool keep_window(const struct log_window *window, struct cases *cases, struct evac_error *error);
