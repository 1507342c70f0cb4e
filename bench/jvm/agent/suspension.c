#include "jvm/agent/suspension.h"

#include "jvm/agent/waiting.h"

#include <stdatomic.h>

#define STALL_SECONDS 3.0

/* The lock covers all below but the atomics. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t watchdog;
static enum {
    WATCHDOG_ABSENT,
    WATCHDOG_STARTING,
    WATCHDOG_WATCHING,
    WATCHDOG_ENDING
} watchdog_state;
static jobject worker_thread, watchdog_thread;
static bool has_virtual_threads, is_suspended, is_in_long_step;
static uint64_t progress;
static VECTOR_OF(jobject) suspended;

/* Odd during a collection. Relaxed, as it publishes nothing: the JVM's safepoint orders it. */
static atomic_uint_fast64_t collection_edges;

static void on_collection_edge(struct jvmti *environment)
{
    (void)environment;
    atomic_fetch_add_explicit(&collection_edges, 1, memory_order_relaxed);
}

uint64_t collection_count(void)
{
    return (atomic_load_explicit(&collection_edges, memory_order_relaxed) + 1) / 2;
}

static jobject keep_current_thread(struct jni *jni)
{
    jobject thread = NULL;
    GetCurrentThread(jvmti, &thread);
    jobject kept = NewGlobalRef(jni, thread);
    DeleteLocalRef(jni, thread);
    return kept;
}

static void resume_locked(struct jni *jni)
{
    FOR_EACH_VALUE (thread, suspended) {
        ResumeThread(jvmti, thread);
        DeleteGlobalRef(jni, thread);
    }
    suspended.count = 0;
    if (is_suspended && has_virtual_threads)
        ResumeAllVirtualThreads(jvmti, 0, &worker_thread);
    is_suspended = false;
}

static void watch(struct jni *jni)
{
    while (watchdog_state == WATCHDOG_WATCHING) {
        uint64_t before = progress;
        uint64_t edges = atomic_load_explicit(&collection_edges, memory_order_relaxed);
        if (wait_until(&changed, &lock, monotonic_seconds() + STALL_SECONDS))
            continue;
        bool has_collected =
            edges % 2 || edges != atomic_load_explicit(&collection_edges, memory_order_relaxed);
        if (progress == before && !has_collected && !is_in_long_step)
            resume_locked(jni);
    }
}

static void *run_watchdog(void *unused)
{
    struct jni *jni = attach_thread("evac-watchdog", "evacbench watchdog");
    bool is_attached = jni != NULL;
    pthread_mutex_lock(&lock);
    watchdog_state = is_attached ? WATCHDOG_WATCHING : WATCHDOG_ABSENT;
    pthread_cond_broadcast(&changed);
    if (is_attached) {
        watchdog_thread = keep_current_thread(jni);
        watch(jni);
        DeleteGlobalRef(jni, watchdog_thread);
        DeleteGlobalRef(jni, worker_thread);
    }
    pthread_mutex_unlock(&lock);
    if (is_attached)
        DetachCurrentThread(vm);
    return unused;
}

bool open_suspension(struct jni *jni, struct evac_error *error)
{
    if (!add_capability(CAN_SUSPEND))
        return FAIL(error, "only one agent may suspend a JVM's threads, and a debugger or another "
                           "capture does");
    has_virtual_threads = add_capability(CAN_SUPPORT_VIRTUAL_THREADS);
    if (!add_capability(CAN_REPORT_COLLECTIONS) ||
        !set_callback(EVENT_COLLECTION_START, (any_function)on_collection_edge) ||
        !set_callback(EVENT_COLLECTION_FINISH, (any_function)on_collection_edge))
        return FAIL(error, "the JVM does not report its collections");
    worker_thread = keep_current_thread(jni);

    pthread_mutex_lock(&lock);
    if (pthread_create(&watchdog, NULL, run_watchdog, NULL) == 0)
        watchdog_state = WATCHDOG_STARTING;
    while (watchdog_state == WATCHDOG_STARTING)
        pthread_cond_wait(&changed, &lock);
    bool is_watching = watchdog_state == WATCHDOG_WATCHING;
    pthread_mutex_unlock(&lock);
    return is_watching || FAIL(error, "the JVM cannot start another thread");
}

void close_suspension(void)
{
    pthread_mutex_lock(&lock);
    bool is_watching = watchdog_state == WATCHDOG_WATCHING;
    watchdog_state = WATCHDOG_ENDING;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    if (is_watching)
        pthread_join(watchdog, NULL);
    free(suspended.items);
}

/* Not APPEND(): running out of memory must not end the user's program. */
static bool make_room_for(size_t more)
{
    pthread_mutex_lock(&lock);
    jobject *items = reallocarray(suspended.items, suspended.count + more, sizeof(jobject));
    if (items)
        suspended.items = items;
    pthread_mutex_unlock(&lock);
    return items != NULL;
}

/*
 * The JVM refuses for a thread that has ended, or is suspended already. The call is made without
 * the lock, so that the watchdog can resume the other threads if it blocks.
 */
static bool suspend_thread(struct jni *jni, jobject thread)
{
    if (IsSameObject(jni, thread, worker_thread) || IsSameObject(jni, thread, watchdog_thread) ||
        SuspendThread(jvmti, thread) != 0)
        return false;
    jobject kept = NewGlobalRef(jni, thread);
    pthread_mutex_lock(&lock);
    suspended.items[suspended.count++] = kept;
    progress++;
    pthread_mutex_unlock(&lock);
    return true;
}

static bool suspend_platform_threads(struct jni *jni, bool *found_any)
{
    int count;
    jobject *threads;
    if (GetAllThreads(jvmti, &count, &threads) != 0)
        return false;
    bool has_room = make_room_for((size_t)count);
    *found_any = false;
    for (int i = 0; i < count; i++) {
        *found_any |= has_room && suspend_thread(jni, threads[i]);
        DeleteLocalRef(jni, threads[i]);
    }
    Deallocate(jvmti, threads);
    return has_room;
}

bool suspend_program(struct jni *jni, struct evac_error *error)
{
    bool succeeded =
        !has_virtual_threads || SuspendAllVirtualThreads(jvmti, 0, &worker_thread) == 0;
    pthread_mutex_lock(&lock);
    is_suspended = true;
    is_in_long_step = false;
    progress++;
    pthread_mutex_unlock(&lock);
    /* Until a round finds none: a thread may have started another before its turn came. */
    for (bool found_any = true; succeeded && found_any && is_program_suspended();)
        succeeded = suspend_platform_threads(jni, &found_any);
    return succeeded || FAIL(error, "the JVM would not suspend its threads; it may be ending");
}

void resume_program(struct jni *jni)
{
    pthread_mutex_lock(&lock);
    resume_locked(jni);
    pthread_mutex_unlock(&lock);
}

bool is_program_suspended(void)
{
    pthread_mutex_lock(&lock);
    bool answer = is_suspended;
    pthread_mutex_unlock(&lock);
    return answer;
}

static void begin_step(bool is_long)
{
    pthread_mutex_lock(&lock);
    progress++;
    is_in_long_step = is_long;
    pthread_mutex_unlock(&lock);
}

void note_progress(void)
{
    begin_step(false);
}

void begin_long_step(void)
{
    begin_step(true);
}
