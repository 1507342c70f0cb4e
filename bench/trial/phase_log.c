#include "trial/phase_log.h"

#include "heap/regions.h"
#include "platform/clock.h"
#include "trial/phase_rows.h"

#include <inttypes.h>

static double in_ms(uint64_t ns)
{
    return (double)ns / NS_PER_MS;
}

static void decorate(const struct phase_log *log, uint64_t at_ns, const char *level,
                     const char *tags)
{
    fprintf(log->file, "[%.3fs][%-5s][%-12s] ", in_ms(at_ns - log->start_ns) / 1000, level, tags);
}

/* One pause's lines. */
struct entry {
    const struct phase_log *log;
    const struct collector *collector;
    uint64_t at_ns;
};

static FILE *begin_line(const struct entry *entry, const char *level, const char *tags)
{
    decorate(entry->log, entry->at_ns, level, tags);
    fprintf(entry->log->file, "GC(%u) ", entry->log->next_id);
    return entry->log->file;
}

void phase_log_start(struct phase_log *log, FILE *file, const struct heap *heap, unsigned release,
                     const char *description)
{
    *log = (struct phase_log){.file = file, .release = release, .start_ns = now_ns()};
    decorate(log, log->start_ns, "info", "gc");
    fputs("Using G1\n", file);
    decorate(log, log->start_ns, "info", "gc,init");
    fprintf(file, "Version: evacbench %s\n", description);
    decorate(log, log->start_ns, "info", "gc,init");
    fprintf(file, "Heap Region Size: %zuM\n", heap->region_bytes / MIB);
}

void phase_log_before(struct phase_log *log, const struct heap *heap)
{
    for (enum region_kind kind = REGION_EDEN; kind <= REGION_HUMONGOUS; kind++)
        log->regions_before[kind] = heap_count_regions(heap, kind);
}

static void write_plab_lines(const struct entry *entry, const char *name, enum space space)
{
    const struct collector *collector = entry->collector;
    const struct lab_stats *labs = &collector->merge.sums.labs[space];
    const struct pointer_list *regions = &collector->destinations.regions;
    size_t filled = 0;
    for (size_t i = 0; i < regions->count; i++)
        filled +=
            (((struct region *)regions->items[i])->kind == REGION_OLD) == (space == SPACE_OLD);
    const uint64_t *values = collector->record.values;
    uint64_t failed = space == SPACE_OLD ? values[METRIC_FAILED_BYTES] : 0;
    uint64_t kept = space == SPACE_OLD ? values[METRIC_FAILED_REGIONS] : 0;

    fprintf(begin_line(entry, "debug", "gc,plab"),
            "%s PLAB allocation: allocated: %" PRIu64 "B, wasted: %" PRIu64 "B, unused: %" PRIu64
            "B, used: %" PRIu64 "B, undo waste: %" PRIu64 "B, \n",
            name, labs->allocated_bytes, labs->wasted_bytes, labs->unused_bytes,
            labs->allocated_bytes - labs->wasted_bytes - labs->unused_bytes,
            labs->undo_waste_bytes);
    fprintf(begin_line(entry, "debug", "gc,plab"),
            "%s other allocation: region end waste: %zuB, regions filled: %zu, num plab filled: "
            "%" PRIu64 ", direct allocated: %" PRIu64 "B, num direct allocated: %" PRIu64
            ", failure used: %" PRIu64 "B, failure wasted: %" PRIu64 "B\n",
            name, collector->destinations.end_waste_bytes[space], filled, labs->refills,
            labs->direct_bytes, labs->direct_allocations, failed,
            kept * collector->heap->region_bytes - failed);
}

static void write_row(const struct entry *entry, const struct phase_row *row, int depth,
                      struct worker_summary values)
{
    const struct metric_info *info = &metric_infos[row->metric];
    const char *label = row->label ? row->label : info->label;
    unsigned release = entry->log->release;
    int width = release == 14 ? 25 : 30, decimals = release >= 25 ? 2 : 1;
    const char *level = depth == 1 ? "info" : row->style == ROW_TRACE ? "trace" : "debug";
    FILE *file = begin_line(entry, level, "gc,phases");
    double mean = (double)values.sum / values.workers;
    fprintf(file, "%*s", 2 * depth, "");
    if (info->kind == KIND_SERIAL || row->style == ROW_ONE_TIME)
        fprintf(file, "%s: %.*fms\n", label, decimals, mean / NS_PER_MS);
    else if (values.workers == 0)
        fprintf(file, "%-*s skipped\n", width, label);
    else if (info->kind == KIND_PARALLEL)
        fprintf(file,
                "%-*s Min: %4.*f, Avg: %4.*f, Max: %4.*f, Diff: %4.*f, Sum: %4.*f, Workers: %u\n",
                width, label, decimals, in_ms(values.min), decimals, mean / NS_PER_MS, decimals,
                in_ms(values.max), decimals, in_ms(values.max - values.min), decimals,
                in_ms(values.sum), values.workers);
    else
        fprintf(file,
                "%-*s Min: %" PRIu64 ", Avg: %4.1f, Max: %" PRIu64 ", Diff: %" PRIu64
                ", Sum: %" PRIu64 ", Workers: %u\n",
                width, label, values.min, mean, values.max, values.max - values.min, values.sum,
                values.workers);
}

