/* The work of `evacbench replay`: from GC logs and result files to scored series of pauses. */
#pragma once

#include "model/result.h"

struct replay_request {
    const struct texts *paths;
    const struct params *params; /* one value for each parameter of the replay benchmark */
    const struct params *given;  /* those that the user named: only they change a stored case */
};

/* Gives the result a case for each JVM run of a log, and each series of a result file. */
bool replay_files(const struct replay_request *request, struct result *result,
                  struct evac_error *error);
