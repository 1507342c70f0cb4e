#include "trial/pause_sample.h"

DEFINE_METRIC(engine_memory_bytes, "the engine's queues and tables, at their largest");

const struct metric *engine_counter_metric(const struct engine_type *engine, size_t index)
{
    return member_metric(replace_character(engine->name, '-', '_'), engine->counters[index].name);
}

static bool is_about_copying(enum metric_id id)
{
    return id == METRIC_OBJECT_COPY_NS || id == METRIC_TERMINATION_NS ||
           id == METRIC_COPIED_BYTES || id == METRIC_LAB_WASTE_BYTES ||
           id == METRIC_LAB_UNDO_WASTE_BYTES;
}

static void add_per_worker(struct sample *sample, const struct collector *collector,
                           enum detail detail)
{
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        enum metric_kind kind = metric_infos[id].kind;
        if ((kind != KIND_PARALLEL && kind != KIND_ITEM) || !record_has(&collector->record, id) ||
            (detail == DETAIL_COPY && !is_about_copying(id)))
            continue;
        struct worker_values row = {.metric = &pause_metrics[id]};
        for (unsigned worker = 0; worker < collector->times.workers; worker++)
            APPEND(row.values, count_or_nan(collector->times.threads[worker].values[id]));
        APPEND(sample->per_worker, row);
    }
}

static void add_timeline(struct sample *sample, const struct phase_times *times)
{
    for (unsigned thread = 0; thread <= times->workers; thread++) {
        struct thread_timeline timeline = {0};
        for (size_t i = 0; i < times->threads[thread].span_count; i++) {
            const struct span *span = &times->threads[thread].spans[i];
            APPEND(timeline, {&pause_metrics[span->phase], span->start_ns - times->start_ns,
                              span->duration_ns});
        }
        APPEND(sample->timeline, timeline);
    }
}

/* Searches from the end, where the entries of the current source node are. */
static void add_traffic(struct sample *sample, struct node_traffic traffic)
{
    for (size_t i = sample->copied_bytes_by_node.count; i-- > 0;) {
        struct node_traffic *sum = &sample->copied_bytes_by_node.items[i];
        if (sum->source_node == traffic.source_node && sum->worker_node == traffic.worker_node) {
            sum->bytes += traffic.bytes;
            return;
        }
    }
    APPEND(sample->copied_bytes_by_node, traffic);
}

static void add_copied_bytes_by_node(struct sample *sample, const struct collector *collector)
{
    for (unsigned partition = 0; partition < collector->heap->partition_count; partition++)
        for (unsigned worker = 0; worker < collector->pool->size; worker++)
            add_traffic(sample,
                        (struct node_traffic){
                            .source_node = collector->heap->partitions[partition].node,
                            .worker_node = collector->pool->workers[worker].place->node,
                            .bytes = merged_copied_bytes(&collector->merge, worker, partition),
                        });
}

/* With split memory, the old partition may be on the same node as a young one. */
static void add_copied_bytes_to_node(struct sample *sample, const struct collector *collector)
{
    for (unsigned partition = 0; partition < collector->heap->partition_count; partition++) {
        int node = collector->heap->partitions[partition].node;
        size_t i = 0;
        while (i < sample->copied_bytes_to_node.count &&
               sample->copied_bytes_to_node.items[i].node != node)
            i++;
        if (i == sample->copied_bytes_to_node.count)
            APPEND(sample->copied_bytes_to_node, {node, 0});
        sample->copied_bytes_to_node.items[i].bytes +=
            collector->destinations.copied_bytes[partition];
    }
}

void sample_add_pause(struct sample *sample, const struct collector *collector, enum detail detail)
{
    const struct engine_type *engine = collector->engine->type;
    sample_add_record(sample, &collector->record);
    for (size_t i = 0; i < MAX_ENGINE_COUNTERS && engine->counters[i].name; i++)
        sample_set_count(sample, engine_counter_metric(engine, i), collector->engine_counters[i]);
    sample_set_count(sample, &engine_memory_bytes_metric, engine->memory_bytes(collector->engine));
    add_copied_bytes_by_node(sample, collector);
    add_copied_bytes_to_node(sample, collector);
    add_per_worker(sample, collector, detail);
    if (detail == DETAIL_FULL)
        add_timeline(sample, &collector->times);
}
