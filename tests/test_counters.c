/* Many machines have no hardware counters, so the kernel's software events stand in for them. */
#include "support/rig.h"
#include "support/testing.h"

#include "host/counters.h"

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

static json_int_t of_worker(const json_t *sample, const char *key, size_t worker)
{
    return json_integer_value(
        json_array_get(json_object_get(json_object_get(sample, "per_worker"), key), worker));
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
    json_t *sample = json_object();
    pool_run(rig.pool, fault_on_worker_one, NULL); /* before the start, so it must not count */
    counters_start(counters);
    pool_run(rig.pool, fault_on_worker_one, NULL);
    counters_stop(counters);
    counters_to_sample(counters, sample);

    json_int_t faults = of_worker(sample, "page_faults", 1);
    assert_in_range(faults, PAGES, 20 * PAGES); /* a sanitizer adds faults of its own */
    assert_in_range(of_worker(sample, "page_faults", 0), 0, PAGES / 10);
    assert_true(of_worker(sample, "cpu_ns", 1) > 0);
    assert_true(json_is_null(json_object_get(sample, "cycles")));
    assert_non_null(counters_unavailable(counters));
    bool is_permitted = json_is_integer(json_object_get(sample, "instructions"));
    if (is_permitted) {
        assert_int_equal(get_count(sample, "instructions"), 0);
        assert_in_range(of_worker(sample, "tlb_misses", 1), faults - 50, faults + 50);
    }
    json_decref(sample);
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
