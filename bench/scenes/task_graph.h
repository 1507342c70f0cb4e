/* Small tasks that spawn each other, for measuring work sharing and termination with no heap. */
#pragma once

#include "model/params.h"

extern const struct parameter pattern_parameter, tasks_parameter;

struct task_node {
    struct task_node *children;
    uint32_t child_count;
    uint32_t runs;
    uint64_t payload[6];
};

struct pattern {
    const char *name;
    const char *summary;
    /* How many tasks the task at this index spawns. They take the next free indexes. */
    size_t (*children_of)(size_t index);
};

const struct pattern *pattern_of(const struct params *params);

enum { MAX_CHILDREN = 1024 };

/* The first task leads to all the others. Free it. */
struct task_node *build_task_graph(const struct pattern *pattern, size_t count);

/* Hashes the task's payload, which takes about as long as copying a small object. */
void run_task_node(struct task_node *task);
