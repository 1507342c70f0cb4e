#include "trial/testbed.h"

#include "host/machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The kernel's count of huge pages in the heap's mappings; UINT64_MAX if it does not tell. */
static uint64_t huge_page_bytes(const struct heap *heap)
{
    static const char field[] = "AnonHugePages:";
    FILE *maps = open_file("/proc/self/smaps", "re");
    if (!maps)
        return UINT64_MAX;
    uint64_t bytes = 0;
    bool in_heap = false;
    char *line = NULL, *end;
    for (size_t capacity = 0; read_line(maps, &line, &capacity);) {
        uintptr_t start = strtoull(line, &end, 16);
        if (*end == '-')
            in_heap = start - (uintptr_t)heap->view.base < heap->view.bytes;
        else if (in_heap && strncmp(line, field, sizeof field - 1) == 0)
            bytes += strtoull(line + sizeof field - 1, NULL, 10) * KIB;
    }
    free(line);
    fclose(maps);
    return bytes;
}

/* Adds the partition's pages to `pages`. The kernel spills a partition that only prefers its node.
 */
static int locate_partition(struct trial *trial, const struct heap *heap,
                            const struct partition *partition, uint64_t pages[MAX_NODE_ID + 1])
{
    uint64_t own[MAX_NODE_ID + 1] = {0}, all = 0;
    int cause = memory_count_pages(
        heap->view.base + partition->first_region * heap->region_bytes,
        (partition->end_region - partition->first_region) * heap->region_bytes, own);
    for (int node = 0; node <= MAX_NODE_ID; node++) {
        pages[node] += own[node];
        all += own[node];
    }
    if (cause == 0 && heap->bind_errno == 0 && partition->node != NO_NODE &&
        own[partition->node] < all)
        trial_warn(trial, "numa-spilled",
                   "node %d had too little free memory: %.1f%% of its part of the heap lies on "
                   "other nodes, though copied_bytes_by_node counts it there",
                   partition->node, 100 * (double)(all - own[partition->node]) / (double)all);
    return cause;
}

/* Returns why the kernel refused to tell, or 0. */
static int report_page_nodes(struct trial *trial, const struct heap *heap, json_t *memory)
{
    uint64_t pages[MAX_NODE_ID + 1] = {0};
    int cause = 0;
    for (unsigned partition = 0; cause == 0 && partition < heap->partition_count; partition++)
        cause = locate_partition(trial, heap, &heap->partitions[partition], pages);
    json_object_set_new(memory, "pages_by_node", cause == 0 ? json_object() : json_null());
    for (int node = 0; cause == 0 && node <= MAX_NODE_ID; node++) {
        char key[16];
        snprintf(key, sizeof key, "%d", node);
        if (pages[node] > 0)
            set_count(json_object_get(memory, "pages_by_node"), key, pages[node]);
    }
    return cause;
}

static bool report_memory(struct trial *trial, const struct heap *heap,
                          const struct heap_config *config, struct evac_error *error)
{
    bool is_real = trial->topology->is_this_machine;
    const char *named = json_object_get(trial->params, "old_memory") ? "old-memory"
                        : json_object_get(trial->given, "memory")    ? "memory"
                                                                     : NULL;
    if (heap->bind_errno != 0 && named)
        return FAIL(error, "--%s: cannot bind the heap: %s", named,
                    is_real ? strerror(heap->bind_errno) : "the topology is made up");

    json_t *memory = object_member(trial->reply, "memory");
    uint64_t huge = huge_page_bytes(heap);
    set_count(memory, "heap_bytes", heap->view.bytes);
    set_count(memory, "huge_page_bytes", huge);
    json_object_set(memory, "bound", json_boolean(heap->bind_errno == 0));
    int locate_errno = report_page_nodes(trial, heap, memory);

    if (is_real && heap->bind_errno != 0)
        trial_warn(trial, "numa-refused",
                   "the kernel refused mbind (%s), as containers do without CAP_SYS_NICE: "
                   "pages lie where they were first touched%s",
                   strerror(heap->bind_errno),
                   locate_errno ? ", and move_pages will not say where" : "");
    else if (locate_errno != 0)
        trial_warn(trial, "numa-refused",
                   "the kernel refused move_pages (%s), so the pages' nodes are not confirmed",
                   strerror(locate_errno));
    uint64_t touched = config->initial_bytes ? config->initial_bytes : heap->view.bytes;
    if (config->huge_pages && huge < touched / 10 * 9 / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES)
        trial_warn(trial, "no-huge-pages",
                   "only %.0f%% of the heap is on huge pages; "
                   "see /sys/kernel/mm/transparent_hugepage/enabled",
                   100 * (double)huge / (double)touched);
    return true;
}

/* Touching more than a node has would set the kernel's out-of-memory killer going. */
static bool node_has_room(const struct heap_config *config, int node, struct evac_error *error)
{
    uint64_t bound = (config->node == node ? config->bytes - config->old_bytes : 0) +
                     (config->old_node == node ? config->old_bytes : 0);
    uint64_t available = node == NO_NODE ? 0 : node_available_bytes(node);
    return available == 0 || bound <= available ||
           FAIL(error, "%s of heap are bound to node %d, which has %s available",
                show_quantity((double)bound, UNIT_BYTES).text, node,
                show_quantity((double)available, UNIT_BYTES).text);
}

