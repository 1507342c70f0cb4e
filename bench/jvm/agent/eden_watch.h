/*
 * Finds the moment just before a young pause. Polling alone would lose the race to a program that
 * allocates fast, so the program's own threads look too, whenever the JVM samples an allocation.
 * One that finds eden full waits there until the program is suspended.
 */
#pragma once

#include "jvm/agent/hotspot.h"

void open_eden_watch(uint64_t region_bytes);
void close_eden_watch(void);

/* Eden counts as full only once the JVM has had this many young pauses. */
void start_eden_watch(uint64_t young_pauses);
/* Lets the waiting threads go. */
void stop_eden_watch(void);

/* False if it is not full after that long. */
bool await_full_eden(struct jni *jni, double seconds);
