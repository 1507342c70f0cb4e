/* The deque, work donation on made-up machines, and the buffers. */
#include "support/rig.h"
#include "support/testing.h"

#include "engine/g1/plab_sizing.h"
#include "platform/random.h"
#include "work/donation.h"

#include <sched.h>

static void the_deque_matches_an_array(void **state)
{
    enum { CELLS = 8, STEPS = 20000 };
    struct deque *deque = memory_allocate_aligned(deque_bytes(CELLS));
    deque->mask = CELLS - 1;
    static char tasks[STEPS];
    static void *model[STEPS];
    size_t oldest = 0, end = 0;
    struct random random = {1};
    for (size_t step = 0; step < STEPS; step++) {
        uint64_t action = random_below(&random, 4);
        if (action < 2) {
            bool has_room = end - oldest < CELLS - 2;
            assert_int_equal(deque_push_owner(deque, &tasks[step]), has_room);
            if (has_room)
                model[end++] = &tasks[step];
        } else if (action == 2) {
            assert_ptr_equal(deque_pop_owner(deque, 0), end > oldest ? model[--end] : NULL);
        } else {
            assert_ptr_equal(deque_steal(deque), end > oldest ? model[oldest++] : NULL);
        }
        assert_int_equal(deque_size_hint(deque), end - oldest);
    }
    free(deque);
}

struct exchange {
    struct donation *donation;
    struct task_stack stacks[2];
    uintptr_t received[4];
    struct work_stats stats[2];
};

static void exchange_tasks(void *context, unsigned worker)
{
    struct exchange *exchange = context;
    struct task_stack *stack = &exchange->stacks[worker];
    for (uintptr_t task = 0; worker == 0 && task < 9; task++)
        *stack->top++ = (struct task){task, 0};
    while (worker == 0 && donation_give(exchange->donation, 0, stack) == 0)
        sched_yield();
    while (donation_await(exchange->donation, worker, stack, &exchange->stats[worker]))
        for (size_t i = 0; i < 4 && exchange->stats[worker].steals == 1; i++)
            exchange->received[i] = stack->bottom[i].first;
}

static void donation_deals_out_the_oldest_tasks(void **state)
{
    struct rig rig = rig_open((struct rig_config){.workers = 2});
    struct exchange exchange = {.donation = donation_create(rig.pool)};
    for (unsigned worker = 0; worker < 2; worker++)
        assert_true(task_stack_init(&exchange.stacks[worker], rig.pool, worker));
    donation_reset(exchange.donation);
    pool_run(rig.pool, exchange_tasks, &exchange);
    assert_memory_equal(exchange.received, ((uintptr_t[]){0, 2, 4, 6}), sizeof exchange.received);
    assert_int_equal(exchange.stats[0].termination_attempts, 1);
    assert_int_equal(exchange.stats[1].termination_attempts, exchange.stats[1].steals + 1);
    task_stack_release(&exchange.stacks[0]);
    task_stack_release(&exchange.stacks[1]);
    donation_destroy(exchange.donation);
    rig_close(&rig);
}

static const struct machine {
    const char *topology;
    enum placement placement;
    unsigned workers;
} machines[] = {
    {"pack:1 l3:1 core:4 pu:1", PLACEMENT_COMPACT, 3},
    {"pack:1 l3:1 core:65 pu:1", PLACEMENT_COMPACT, 65},
    {"pack:2 numa:2 l3:3 core:6 pu:2", PLACEMENT_SCATTER, 130},
    {"pack:1 l2:130 core:1 pu:1", PLACEMENT_COMPACT, 130}, /* more caches than a word has bits */
    {"pack:2 numa:4 l3:2 core:32 pu:2", PLACEMENT_COMPACT, 1024},
};

static void on_each_machine(void (*test)(struct pool *pool))
{
    for (const struct machine *at = machines; at < machines + COUNT_OF(machines); at++) {
        struct evac_error error;
        setenv("HWLOC_SYNTHETIC", at->topology, 1);
        struct topology *topology = topology_load(&error);
        unsetenv("HWLOC_SYNTHETIC");
        assert_succeeds(topology, error);
        struct pool *pool = pool_create(topology, at->placement, at->workers, &error);
        assert_succeeds(pool, error);
        test(pool);
        pool_destroy(pool);
        topology_destroy(topology);
    }
}

enum distance { SAME_CACHE, SAME_NODE, REMOTE, NOBODY };

