/* The deque, work donation and the buffers, one thread at a time. The pause tests cover races. */
#include "support/rig.h"
#include "support/testing.h"

#include "engine/g1/plab_sizing.h"
#include "platform/random.h"
#include "work/donation.h"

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
    assert_true(task_stack_init(&exchange.stacks[0]) && task_stack_init(&exchange.stacks[1]));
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
        cmocka_unit_test(undo_is_free_only_inside_the_buffer),
        cmocka_unit_test(plab_size_follows_a_fifth_of_the_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
