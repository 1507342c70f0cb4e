/*
 * Stops every thread of the program, and lets them go on. A watchdog resumes them if the agent
 * stalls meanwhile, as it does when it waits for something that a suspended thread holds.
 */
#pragma once

#include "jvm/agent/hotspot.h"

/* All of these are for the agent's one working thread. */
bool open_suspension(struct jni *jni, struct evac_error *error);
void close_suspension(void);

bool suspend_program(struct jni *jni, struct evac_error *error);
/* Does nothing if it runs. */
void resume_program(struct jni *jni);
/* False if the watchdog has stepped in. */
bool is_program_suspended(void);

/* The watchdog expects the next of these calls, or a collection, within a few seconds. */
void note_progress(void);
/* Except after this one. */
void begin_long_step(void);

/* Every pause of the collector since open_suspension(), Remark and Cleanup included. */
uint64_t collection_count(void);