static enum distance distance(const struct pool *pool, unsigned first, unsigned second)
{
    const struct place *a = pool->workers[first].place, *b = pool->workers[second].place;
    return a->node != b->node ? REMOTE : a->cache != b->cache ? SAME_NODE : SAME_CACHE;
}

/* One thread plays all workers, against an array of flags. It ends when the last goes idle. */
static void play_against_flags(struct pool *pool)
{
    struct idle_tree *tree = idle_tree_create(pool);
    struct random random = {pool->size};
    bool is_idle[MAX_WORKERS] = {0};
    idle_tree_reset(tree);
    for (unsigned busy = pool->size, step = 0; busy > 0; step++) {
        unsigned worker = (unsigned)random_below(&random, pool->size);
        while (is_idle[worker])
            worker = (worker + 1) % pool->size;
        enum distance nearest = NOBODY;
        for (unsigned other = 0; other < pool->size; other++)
            if (is_idle[other] && distance(pool, worker, other) < nearest)
                nearest = distance(pool, worker, other);
        assert_int_equal(idle_tree_is_alone(tree, worker), busy == 1);
        assert_int_equal(idle_tree_has_waiting(tree, worker), nearest != NOBODY);

        /* Idleness rises and falls twice, and then rises for good. */
        unsigned round = step / (3 * pool->size);
        bool is_falling = round == 1 || round == 3;
        if ((random_below(&random, 4) > 0) == is_falling || (busy == 1 && round < 4)) {
            int receiver = idle_tree_claim(tree, worker);
            assert_int_equal(receiver == NO_WORKER, nearest == NOBODY);
            if (receiver == NO_WORKER)
                continue;
            assert_true(is_idle[receiver]);
            assert_int_equal(distance(pool, worker, (unsigned)receiver), nearest);
            is_idle[receiver] = false;
            busy++;
        } else {
            assert_int_equal(idle_tree_enter(tree, worker), --busy == 0);
            idle_tree_advertise(tree, worker);
            is_idle[worker] = true;
        }
    }
    idle_tree_destroy(tree);
}

static void a_donor_claims_the_nearest_idle_worker(void **state)
{
    on_each_machine(play_against_flags);
}

static void idle_briefly(struct pool *pool)
{
    struct idle_tree *tree = idle_tree_create(pool);
    idle_tree_reset(tree);
    const struct idle_group *leaf = tree->members[0].leaf;
    assert_in_range(leaf->child_count, 1, 16);
    if (leaf->parent && leaf->child_count > 1) {
        uint64_t root_before = tree->root->busy;
        assert_false(idle_tree_enter(tree, 0));
        unsigned aware = 0;
        for (unsigned worker = 1; worker < pool->size; worker++)
            aware += idle_tree_has_waiting(tree, worker);
        assert_int_equal(aware, leaf->child_count - 1);
        assert_int_equal(idle_tree_claim(tree, leaf->children[1].worker), 0);
        assert_int_equal(tree->root->busy, root_before);
    }
    idle_tree_destroy(tree);
}

static void brief_idleness_stays_in_its_leaf(void **state)
{
    on_each_machine(idle_briefly);
}

static void give_to_all(struct pool *pool)
{
    struct donation *donation = donation_create(pool);
    struct task_stack stack;
    assert_true(task_stack_init(&stack, pool, 0));
    donation_reset(donation);
    for (unsigned worker = 1; worker < pool->size; worker++)
        idle_tree_enter(donation->idle, worker);
    stack.top += 401;
    assert_int_equal(donation_give(donation, 0, &stack), 200);
    assert_int_equal(task_stack_size(&stack), 201);
    task_stack_release(&stack);
    donation_destroy(donation);
}

static void a_donor_keeps_half_however_many_wait(void **state)
{
    on_each_machine(give_to_all);
}

enum { TASKS = 20000 };

/* Task n makes tasks 2n and 2n + 1. */
struct phase {
    struct donation *donation;
    struct task_stack stacks[MAX_WORKERS];
    struct work_stats stats[MAX_WORKERS];
    atomic_uint runs[TASKS];
    atomic_size_t unfinished;
    atomic_uint wrongly_alone, early_exits;
};

