/* A JVM that capture did not start, and loading the agent into it. */
#pragma once

#include "base/process.h"

/*
 * Refuses a process that is not this user's JVM of a release that can be captured, or that an
 * attempt to attach would harm. Returns the jcmd to use, or NULL.
 */
const char *check_running_jvm(pid_t pid, struct evac_error *error);

bool load_agent(const char *jcmd, pid_t pid, const char *library, struct evac_error *error);
