#include "jvm/agent/critical_regions.h"

#include "jvm/agent/waiting.h"

#include <poll.h>
#include <stdatomic.h>

#define LONGEST_DRAIN_SECONDS 1.0

/* They are next to each other in JNI's table. */
enum { GET_ARRAY, RELEASE_ARRAY, GET_STRING, RELEASE_STRING, FUNCTIONS, FIRST_IN_TABLE = 222 };

static any_function originals[FUNCTIONS];
static bool is_counting;

/*
 * Sequentially consistent: enter() raises the count and then reads the flag, and
 * close_critical_regions() sets the flag and then reads the count, so one of them sees the other.
 */
static atomic_int threads_inside;
static atomic_bool is_closed;
static _Thread_local unsigned depth;

static void wait_a_moment(void)
{
    poll(NULL, 0, 1);
}

static void enter(void)
{
    if (depth++ > 0)
        return;
    for (;;) {
        atomic_fetch_add_explicit(&threads_inside, 1, memory_order_seq_cst);
        if (!atomic_load_explicit(&is_closed, memory_order_seq_cst))
            return;
        atomic_fetch_sub_explicit(&threads_inside, 1, memory_order_seq_cst);
        wait_a_moment();
    }
}

/* The depth is 0 if it entered before the counting began. */
static void leave(void)
{
    if (depth > 0 && --depth == 0)
        atomic_fetch_sub_explicit(&threads_inside, 1, memory_order_seq_cst);
}

static void *get_with(any_function original, struct jni *jni, jobject object, uint8_t *is_copy)
{
    enter();
    void *contents = ((void *(*)(struct jni *, jobject, uint8_t *))original)(jni, object, is_copy);
    if (!contents)
        leave();
    return contents;
}

static void *get_array(struct jni *jni, jobject array, uint8_t *is_copy)
{
    return get_with(originals[GET_ARRAY], jni, array, is_copy);
}

static void *get_string(struct jni *jni, jobject string, uint8_t *is_copy)
{
    return get_with(originals[GET_STRING], jni, string, is_copy);
}

static void release_array(struct jni *jni, jobject array, void *contents, int mode)
{
    ((__typeof__(&release_array))originals[RELEASE_ARRAY])(jni, array, contents, mode);
    leave();
}

static void release_string(struct jni *jni, jobject string, const void *contents)
{
    ((__typeof__(&release_string))originals[RELEASE_STRING])(jni, string, contents);
    leave();
}

static const any_function counting[FUNCTIONS] = {
    [GET_ARRAY] = (any_function)get_array,
    [RELEASE_ARRAY] = (any_function)release_array,
    [GET_STRING] = (any_function)get_string,
    [RELEASE_STRING] = (any_function)release_string,
};

void start_counting_critical_regions(void)
{
    any_function *table;
    if (GetJNIFunctionTable(jvmti, &table) != 0)
        return;
    memcpy(originals, table + FIRST_IN_TABLE, sizeof originals);
    memcpy(table + FIRST_IN_TABLE, counting, sizeof counting);
    is_counting = SetJNIFunctionTable(jvmti, table) == 0;
    Deallocate(jvmti, table);
}

/* If another agent has replaced them since, it still calls ours, and they stay. */
void stop_counting_critical_regions(void)
{
    any_function *table;
    if (!is_counting || GetJNIFunctionTable(jvmti, &table) != 0)
        return;
    if (memcmp(table + FIRST_IN_TABLE, counting, sizeof counting) == 0) {
        memcpy(table + FIRST_IN_TABLE, originals, sizeof originals);
        SetJNIFunctionTable(jvmti, table);
    }
    Deallocate(jvmti, table);
}

void close_critical_regions(void)
{
    double deadline = monotonic_seconds() + LONGEST_DRAIN_SECONDS;
    atomic_store_explicit(&is_closed, true, memory_order_seq_cst);
    while (atomic_load_explicit(&threads_inside, memory_order_seq_cst) > 0 &&
           monotonic_seconds() < deadline)
        wait_a_moment();
}

void reopen_critical_regions(void)
{
    atomic_store_explicit(&is_closed, false, memory_order_seq_cst);
}
