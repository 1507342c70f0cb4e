#include "scenes/task_graph.h"

#include "platform/random.h"

static size_t one_child(size_t index)
{
    (void)index;
    return 1;
}

static size_t two_children(size_t index)
{
    (void)index;
    return 2;
}

/* A chain, whose last task spawns a crowd of leaves and the start of the next chain. */
static size_t chain_then_burst(size_t index)
{
    enum { CHAIN = 4096, LEAVES = MAX_CHILDREN - 1 };
    size_t position = index % (CHAIN + LEAVES);
    return position < CHAIN - 1 ? 1 : position == CHAIN - 1 ? MAX_CHILDREN : 0;
}

static const struct pattern patterns[] = {
    {"none", "no task at all: the bare cost of agreeing", NULL},
    {"chain", "one long chain: all workers but one are idle", one_child},
    {"bursts", "a chain that fans out now and then", chain_then_burst},
    {"balanced", "a binary tree: work for all until the end", two_children},
};

static const struct pattern *pattern_at(size_t index)
{
    return index < COUNT_OF(patterns) ? &patterns[index] : NULL;
}

static DEFINE_NAMES(pattern_name_at, pattern_at);
DEFINE_PARAMETER(pattern, "how the tasks depend on each other",
                 .choices = {.name_at = pattern_name_at}, .is_input = true);
DEFINE_PARAMETER(tasks, "tasks in a phase", .min = 1, .max = 1e8);

const struct pattern *pattern_of(const struct params *params)
{
    return pattern_at(param_choice(params, &pattern_parameter));
}

struct task_node *build_task_graph(const struct pattern *pattern, size_t count)
{
    struct task_node *tasks = allocate(count, sizeof *tasks);
    for (size_t index = 0, next_free = 1; index < count; index++) {
        tasks[index].children = &tasks[next_free];
        tasks[index].child_count =
            (uint32_t)min_size(pattern->children_of(index), count - next_free);
        tasks[index].payload[0] = index;
        next_free += tasks[index].child_count;
    }
    return tasks;
}

void run_task_node(struct task_node *task)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(task->payload); i++)
        task->payload[i] = hash = mix_bits(hash ^ task->payload[i]);
    task->runs++;
}
