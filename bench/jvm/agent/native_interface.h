/*
 * The little of JNI and JVMTI that the agent uses, so that it builds with no JDK. An environment
 * points to a table of functions, whose positions the two specifications fix.
 */
#pragma once

#include "platform/basics.h"

typedef void (*any_function)(void);
struct java_vm {
    const any_function *table;
};
struct jni {
    const any_function *table;
};
struct jvmti {
    const any_function *table;
};

typedef struct java_object *jobject;
typedef struct java_method *jmethod;

enum { JNI_VERSION = 0x00010008, JVMTI_VERSION = 0x30010000 };

enum jvmti_capability {
    CAN_SUSPEND = 20,
    CAN_REPORT_COLLECTIONS = 31,
    CAN_SAMPLE_ALLOCATIONS = 43,
    CAN_SUPPORT_VIRTUAL_THREADS = 44,
};

enum jvmti_event {
    EVENT_VM_INIT = 50,
    FIRST_EVENT = EVENT_VM_INIT,
    EVENT_COLLECTION_START = 81,
    EVENT_COLLECTION_FINISH = 82,
    EVENT_SAMPLED_ALLOCATION = 86,
    LAST_EVENT = EVENT_SAMPLED_ALLOCATION,
};

struct attach_arguments {
    int version;
    const char *name;
    jobject group;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): they take types */

/* The function at `index`, given its result and its parameters after the environment. */
#define TABLE_FUNCTION(env, index, result, ...) \
    ((result(*)(__typeof__(env), __VA_ARGS__))(env)->table[index])
#define TABLE_CALL(env, index, result) ((result(*)(__typeof__(env)))(env)->table[index])(env)
/* JVMTI numbers its functions from 1. Each returns 0 or an error. */
#define JVMTI_FUNCTION(env, number, ...) TABLE_FUNCTION(env, (number)-1, int, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

#define DetachCurrentThread(vm) TABLE_CALL(vm, 5, int)
#define GetEnv(vm, ...) TABLE_FUNCTION(vm, 6, int, struct jvmti **, int)(vm, __VA_ARGS__)
#define AttachCurrentThreadAsDaemon(vm, ...) \
    TABLE_FUNCTION(vm, 7, int, struct jni **, struct attach_arguments *)(vm, __VA_ARGS__)

#define FindClass(jni, ...) TABLE_FUNCTION(jni, 6, jobject, const char *)(jni, __VA_ARGS__)
#define ExceptionOccurred(jni) TABLE_CALL(jni, 15, jobject)
#define ExceptionClear(jni) TABLE_CALL(jni, 17, void)
#define NewGlobalRef(jni, ...) TABLE_FUNCTION(jni, 21, jobject, jobject)(jni, __VA_ARGS__)
#define DeleteGlobalRef(jni, ...) TABLE_FUNCTION(jni, 22, void, jobject)(jni, __VA_ARGS__)
#define DeleteLocalRef(jni, ...) TABLE_FUNCTION(jni, 23, void, jobject)(jni, __VA_ARGS__)
#define IsSameObject(jni, ...) TABLE_FUNCTION(jni, 24, uint8_t, jobject, jobject)(jni, __VA_ARGS__)
#define GetObjectClass(jni, ...) TABLE_FUNCTION(jni, 31, jobject, jobject)(jni, __VA_ARGS__)
#define GetMethodID(jni, ...) \
    TABLE_FUNCTION(jni, 33, jmethod, jobject, const char *, const char *)(jni, __VA_ARGS__)
#define CallObjectMethod(jni, ...) \
    TABLE_FUNCTION(jni, 34, jobject, jobject, jmethod, ...)(jni, __VA_ARGS__)
#define CallLongMethod(jni, ...) \
    TABLE_FUNCTION(jni, 52, int64_t, jobject, jmethod, ...)(jni, __VA_ARGS__)
#define GetStaticMethodID(jni, ...) \
    TABLE_FUNCTION(jni, 113, jmethod, jobject, const char *, const char *)(jni, __VA_ARGS__)
#define CallStaticObjectMethod(jni, ...) \
    TABLE_FUNCTION(jni, 114, jobject, jobject, jmethod, ...)(jni, __VA_ARGS__)
#define NewStringUTF(jni, ...) TABLE_FUNCTION(jni, 167, jobject, const char *)(jni, __VA_ARGS__)
#define GetStringUTFChars(jni, ...) \
    TABLE_FUNCTION(jni, 169, const char *, jobject, uint8_t *)(jni, __VA_ARGS__)
#define ReleaseStringUTFChars(jni, ...) \
    TABLE_FUNCTION(jni, 170, void, jobject, const char *)(jni, __VA_ARGS__)
#define GetArrayLength(jni, ...) TABLE_FUNCTION(jni, 171, int, jobject)(jni, __VA_ARGS__)
#define GetObjectArrayElement(jni, ...) \
    TABLE_FUNCTION(jni, 173, jobject, jobject, int)(jni, __VA_ARGS__)
#define NewByteArray(jni, ...) TABLE_FUNCTION(jni, 176, jobject, int)(jni, __VA_ARGS__)

#define SetEventNotificationMode(ti, ...) \
    JVMTI_FUNCTION(ti, 2, int, enum jvmti_event, jobject, ...)(ti, __VA_ARGS__)
#define GetAllThreads(ti, ...) JVMTI_FUNCTION(ti, 4, int *, jobject **)(ti, __VA_ARGS__)
#define GetCurrentThread(ti, ...) JVMTI_FUNCTION(ti, 18, jobject *)(ti, __VA_ARGS__)
#define Deallocate(ti, ...) JVMTI_FUNCTION(ti, 47, void *)(ti, __VA_ARGS__)
#define GetVersionNumber(ti, ...) JVMTI_FUNCTION(ti, 88, int *)(ti, __VA_ARGS__)
#define SuspendThread(ti, ...) JVMTI_FUNCTION(ti, 5, jobject)(ti, __VA_ARGS__)
#define ResumeThread(ti, ...) JVMTI_FUNCTION(ti, 6, jobject)(ti, __VA_ARGS__)
#define SuspendAllVirtualThreads(ti, ...) JVMTI_FUNCTION(ti, 118, int, jobject *)(ti, __VA_ARGS__)
#define ResumeAllVirtualThreads(ti, ...) JVMTI_FUNCTION(ti, 119, int, jobject *)(ti, __VA_ARGS__)
#define SetJNIFunctionTable(ti, ...) JVMTI_FUNCTION(ti, 120, const any_function *)(ti, __VA_ARGS__)
#define GetJNIFunctionTable(ti, ...) JVMTI_FUNCTION(ti, 121, any_function **)(ti, __VA_ARGS__)
#define SetEventCallbacks(ti, ...) \
    JVMTI_FUNCTION(ti, 122, const any_function *, int)(ti, __VA_ARGS__)
#define DisposeEnvironment(ti) TABLE_CALL(ti, 127 - 1, int)
#define GetSystemProperty(ti, ...) JVMTI_FUNCTION(ti, 131, const char *, char **)(ti, __VA_ARGS__)
#define AddCapabilities(ti, ...) JVMTI_FUNCTION(ti, 142, const uint32_t *)(ti, __VA_ARGS__)
#define SetHeapSamplingInterval(ti, ...) JVMTI_FUNCTION(ti, 156, int)(ti, __VA_ARGS__)
