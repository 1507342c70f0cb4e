/* The advice, on made-up stops that each break one thing in a healthy JVM. */
#include "support/testing.h"

#include "analysis/advice/advice.h"
#include "benchmarks/benchmarks.h"
#include "benchmarks/registry.h"

#define MS 1e6

/* 20 pauses of 40 ms in 20 s, on 4 threads and 4 CPUs, that leave 100 MiB of 1 GiB in use. */
static struct bench_case *healthy_jvm(const char *format)
{
    struct bench_case *run = case_create(&replay_benchmark, &(struct params){0});
    run->log_format = format;
    run->logged = allocate(1, sizeof *run->logged);
    *run->logged = (struct logged_jvm){.end_ns = 20000 * MS,
                                       .cpus = 4,
                                       .workers = 4,
                                       .heap_limit_bytes = GIB,
                                       .region_bytes = MIB,
                                       .pause_goal_ns = NAN};
    for (size_t i = 0; i < 20; i++) {
        struct sample sample = {0};
        sample_set(&sample, PAUSE_METRIC(EVACUATE_NS), 38 * MS);
        sample_set(&sample, PAUSE_METRIC(OBJECT_COPY_NS), 30 * MS);
        sample_set(&sample, PAUSE_METRIC(SCAN_HEAP_ROOTS_NS), 2 * MS);
        sample_set(&sample, PAUSE_METRIC(TERMINATION_NS), 0);
        sample_set(&sample, PAUSE_METRIC(REFERENCE_PROCESSING_NS), 1 * MS);
        sample_set(&sample, PAUSE_METRIC(EDEN_REGIONS), 512);
        APPEND(run->samples, sample);
        APPEND(run->logged->stops, {.kind = STOP_YOUNG,
                                    .sample = i,
                                    .duration_ns = 40 * MS,
                                    .heap_before_bytes = 612 * MIB,
                                    .heap_after_bytes = 100 * MIB,
                                    .heap_capacity_bytes = GIB,
                                    .workers = 4,
                                    .user_ns = 150 * MS});
    }
    return run;
}

static void set_in_all(struct bench_case *run, const struct metric *metric, double value)
{
    FOR_EACH (sample, run->samples)
        sample_set(sample, metric, value);
}

static struct bench_case *with_full(const char *format, const char *cause, double left_mib)
{
    struct bench_case *run = healthy_jvm(format);
    APPEND(run->logged->stops, {.kind = STOP_FULL,
                                .cause = cause,
                                .sample = NO_SAMPLE,
                                .duration_ns = 500 * MS,
                                .heap_before_bytes = 1020 * MIB,
                                .heap_after_bytes = left_mib * MIB,
                                .heap_capacity_bytes = GIB});
    return run;
}

static const char *advice_on(const struct bench_case *run)
{
    AUTO_FREE struct findings findings = {0};
    add_advice(run, &findings);
    const char *text = NULL;
    FOR_EACH (finding, findings)
        append_text(&text, "\n", "%s", finding->text);
    return text;
}

static void assert_advice(const struct bench_case *run, const char *cause, const char *remedy)
{
    const char *advice = advice_on(run);
    assert_contains(advice, format_text("Likely cause: %s.", cause));
    assert_contains(advice, remedy);
    assert_null(strstr(advice, "healthy"));
}

static void only_a_log_with_no_symptom_is_healthy(void **state)
{
    struct bench_case *run = healthy_jvm("unified");
    assert_contains(advice_on(run), "looks healthy");
    assert_null(strstr(advice_on(run), "Not checked"));

    run->logged->pause_goal_ns = 20 * MS;
    assert_advice(run, "much survives each pause", "-XX:MaxNewSize=256m");
    run->logged->pause_goal_ns = NAN;
    run->logged->end_ns = 4000 * MS;
    assert_advice(run, "much survives each pause", "-Xmx2g");

    FOR_EACH (stop, run->logged->stops)
        stop->sample = NO_SAMPLE;
    run->samples.count = 0;
    assert_contains(advice_on(run), "no clear cause, but the JVM is stopped for 20% of the time");
    assert_contains(advice_on(run),
                    "old-to-young writes and reference processing. Log with -Xlog:");

    run->logged->stops.count = 1;
    assert_contains(advice_on(run), "too few to judge");
}

