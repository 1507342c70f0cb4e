#include "support/rig.h"

#include "support/testing.h"

struct rig rig_open(struct rig_config config)
{
    struct evac_error error;
    struct rig rig = {0};
    if (config.heap.bytes == 0)
        config.heap.bytes = 4 * MIB;
    if (config.heap.region_bytes == 0)
        config.heap.region_bytes = 64 * KIB;
    if (config.synthetic_topology)
        setenv("HWLOC_SYNTHETIC", config.synthetic_topology, 1);
    rig.topology = topology_load(&error);
    unsetenv("HWLOC_SYNTHETIC");
    assert_succeeds(rig.topology, error);
    rig.pool =
        pool_create(rig.topology, config.placement, config.workers ? config.workers : 1, &error);
    assert_succeeds(rig.pool, error);
    rig.heap = heap_create(&config.heap, rig.pool, &error);
    assert_succeeds(rig.heap, error);
    rig.collector = collector_create(rig.heap, rig.pool, config.engine ? config.engine : &g1_engine,
                                     &config.options, &error);
    assert_succeeds(rig.collector, error);
    rig.node_class = heap_define_instance_class(rig.heap, 2, 0);
    assert_has_memory(rig.node_class);
    return rig;
}

void rig_close(struct rig *rig)
{
    collector_destroy(rig->collector);
    heap_destroy(rig->heap);
    pool_destroy(rig->pool);
    topology_destroy(rig->topology);
}

struct object *rig_new(struct rig *rig, uint32_t class_index, uint32_t length)
{
    struct object *object = heap_allocate(rig->heap, class_index, length);
    assert_non_null(object);
    return object;
}

struct slot *rig_slot(const struct rig *rig, const struct object *holder, size_t index)
{
    return slot_of_object(&rig->heap->view, holder, index);
}

struct object *rig_load(const struct rig *rig, const struct object *holder, size_t index)
{
    return load_reference(&rig->heap->view, holder, index);
}

void rig_store(struct rig *rig, struct object *holder, size_t index, struct object *target)
{
    heap_store(rig->heap, rig_slot(rig, holder, index), target);
}

void rig_store_raw(struct rig *rig, struct object *holder, size_t index, struct object *target)
{
    slot_store(rig->heap->view.layout, rig_slot(rig, holder, index), target);
}

size_t rig_node_bytes(const struct rig *rig)
{
    return class_bytes(&rig->heap->view.classes[rig->node_class], 0);
}

static struct object *with_children(struct rig *rig, struct object *node, struct object *left,
                                    struct object *right)
{
    assert_non_null(node);
    rig_store(rig, node, 0, left);
    rig_store(rig, node, 1, right);
    return node;
}

struct object *rig_node(struct rig *rig, struct object *left, struct object *right)
{
    return with_children(rig, heap_allocate(rig->heap, rig->node_class, 0), left, right);
}

struct object *rig_old_node(struct rig *rig, struct object *left, struct object *right)
{
    return with_children(rig, heap_allocate_old(rig->heap, rig->node_class, 0), left, right);
}

struct object *rig_list(struct rig *rig, size_t nodes)
{
    struct object *head = NULL;
    for (size_t i = 0; i < nodes; i++)
        head = rig_node(rig, head, NULL);
    return head;
}

struct object *rig_tree(struct rig *rig, unsigned depth)
{
    if (depth == 0)
        return NULL;
    struct object *left = rig_tree(rig, depth - 1);
    return rig_node(rig, left, rig_tree(rig, depth - 1));
}

size_t rig_add_root(struct rig *rig, struct object *target)
{
    assert_has_memory(root_set_add(&rig->heap->roots, target));
    return rig->heap->roots.count - 1;
}

struct object *rig_root(const struct rig *rig, size_t index)
{
    return root_load(&rig->heap->roots, index);
}

const uint64_t *rig_pause(struct rig *rig, const struct plan *plan)
{
    struct evac_error error;
    struct verifier verifier = {0};
    const struct pause_record *record = &rig->collector->record;
    assert_succeeds(verifier_before_pause(&verifier, rig->heap, &error), error);
    assert_succeeds(collector_pause(rig->collector, plan, &error), error);
    assert_succeeds(verifier_after_pause(&verifier, rig->collector, record->kind, plan, &error),
                    error);
    verifier_release(&verifier);
    return record->values;
}

const uint64_t *rig_young_pause(struct rig *rig)
{
    struct plan plan = young_plan();
    return rig_pause(rig, &plan);
}

int rig_run_tests(const struct CMUnitTest *tests, size_t count)
{
    static const char *const names[LAYOUT_KINDS] = {"wide", "compressed", "compact"};
    int failed = 0;
    for_each_layout (layout) {
        struct CMUnitTest in_layout[count];
        for (size_t i = 0; i < count; i++) {
            in_layout[i] = tests[i];
            in_layout[i].initial_state = &layout;
        }
        print_message("In the %s layout:\n", names[layout]);
        failed += cmocka_run_group_tests_name(names[layout], in_layout, NULL, NULL);
    }
    return failed;
}
