/*
 * Two programs that take turns on the machine: one runs while the other waits.
 *
 * A shared host's speed changes within a second, which is less than a fork takes. So the two builds
 * of an A/B run change places after every pause, and each pause has a partner that met the same
 * machine. They hand over by a byte on a socket that they inherit. A program that knows nothing of
 * this has one turn, from its start to its end.
 */
#pragma once

#include "base/process.h"

/* Lets the other program run until it yields or ends. Does nothing if there is no other. */
void yield_turn(void);

/* A child, and how it ended. */
struct turn_taker {
    struct child child;
    enum child_outcome outcome;
    struct evac_error error;
};

/* Runs both to their ends, as run_child() does. */
void run_in_turns(struct turn_taker *first, struct turn_taker *second);