static void a_full_collection_is_put_down_to_its_cause(void **state)
{
    assert_advice(with_full("unified", "G1 Compaction Pause", 1000), "the heap is too small",
                  "-Xmx3g");
    assert_advice(with_full("print-details", NULL, 100), "the heap is too small for its peaks",
                  "-Xmx2g");
    assert_advice(with_full("unified", CAUSE_SYSTEM_GC, 100), "calls of System.gc()",
                  "-XX:+ExplicitGCInvokesConcurrent");
    assert_advice(with_full("balanced", CAUSE_SYSTEM_GC, 100), "calls of System.gc()",
                  "-Xdisableexplicitgc");
    assert_advice(with_full("print-details", CAUSE_METADATA, 100),
                  "class metadata outgrows its threshold", "-XX:MetaspaceSize");
    assert_null(strstr(advice_on(with_full("unified", "Heap Dump Initiated GC", 100)), "small"));
}

static void a_crowded_heap_is_too_small_before_it_runs_out(void **state)
{
    struct bench_case *run = healthy_jvm("unified");
    run->logged->heap_limit_bytes = 16.0 * GIB;
    FOR_EACH (stop, run->logged->stops)
        stop->heap_after_bytes = 14.0 * GIB;
    assert_advice(run, "the heap is too small", "-Xmx31g");
}

static void threads_are_set_against_the_jvms_default(void **state)
{
    struct bench_case *run = healthy_jvm("unified");
    run->logged->cpus = 32;
    assert_advice(run, "too few GC threads", "-XX:ParallelGCThreads=23.");
    assert_contains(advice_on(run), "app.snapshot --engine g1 --workers 4,23");
    run->log_format = "balanced";
    assert_advice(run, "too few GC threads", "-Xgcthreads32.");
    assert_null(strstr(advice_on(run), "-XX:"));

    run->log_format = "print-details";
    run->logged->cpus = NAN;
    assert_contains(advice_on(run), "looks healthy");
    run->logged->workers = 1;
    assert_advice(run, "one GC thread", "If it has two or more, try -XX:ParallelGCThreads=2.");
}

static void idle_workers_are_not_starved_ones(void **state)
{
    struct bench_case *run = healthy_jvm("unified");
    FOR_EACH (stop, run->logged->stops)
        stop->user_ns = 40 * MS;
    assert_advice(run, "CPU starvation", "-XX:ParallelGCThreads=2.");
    FOR_EACH (stop, run->logged->stops)
        stop->evacuation_failed = true;
    assert_null(strstr(advice_on(run), "starvation"));
    FOR_EACH (stop, run->logged->stops)
        stop->evacuation_failed = false;
    set_in_all(run, PAUSE_METRIC(TERMINATION_NS), 28 * MS);
    assert_contains(advice_on(run), "looks healthy");

    FOR_EACH (stop, run->logged->stops)
        stop->system_ns = 100 * MS;
    assert_advice(run, "time in the kernel", "-XX:+AlwaysPreTouch");
}

static void the_region_size_is_twice_the_humongous_objects(void **state)
{
    struct bench_case *run = healthy_jvm("unified");
    FOR_EACH (stop, run->logged->stops) {
        stop->cause = CAUSE_HUMONGOUS;
        stop->humongous_regions_before = 300;
    }
    assert_advice(run, "humongous churn", "The log lacks their sizes");
    set_in_all(run, PAUSE_METRIC(HUMONGOUS_RECLAIMED), 100);
    assert_advice(run, "humongous churn", "-XX:G1HeapRegionSize=8m");
    set_in_all(run, PAUSE_METRIC(HUMONGOUS_RECLAIMED), 3);
    assert_advice(run, "humongous churn", "No region size");
}

static void a_phase_is_named_with_the_flag_of_its_release(void **state)
{
    struct bench_case *run = healthy_jvm("print-details");
    set_in_all(run, PAUSE_METRIC(REFERENCE_PROCESSING_NS), 15 * MS);
    assert_advice(run, "slow reference processing", "Try -XX:+ParallelRefProcEnabled.");

    set_in_all(run, PAUSE_METRIC(LOG_BUFFERS_NS), 18 * MS);
    assert_advice(run, "heavy old-to-young writes", "takes 50% of the young pauses");
    assert_contains(advice_on(run), "Second cause: slow reference processing");
    FOR_EACH (stop, run->logged->stops)
        stop->kind = STOP_MIXED;
    assert_null(strstr(advice_on(run), "writes"));
}

int main(void)
{
    register_builtins();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_log_with_no_symptom_is_healthy),
        cmocka_unit_test(a_full_collection_is_put_down_to_its_cause),
        cmocka_unit_test(a_crowded_heap_is_too_small_before_it_runs_out),
        cmocka_unit_test(threads_are_set_against_the_jvms_default),
        cmocka_unit_test(idle_workers_are_not_starved_ones),
        cmocka_unit_test(the_region_size_is_twice_the_humongous_objects),
        cmocka_unit_test(a_phase_is_named_with_the_flag_of_its_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
