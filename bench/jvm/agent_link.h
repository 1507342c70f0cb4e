/*
 * This side of the agent (agent/protocol.h): a private scratch folder with the agent and its
 * socket, and the program, if capture starts it. However this process ends, the folder goes.
 */
#pragma once

#include "base/process.h"
#include "jvm/agent/protocol.h"

struct agent_link {
    const char *folder;
    const char *library;
    int listener; /* descriptors are 0 until they are open */
    int channel;
    pid_t program; /* if it was started here, until it has been waited for */
    int program_status;
};

/* `link` starts zeroed. Close it either way, which also ends a program that was started here. */
bool open_agent_link(struct agent_link *link, struct evac_error *error);
void close_agent_link(struct agent_link *link);

/* Starts a java command with the agent. */
bool start_with_agent(struct agent_link *link, const struct texts *command,
                      struct evac_error *error);

/* These are false if the program ends or this process is interrupted. */
bool accept_agent(struct agent_link *link, struct agent_order order);
bool receive_report(struct agent_link *link, struct agent_report *report);

void let_agent_save(const struct agent_link *link);

/* Such as "exit status 1", for a program that was started here. */
const char *await_program_end(struct agent_link *link);