static void run_tasks(void *context, unsigned worker)
{
    struct phase *phase = context;
    struct task_stack *stack = &phase->stacks[worker];
    if (worker == 0)
        *stack->top++ = (struct task){1, 0};
    while (worker == 0 && !donation_is_alone(phase->donation, 0))
        sched_yield();
    do {
        while (task_stack_size(stack) > 0) {
            if (donation_give(phase->donation, worker, stack) > 0)
                sched_yield();
            phase->wrongly_alone += donation_is_alone(phase->donation, worker) &&
                                    phase->unfinished != task_stack_size(stack);
            uintptr_t task = (--stack->top)->first;
            phase->runs[task]++;
            for (uintptr_t child = 2 * task; child <= 2 * task + 1 && child < TASKS; child++) {
                *stack->top++ = (struct task){child, 0};
                phase->unfinished++;
            }
            phase->unfinished--;
        }
    } while (donation_await(phase->donation, worker, stack, &phase->stats[worker]));
    phase->early_exits += phase->unfinished > 0;
}

static void run_a_phase(struct pool *pool)
{
    struct phase *phase = calloc(1, sizeof *phase);
    phase->donation = donation_create(pool);
    phase->unfinished = 1;
    for (unsigned worker = 0; worker < pool->size; worker++)
        assert_true(task_stack_init(&phase->stacks[worker], pool, worker));
    donation_reset(phase->donation);
    pool_run(pool, run_tasks, phase);

    for (size_t task = 1; task < TASKS; task++)
        assert_int_equal(phase->runs[task], 1);
    assert_int_equal(phase->wrongly_alone, 0);
    assert_int_equal(phase->early_exits, 0);
    uint64_t batches = 0;
    for (unsigned worker = 0; worker < pool->size; worker++) {
        batches += phase->stats[worker].steals;
        task_stack_release(&phase->stacks[worker]);
    }
    assert_true(batches > 0);
    donation_destroy(phase->donation);
    free(phase);
}

static void every_task_runs_once_and_nobody_leaves_early(void **state)
{
    on_each_machine(run_a_phase);
}

static void undo_is_free_only_inside_the_buffer(void **state)
{
    struct rig rig = rig_open((struct rig_config){0});
    struct labs labs = {.destinations = &rig.collector->destinations,
                        .desired_bytes = {1024, 1024}};
    destinations_open(labs.destinations, UINT32_MAX);

    /* (80 + 16) x 100 < 1024 x 10, so it gets a buffer; 88 bytes would not. */
    struct allocation small = labs_allocate_slowly(&labs, SPACE_SURVIVOR, 0, 80);
    assert_int_equal(labs.stats[SPACE_SURVIVOR].refills, 1);
    labs_undo(&labs, small, 0, 80);
    assert_ptr_equal(labs.survivor[0].top, small.object);
    assert_int_equal(labs.stats[SPACE_SURVIVOR].undo_waste_bytes, 0);

    struct allocation direct = labs_allocate_slowly(&labs, SPACE_OLD, 0, 88);
    assert_int_equal(labs.stats[SPACE_OLD].refills, 0);
    labs_undo(&labs, direct, 0, 88);
    assert_int_equal(labs.stats[SPACE_OLD].direct_bytes, 88);
    assert_int_equal(labs.stats[SPACE_OLD].undo_waste_bytes, 88);
    assert_int_equal(object_class_index(rig.heap->view.layout, direct.object), CLASS_FILLER);
    rig_close(&rig);
}

static void plab_size_follows_a_fifth_of_the_use(void **state)
{
    struct plab_sizing sizing = plab_sizing_initial(SPACE_SURVIVOR);
    assert_int_equal(plab_sizing_bytes(&sizing, 2, MIB), 2048 * 8);

    struct lab_stats totals = {
        .allocated_bytes = 1100000, .wasted_bytes = 1000, .unused_bytes = 49000};
    plab_sizing_update(&sizing, &totals, 50000);
    assert_int_equal(plab_sizing_bytes(&sizing, 2, MIB), 100000); /* the first sample, whole */
    assert_int_equal(plab_sizing_bytes(&sizing, 1, 256 * KIB), 128 * KIB);

    plab_sizing_update(&sizing, &(struct lab_stats){0}, 4096);
    assert_int_equal(plab_sizing_bytes(&sizing, 1, MIB), 50000); /* a quarter is history */
    assert_int_equal(plab_sizing_bytes(&sizing, 100, MIB), 258 * 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_deque_matches_an_array),
        cmocka_unit_test(donation_deals_out_the_oldest_tasks),
        cmocka_unit_test(a_donor_claims_the_nearest_idle_worker),
        cmocka_unit_test(brief_idleness_stays_in_its_leaf),
        cmocka_unit_test(a_donor_keeps_half_however_many_wait),
        cmocka_unit_test(every_task_runs_once_and_nobody_leaves_early),
        cmocka_unit_test(undo_is_free_only_inside_the_buffer),
        cmocka_unit_test(plab_size_follows_a_fifth_of_the_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