bool testbed_open(struct testbed *testbed, struct trial *trial, struct heap_demand demand,
                  struct evac_error *error)
{
    struct heap_config config = heap_config_for(trial->params, demand);
    *testbed = (struct testbed){.trial = trial};
    if (trial->topology->is_this_machine && !(node_has_room(&config, config.node, error) &&
                                              node_has_room(&config, config.old_node, error)))
        return false;
    testbed->heap = heap_create(&config, trial->pool, error);
    if (!testbed->heap || !report_memory(trial, testbed->heap, &config, error))
        return false;
    if (!define_classes(testbed->heap, &testbed->classes))
        return FAIL(error, "out of memory");
    if (!get_text(trial->params, "engine"))
        return true;
    struct engine_options options = engine_options_for(trial->params);
    testbed->collector =
        collector_create(testbed->heap, trial->pool,
                         engine_named(get_text(trial->params, "engine")), &options, error);
    if (trial->log) {
        char *params = spell_parameters(trial->params);
        phase_log_start(&testbed->log, trial->log, testbed->heap, params);
        free(params);
    }
    return testbed->collector != NULL;
}

void testbed_close(struct testbed *testbed)
{
    verifier_release(&testbed->verifier);
    collector_destroy(testbed->collector);
    heap_destroy(testbed->heap);
}

struct builder testbed_builder(const struct testbed *testbed)
{
    return (struct builder){.heap = testbed->heap,
                            .classes = testbed->classes,
                            .chains = get_count(testbed->trial->params, "chains"),
                            .array_length = get_count(testbed->trial->params, "array_length"),
                            .random = {get_count(testbed->trial->params, "seed")}};
}

bool check_ledger(const struct pause_record *record, struct evac_error *error)
{
    return record_ledger_balances(record) ||
           FAIL(error, "verification failed: %" PRIu64 " used bytes are not copies plus waste",
                record->values[METRIC_USED_BYTES]);
}

bool testbed_pause(struct testbed *testbed, const struct plan *plan, struct evac_error *error)
{
    const struct pause_record *record = &testbed->collector->record;
    counters_start(testbed->trial->counters);
    if (!collector_pause(testbed->collector, plan, error))
        return false;
    counters_stop(testbed->trial->counters);
    if (!check_ledger(record, error))
        return false;
    if (record->evacuation_failed && plan->fail_rate == 0 &&
        !json_object_get(testbed->trial->params, "marked_share"))
        trial_warn(testbed->trial, "evacuation-failed",
                   "the heap ran full in some pauses, which left objects in place; "
                   "a larger --heap avoids that");
    return true;
}

bool testbed_sample(struct testbed *testbed, const struct plan *plan, enum detail detail,
                    struct evac_error *error)
{
    if (testbed->log.file)
        phase_log_before(&testbed->log, testbed->heap);
    if (!testbed_pause(testbed, plan, error))
        return false;
    pause_to_sample(testbed->collector, detail, trial_add_sample(testbed->trial));
    if (testbed->log.file)
        phase_log_after(&testbed->log, testbed->collector);
    return true;
}

bool testbed_verify_before(struct testbed *testbed, struct evac_error *error)
{
    if (!verifier_before_pause(&testbed->verifier, testbed->heap, error))
        return false;
    json_object_set_new(
        testbed->trial->reply, "heap_checksum",
        json_sprintf("%016" PRIx64, graph_digest_checksum(&testbed->verifier.graph)));
    return true;
}

bool testbed_verify_after(struct testbed *testbed, enum pause_kind kind, const struct plan *plan,
                          struct evac_error *error)
{
    return verifier_after_pause(&testbed->verifier, testbed->collector, kind, plan, error) ||
           (!is_out_of_memory(error) && FAIL(error, "verification failed: %s", error->message));
}

bool testbed_verified_pause(struct testbed *testbed, const struct plan *plan,
                            struct evac_error *error)
{
    return testbed_verify_before(testbed, error) && testbed_pause(testbed, plan, error) &&
           testbed_verify_after(testbed, testbed->collector->record.kind, plan, error);
}

bool fail_heap_full(const struct testbed *testbed, struct evac_error *error)
{
    return FAIL(error, "the heap of %s is full; give a larger --heap",
                show_quantity((double)testbed->heap->view.bytes, UNIT_BYTES).text);
}

bool testbed_repeat(struct testbed *testbed, const struct repeated_pause *pause,
                    struct evac_error *error)
{
    for (unsigned round = 0;; round++) {
        struct plan plan = plan_for(testbed->trial->params);
        heap_reset(testbed->heap);
        if (!pause->build(testbed, &plan, pause->context))
            return fail_heap_full(testbed, error);
        /* No check() follows this one: it would write into the last sample. */
        if (round > testbed->trial->samples)
            return testbed_verified_pause(testbed, &plan, error);
        bool done = round == 0 ? testbed_pause(testbed, &plan, error)
                               : testbed_sample(testbed, &plan, pause->detail, error);
        if (!done || !pause->check(testbed, pause->context, error))
            return false;
    }
}
