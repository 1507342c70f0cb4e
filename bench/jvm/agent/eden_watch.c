#include "jvm/agent/eden_watch.h"

#include "jvm/agent/waiting.h"

/* A program's thread never waits longer for the agent. */
#define LONGEST_WAIT_SECONDS 5.0
#define POLL_SECONDS 0.002

enum {
    SAMPLES_PER_REGION = 16,
    DEFAULT_SAMPLING_BYTES = 512 * 1024,
    /* One is being filled, and the agent's own strings need room. */
    SPARE_HALF_REGIONS = 5,
    SPARE_PERCENT = 3,
    /* Pauses may keep coming before eden is full, as humongous allocations start them. */
    MISSES_BEFORE_LOWERING = 2,
    LOWERED_PERCENT = 75,
};

static uint64_t region_size;
static bool is_sampling;

/* Set in the agent's thread, and in any other while it looks, as that allocates too. */
static _Thread_local bool ignores_samples;

/* The lock covers all below. No thread calls the JVM with it, as it might be suspended there. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct watch {
    enum { WATCH_OFF, WATCH_ON, WATCH_FULL } state;
    uint64_t first_pause_count;
    uint64_t pause_count;
    uint64_t fullest_bytes; /* since the last pause */
    uint64_t lowered_bytes; /* 0 until it is lowered */
} watch;
static uint64_t watch_number;

static bool is_full(uint64_t pause_count, struct heap_usage usage)
{
    if (pause_count < watch.pause_count)
        return false;
    if (pause_count > watch.pause_count) {
        if (pause_count >= watch.first_pause_count + MISSES_BEFORE_LOWERING)
            watch.lowered_bytes = max_size(1, watch.fullest_bytes * LOWERED_PERCENT / 100);
        watch.pause_count = pause_count;
        watch.fullest_bytes = 0;
    }
    watch.fullest_bytes = max_size(watch.fullest_bytes, usage.eden_bytes);
    uint64_t spare =
        max_size(SPARE_HALF_REGIONS * region_size / 2, usage.eden_capacity * SPARE_PERCENT / 100);
    return usage.eden_bytes + spare >= usage.eden_capacity ||
           (watch.lowered_bytes && usage.eden_bytes + 1 >= watch.lowered_bytes);
}

static void look_at_eden(struct jni *jni)
{
    pthread_mutex_lock(&lock);
    uint64_t number = watch_number;
    bool is_on = watch.state == WATCH_ON;
    pthread_mutex_unlock(&lock);

    struct heap_usage usage;
    uint64_t pause_count = is_on ? young_pause_count(jni) : 0;
    if (!is_on || !read_heap_usage(jni, &usage) || young_pause_count(jni) != pause_count)
        return;
    pthread_mutex_lock(&lock);
    if (number == watch_number && watch.state == WATCH_ON && is_full(pause_count, usage)) {
        watch.state = WATCH_FULL;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
}

static void on_sampled_allocation(struct jvmti *environment, struct jni *jni, jobject thread,
                                  jobject allocated)
{
    (void)environment, (void)thread;
    if (ignores_samples)
        return;
    /* Only the JVM holds the new object yet, and in a way that a dump does not show. */
    jobject root = NewGlobalRef(jni, allocated);
    ignores_samples = true;
    look_at_eden(jni);
    ignores_samples = false;
    double deadline = monotonic_seconds() + LONGEST_WAIT_SECONDS;
    pthread_mutex_lock(&lock);
    while (watch.state == WATCH_FULL && wait_until(&changed, &lock, deadline))
        continue;
    pthread_mutex_unlock(&lock);
    DeleteGlobalRef(jni, root);
}

/* Only one agent may sample. If a profiler does, polling is all that is left. */
void open_eden_watch(uint64_t region_bytes)
{
    region_size = region_bytes;
    ignores_samples = true;
    is_sampling = add_capability(CAN_SAMPLE_ALLOCATIONS) &&
                  SetHeapSamplingInterval(jvmti, (int)(region_bytes / SAMPLES_PER_REGION)) == 0 &&
                  set_callback(EVENT_SAMPLED_ALLOCATION, (any_function)on_sampled_allocation);
}

void close_eden_watch(void)
{
    stop_eden_watch();
    if (is_sampling) {
        set_callback(EVENT_SAMPLED_ALLOCATION, NULL);
        SetHeapSamplingInterval(jvmti, DEFAULT_SAMPLING_BYTES);
    }
}

static void set_watch(struct watch next)
{
    pthread_mutex_lock(&lock);
    watch = next;
    watch_number++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void start_eden_watch(uint64_t young_pauses)
{
    set_watch((struct watch){
        .state = WATCH_ON, .first_pause_count = young_pauses, .pause_count = young_pauses});
}

void stop_eden_watch(void)
{
    set_watch((struct watch){.state = WATCH_OFF});
}

bool await_full_eden(struct jni *jni, double seconds)
{
    double deadline = monotonic_seconds() + seconds;
    bool found_full;
    do {
        look_at_eden(jni);
        pthread_mutex_lock(&lock);
        if (watch.state != WATCH_FULL)
            wait_until(&changed, &lock,
                       is_sampling ? deadline : monotonic_seconds() + POLL_SECONDS);
        found_full = watch.state == WATCH_FULL;
        pthread_mutex_unlock(&lock);
    } while (!found_full && monotonic_seconds() < deadline);
    return found_full;
}
