/*
 * What `capture` and its agent in the JVM say to each other, one struct to a packet, over a socket
 * in the scratch folder. Both come from one build. When the socket closes, for whatever reason, the
 * agent lets the program go on, or ends it, and removes the folder.
 */
#pragma once

#include "import/snapshot.h"

#include <sys/socket.h>
#include <sys/un.h>

/* In the scratch folder. The last four make a struct stopped_heap. */
#define AGENT_LIBRARY "agent.so"
#define AGENT_SOCKET "socket"
#define SAVED_DUMP "dump"
#define SAVED_REGIONS "regions"
#define SAVED_SURVIVORS "survivors"
#define SAVED_LOG "log"

/* With a descriptor of the folder. Its own name might be too long for a socket, or have characters
 * that the JVM's commands take for syntax. */
#define PATH_IN_FOLDER "/proc/self/fd/%d/"

static inline struct sockaddr_un agent_address(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, PATH_IN_FOLDER AGENT_SOCKET, folder);
    return address;
}

enum { OLDEST_CAPTURED_JDK = 17 };

/* The first packet to the agent. Each later one is a byte, and lets it save one pause. */
struct agent_order {
    uint32_t after;
    uint32_t pauses;
};

enum report_kind {
    REPORT_WAITING, /* now and then, while there is nothing else to say */
    REPORT_PLAN,    /* once, before the program first stands still */
    REPORT_SAVED,
    REPORT_REFUSED, /* this JVM cannot be captured */
    REPORT_FAILED,
};

struct agent_report {
    enum report_kind kind;
    struct snapshot_jvm jvm;
    uint64_t young_pauses; /* since the agent came */
    uint64_t heap_bytes;   /* in use once eden is full */
    double eden_share;     /* how full it is, or was when the program stopped */
    double still_ns;
    bool was_idle; /* so the pause was taken without waiting for eden to fill */
    struct evac_error error;
};
