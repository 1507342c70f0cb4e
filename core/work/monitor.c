/* Waiting for work, detecting termination, and a barrier, all under one mutex. */
#include "work/monitor.h"

#include "platform/clock.h"

void monitor_init(struct monitor *monitor, unsigned workers)
{
    *monitor = (struct monitor){.workers = workers};
    pthread_mutex_init(&monitor->lock, NULL);
    pthread_cond_init(&monitor->work, NULL);
    pthread_cond_init(&monitor->barrier, NULL);
}

void monitor_release(struct monitor *monitor)
{
    pthread_mutex_destroy(&monitor->lock);
    pthread_cond_destroy(&monitor->work);
    pthread_cond_destroy(&monitor->barrier);
}

void monitor_notify(struct monitor *monitor)
{
    if (monitor_waiting(monitor) == 0)
        return;
    pthread_mutex_lock(&monitor->lock);
    pthread_cond_signal(&monitor->work);
    pthread_mutex_unlock(&monitor->lock);
}

/* Relaxed, with monitor_waiting(): the lock orders writers, and other readers need only a hint. */
static void set_waiting(struct monitor *monitor, unsigned waiting)
{
    atomic_store_explicit(&monitor->waiting, waiting, memory_order_relaxed);
}

static void wait_once(struct monitor *monitor, struct stalls *stalls)
{
    unsigned round = monitor->round;
    uint64_t start = now_ns();
    pthread_cond_wait(&monitor->work, &monitor->lock);
    bool is_complete = monitor->round != round;
    ++*(is_complete ? &stalls->complete_count : &stalls->work_count);
    *(is_complete ? &stalls->complete_ns : &stalls->work_ns) += now_ns() - start;
}

bool monitor_await_work(struct monitor *monitor, bool (*is_visible)(const void *context),
                        const void *context, struct stalls *stalls)
{
    pthread_mutex_lock(&monitor->lock);
    unsigned round = monitor->round;
    set_waiting(monitor, monitor_waiting(monitor) + 1);
    while (monitor->round == round && !is_visible(context)) {
        if (monitor_waiting(monitor) < monitor->workers) {
            wait_once(monitor, stalls);
        } else {
            set_waiting(monitor, 0);
            monitor->round++;
            pthread_cond_broadcast(&monitor->work);
        }
    }
    bool has_work = monitor->round == round;
    if (has_work)
        set_waiting(monitor, monitor_waiting(monitor) - 1);
    pthread_mutex_unlock(&monitor->lock);
    return has_work;
}

void monitor_barrier(struct monitor *monitor, void (*decide)(void *context), void *context)
{
    pthread_mutex_lock(&monitor->lock);
    unsigned crossing = monitor->crossing;
    if (++monitor->arrived == monitor->workers) {
        if (decide)
            decide(context);
        monitor->arrived = 0;
        monitor->crossing++;
        pthread_cond_broadcast(&monitor->barrier);
    }
    while (monitor->crossing == crossing)
        pthread_cond_wait(&monitor->barrier, &monitor->lock);
    pthread_mutex_unlock(&monitor->lock);
}
