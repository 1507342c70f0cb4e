/* The work of `evacbench replay`: from GC logs and result files to scored series of pauses. */
#pragma once

#include "import/stops/window.h"
#include "model/result.h"

struct replay_request {
    const struct texts *paths;
    const struct params *params; /* one value for each parameter of the replay benchmark */
    const struct params *given;  /* those that the user named: only they change a stored case */
    struct log_window window;
    bool is_quiet_on_scores; /* gives no warning of models that cannot be scored */
};

/* Gives the result a case for each JVM run of a log, and each series of a result file. */
bool replay_files(const struct replay_request *request, struct result *result,
                  struct evac_error *error);

/* False for a result file, and for what cannot be looked into first: a folder or a pipe. */
bool may_be_gc_log(const char *path);
