/*
 * Where there is a GC locker, no pause can start while a thread is suspended in a JNI critical
 * region, as in java.util.zip. So the agent counts the threads in such regions, through JNI's
 * function table, and keeps them out while it suspends the program.
 */
#pragma once

#include "jvm/agent/hotspot.h"

void start_counting_critical_regions(void);
void stop_counting_critical_regions(void);

/* Waits a second at most for the threads that are inside. */
void close_critical_regions(void);
void reopen_critical_regions(void);
