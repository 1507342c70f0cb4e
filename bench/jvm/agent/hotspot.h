/*
 * The JVM that the agent is in. A suspended thread keeps its locks, so open_hotspot() loads and
 * links all that the other functions need, and they run no Java code that takes a lock.
 */
#pragma once

#include "import/snapshot.h"
#include "jvm/agent/native_interface.h"

enum { FIRST_JDK_WITHOUT_GC_LOCKER = 22 };

extern struct java_vm *vm;
extern struct jvmti *jvmti;

/* Refuses any JVM but a HotSpot with G1, in a layout that a snapshot can have. */
bool open_hotspot(struct jni *jni, struct snapshot_jvm *jvm, struct evac_error *error);

/* Names the calling thread for the kernel and for the JVM, and attaches it. NULL if it cannot. */
struct jni *attach_thread(const char *kernel_name, const char *java_name);

bool add_capability(enum jvmti_capability capability);
/* NULL turns the event off. */
bool set_callback(enum jvmti_event event, any_function callback);

/* Mixed pauses count too. */
uint64_t young_pause_count(struct jni *jni);

struct heap_usage {
    uint64_t eden_bytes;     /* without the region that is being filled */
    uint64_t eden_capacity;  /* at which the next pause is due */
    uint64_t retained_bytes; /* in survivor and old regions */
};

/* Any Java thread may call it. False if the JVM could not tell just now. */
bool read_heap_usage(struct jni *jni, struct heap_usage *usage);

/* Runs a command as jcmd would. Free what it printed; NULL if it failed. */
char *run_diagnostic_command(struct jni *jni, jobject command, struct evac_error *error);
char *run_diagnostic_text(struct jni *jni, const char *command, struct evac_error *error);

/* With the dead objects, so that nothing is collected first. */
bool dump_heap(struct jni *jni, jobject path, struct evac_error *error);

/* Clears any pending exception. If there was one, the error is "cannot `action`", and why. */
bool check_exception(struct jni *jni, const char *action, struct evac_error *error);

/* Ends the process as Runtime.halt() does. */
void halt_jvm(void);
