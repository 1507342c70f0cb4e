/* Captures young pauses of a real JVM. docs/capture.md has the method. */
#pragma once

#include "base/process.h"
#include "jvm/agent/protocol.h"

struct capture_request {
    pid_t pid;                   /* 0 to start the command */
    const struct texts *command; /* java and its arguments */
    struct agent_order order;
};

/* Says on stderr what it does. Even if it fails, `snapshot` has the pauses that it got. */
enum exit_status capture_pauses(const struct capture_request *request, struct snapshot *snapshot,
                                struct evac_error *error);
