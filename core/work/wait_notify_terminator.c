/* The monitor of monitor.h over G1's deques, for comparison with the other terminators. */
#include "work/terminator.h"

#include "platform/memory.h"
#include "work/monitor.h"

#include <stdlib.h>

struct wait_notify {
    struct terminator base;
    struct monitor monitor;
};

static struct monitor *monitor_of(struct terminator *terminator)
{
    return &((struct wait_notify *)terminator)->monitor;
}

static struct terminator *create(const struct queue_set *queues)
{
    struct wait_notify *self = memory_allocate_aligned(sizeof *self);
    if (!self)
        return NULL;
    self->base = (struct terminator){&wait_notify_terminator, queues};
    monitor_init(&self->monitor, queues->count);
    return &self->base;
}

static void destroy(struct terminator *terminator)
{
    monitor_release(monitor_of(terminator));
    free(terminator);
}

/* The end of a round leaves it ready for the next. */
static void reset(struct terminator *terminator)
{
    (void)terminator;
}

static bool has_visible_tasks(const void *queues)
{
    return queue_set_visible_tasks(queues, 1) > 0;
}

static bool offer(struct terminator *terminator)
{
    return !monitor_await_work(monitor_of(terminator), has_visible_tasks, terminator->queues,
                               &(struct stalls){0});
}

static void announce(struct terminator *terminator)
{
    monitor_notify(monitor_of(terminator));
}

const struct terminator_type wait_notify_terminator = {
    .name = "wait-notify",
    .summary = "idle workers wait on one monitor, and whoever makes work wakes one (OpenJ9)",
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .offer = offer,
    .announce = announce,
};
