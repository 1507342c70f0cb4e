/* Many machines have no hardware counters, so the kernel's software events stand in for them. */
#include "support/rig.h"
#include "support/testing.h"

#include "trial/counter_metrics.h"

#include <linux/perf_event.h>
#include <unistd.h>

enum { PAGES = 2000 };

static void fault_on_worker_one(void *context, unsigned worker)
{
    size_t bytes = PAGES * (size_t)sysconf(_SC_PAGESIZE);
    if (worker != 1)
        return;
    void *memory = memory_map(bytes, 0);
    memory_advise_huge_pages(memory, bytes, false);
    memory_touch(memory, bytes);
    memory_unmap(memory, bytes);
}

static uint64_t of_worker(const struct sample *sample, const struct metric *metric, size_t worker)
{
    const struct numbers *values = sample_per_worker(sample, metric);
    assert_non_null(values);
    assert_int_equal(values->count, 2);
    return (uint64_t)values->items[worker];
}

static void each_worker_counts_its_own_events(void **state)
{
    static const struct perf_event events[HARDWARE_COUNTERS] = {
        {PERF_TYPE_SOFTWARE, UINT32_MAX}, /* refused, so the next must lead the group */
        {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS},
        {PERF_TYPE_SOFTWARE, UINT32_MAX},
        {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    };
    struct rig rig = rig_open((struct rig_config){.workers = 2});
    struct counters *counters = counters_open(rig.pool, events);
    struct sample sample = {0};
    pool_run(rig.pool, fault_on_worker_one, NULL); /* before the start, so it must not count */
    counters_start(counters);
    pool_run(rig.pool, fault_on_worker_one, NULL);
    counters_stop(counters);
    sample_add_counters(&sample, counters, 2);

    uint64_t faults = of_worker(&sample, &page_faults_metric, 1);
    assert_in_range(faults, PAGES, 20 * PAGES); /* a sanitizer adds faults of its own */
    assert_in_range(of_worker(&sample, &page_faults_metric, 0), 0, PAGES / 10);
    assert_true(sample_value(&sample, &page_faults_metric) >= (double)faults);
    assert_true(of_worker(&sample, &cpu_ns_metric, 1) > 0);
    assert_true(isnan(sample_value(&sample, &cycles_metric)));
    assert_null(sample_per_worker(&sample, &cycles_metric));
    assert_non_null(counters_unavailable(counters));
    bool is_permitted = !isnan(sample_value(&sample, &instructions_metric));
    if (is_permitted) {
        assert_true(sample_value(&sample, &instructions_metric) == 0);
        assert_in_range(of_worker(&sample, &tlb_misses_metric, 1), faults - 50, faults + 50);
    }
    sample_release(&sample);
    counters_close(counters);
    rig_close(&rig);
    if (!is_permitted)
        skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_worker_counts_its_own_events)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