static bool has_row(const struct phase_log *log, const struct phase_row *row)
{
    unsigned release = log->release ? log->release : 17;
    return row->from <= release && (row->to == 0 || release <= row->to) &&
           (row->style != ROW_OWN || !log->release);
}

/* A phase that did not run is left out with its parts: that is how the optional sections come and
 * go. Without a release, a parallel one is "skipped" instead. */
static void write_phases(const struct entry *entry)
{
    int hidden_below = INT32_MAX;
    const struct phase_row *row;
    for (size_t i = 0; (row = phase_row_at(i)); i++) {
        const struct metric_info *info = &metric_infos[row->metric];
        int depth = row->depth ? row->depth : info->depth;
        if (!has_row(entry->log, row) || depth > hidden_below)
            continue;
        struct worker_summary values = phase_times_summary(&entry->collector->times, row->metric);
        hidden_below = values.workers > 0 ? INT32_MAX : depth;
        if (values.workers > 0 ||
            (!entry->log->release && info->kind != KIND_SERIAL && row->style != ROW_IF_RUN))
            write_row(entry, row, depth, values);
    }
}

static void write_regions(const struct entry *entry)
{
    static const char *const names[] = {[REGION_EDEN] = "Eden",
                                        [REGION_SURVIVOR] = "Survivor",
                                        [REGION_OLD] = "Old",
                                        [REGION_HUMONGOUS] = "Humongous"};
    for (enum region_kind kind = REGION_EDEN; kind <= REGION_HUMONGOUS; kind++) {
        uint32_t before = entry->log->regions_before[kind];
        uint32_t after = heap_count_regions(entry->collector->heap, kind);
        FILE *file = begin_line(entry, "info", "gc,heap");
        fprintf(file, "%s regions: %u->%u", names[kind], before, after);
        if (kind < REGION_OLD) /* G1's target; here, what the benchmark has been using */
            fprintf(file, "(%u)", kind == REGION_EDEN ? before : after);
        fputc('\n', file);
    }
}

/* As JDK 22 and later put it in a pause's summary. Earlier ones have no pinning. */
static const char *failure_note(const struct phase_log *log, const struct pause_record *record)
{
    if (record->values[METRIC_PINNED_REGIONS] == 0)
        return record->evacuation_failed && log->release >= 25 ? " (Evacuation Failure: Allocation)"
                                                               : "";
    return record_allocation_failed(record) ? " (Evacuation Failure: Allocation / Pinned)"
                                            : " (Evacuation Failure: Pinned)";
}

void phase_log_after(struct phase_log *log, const struct collector *collector)
{
    static const char *const kinds[PAUSE_KIND_COUNT] = {[PAUSE_YOUNG] = "Normal",
                                                        [PAUSE_CONCURRENT_START] =
                                                            "Concurrent Start",
                                                        [PAUSE_MIXED] = "Mixed"};
    const struct pause_record *record = &collector->record;
    const uint64_t *values = record->values;
    struct entry entry = {log, collector, collector->times.start_ns};

    fprintf(begin_line(&entry, "info", "gc,start"), "Pause Young (%s) (G1 Evacuation Pause)\n",
            kinds[record->kind]);
    fprintf(begin_line(&entry, "info", "gc,task"), "Using %u workers of %u for evacuation\n",
            collector->pool->size, collector->pool->size);
    entry.at_ns += values[METRIC_PAUSE_NS];
    write_plab_lines(&entry, "Young", SPACE_SURVIVOR);
    write_plab_lines(&entry, "Old", SPACE_OLD);
    if (record_allocation_failed(record) && log->release < 25)
        fputs("To-space exhausted\n", begin_line(&entry, "info", "gc"));
    write_phases(&entry);
    write_regions(&entry);
    fprintf(begin_line(&entry, "info", "gc"),
            "Pause Young (%s) (G1 Evacuation Pause)%s %" PRIu64 "M->%" PRIu64 "M(%zuM) %.3fms\n",
            kinds[record->kind], failure_note(log, record),
            values[METRIC_HEAP_USED_BEFORE_BYTES] / MIB, values[METRIC_HEAP_USED_AFTER_BYTES] / MIB,
            collector->heap->view.bytes / MIB, in_ms(values[METRIC_PAUSE_NS]));
    log->next_id++;
}
