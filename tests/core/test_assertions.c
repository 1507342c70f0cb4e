/* A broken invariant is reported, at each level. NDEBUG must not silence any of them. */
#define NDEBUG
#ifndef EVAC_ASSERTIONS
#define EVAC_ASSERTIONS
#endif

#include "support/rig.h"
#include "support/testing.h"

#include "engine/forwarding.h"
#include "heap/regions.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_aborts(void (*misstep)(void), const char *condition)
{
    FILE *errors = tmpfile();
    assert_has_memory(errors);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(fileno(errors), STDERR_FILENO);
        misstep();
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    char message[512] = {0};
    assert_true(pread(fileno(errors), message, sizeof message - 1, 0) > 0);
    assert_contains(message, condition);
    fclose(errors);
}

static void overrun_a_plab(void)
{
    char buffer[64];
    labs_retire(&(struct labs){.old = {.top = buffer + 32, .end = buffer}});
}

static void a_guarantee_aborts_in_every_build(void **state)
{
    assert_aborts(overrun_a_plab, "lab->top <= lab->end");
}

static void forward_twice(void)
{
    struct object original = {MARK_UNLOCKED}, copy = {0};
    for (int turn = 0; turn < 2; turn++)
        try_forward(&original, &(uint64_t){object_mark(&original)},
                    forwarding_to(&copy, SPACE_OLD));
}

static void an_assert_aborts_in_a_test_build(void **state)
{
    assert_aborts(forward_twice, "!mark_is_forwarded(*mark)");
}

static void drain_with_a_false_failure(struct engine *engine, struct thread_state *state)
{
    g1_engine.drain_and_terminate(engine, state);
    state->failed_objects++;
}

static void flush_with_a_stray_region(struct thread_state *state)
{
    flush_labs(state);
    region_take(state->heap, REGION_EDEN, 0);
}

static void assert_pause_fails(const struct engine_type *engine, const char *message)
{
    struct rig rig = rig_open((struct rig_config){engine, 1});
    rig_add_root(&rig, rig_list(&rig, 10));
    struct plan plan = young_plan();
    struct evac_error error;
    assert_false(collector_pause(rig.collector, &plan, &error));
    assert_contains(error.message, message);
    rig_close(&rig);
}

static void a_pause_reports_its_broken_invariants(void **state)
{
    struct engine_type faulty = g1_engine;
    faulty.drain_and_terminate = drain_with_a_false_failure;
    assert_pause_fails(&faulty, "no region was kept");
    faulty = g1_engine;
    faulty.flush = flush_with_a_stray_region;
    assert_pause_fails(&faulty, "the young regions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_guarantee_aborts_in_every_build),
        cmocka_unit_test(an_assert_aborts_in_a_test_build),
        cmocka_unit_test(a_pause_reports_its_broken_invariants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
