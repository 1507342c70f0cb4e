/* A sample as JSON. */
#include "results/schema.h"

#include "platform/topology.h"

void map_metric(struct json_place at, const struct metric **metric)
{
    const char *key = *metric ? (*metric)->key : NULL;
    map_text(at, &key);
    if (at.is_reading && key)
        *metric = metric_named(key);
}

struct json_place map_metric_key(struct json_place entry, const struct metric **metric)
{
    if (entry.is_reading)
        *metric = metric_named(entry.key);
    entry.key = (*metric)->key;
    return entry;
}

/* A cost model's, with or without its margin. */
static bool is_prediction(const struct metric *metric)
{
    return starts_with(metric->key, "predicted_");
}

static bool is_stored_as_real(const struct metric *metric)
{
    enum unit unit = metric_unit(metric);
    return metric->is_real || unit == UNIT_FRACTION || unit == UNIT_RATIO || is_prediction(metric);
}

static void write_measurement(struct json_place object, struct measurement measurement)
{
    const char *key = measurement.metric->key, *dot = strchr(key, '.');
    if (dot)
        object = member(object, format_text("%.*s", (int)(dot - key), key));
    struct json_place at = member(object, dot ? dot + 1 : key);
    if (is_stored_as_real(measurement.metric))
        map_real(at, &measurement.value);
    else
        map_number(at, &measurement.value);
}

static void read_measurement(const char *family, const char *key, const json_t *value,
                             struct measurements *measurements)
{
    if (json_is_number(value) || json_is_null(value))
        APPEND(*measurements, {family ? member_metric(family, key) : metric_named(key),
                               json_is_null(value) ? NAN : json_number_value(value)});
}

/* Every number and null in the object, or one level down, is a metric, known or not. */
static void read_measurements(json_t *object, struct measurements *measurements)
{
    const char *key, *inner_key;
    json_t *value, *inner;
    json_object_foreach (object, key, value) {
        read_measurement(NULL, key, value, measurements);
        json_object_foreach (value, inner_key, inner)
            read_measurement(key, inner_key, inner, measurements);
    }
}

static void map_worker_values(struct json_place entry, struct worker_values *row)
{
    map_numbers(map_metric_key(entry, &row->metric), &row->values);
}

static void map_span(struct json_place at, struct timeline_span *span)
{
    if (at.is_reading)
        span->phase = PAUSE_METRIC(OTHER_NS);
    map_metric(element(at, 0), &span->phase);
    map_count(element(at, 1), &span->start_ns);
    map_count(element(at, 2), &span->duration_ns);
}

static void map_thread(struct json_place at, struct thread_timeline *thread)
{
    MAP_ARRAY(at, *thread, map_span);
}

static void map_timeline(struct json_place at, struct sample *sample)
{
    if (at.is_reading ? !json_is_object(value_at(at)) : sample->timeline.count == 0)
        return;
    struct json_place workers = member(at, "workers");
    for (size_t i = 0; at.is_reading && i <= json_array_size(value_at(workers)); i++)
        APPEND(sample->timeline, {0});
    size_t last = sample->timeline.count - 1;
    for (size_t i = 0; i < last; i++)
        map_thread(element(workers, i), &sample->timeline.items[i]);
    map_thread(member(at, "coordinator"), &sample->timeline.items[last]);
}

/* A matrix of NUMA nodes is an object of objects, keyed by their numbers. */
static const char *node_key(int node)
{
    return node == NO_NODE ? "interleaved" : format_text("%d", node);
}

static int node_of_key(const char *key)
{
    double node;
    return parse_quantity(key, UNIT_COUNT, &node) && node <= MAX_NODE_ID ? (int)node : NO_NODE;
}

static struct json_place cell_at(struct json_place matrix, int row, int column)
{
    return member(member(matrix, node_key(row)), node_key(column));
}

static void map_node_traffic(struct json_place at, struct sample *sample)
{
    const char *row, *column;
    json_t *cells, *cell;
    json_object_foreach (value_at(at), row, cells)
        json_object_foreach (cells, column, cell)
            APPEND(sample->copied_bytes_by_node, {node_of_key(row), node_of_key(column), 0});
    FOR_EACH (traffic, sample->copied_bytes_by_node)
        map_count(cell_at(at, traffic->source_node, traffic->worker_node), &traffic->bytes);
}

static void map_node_bytes(struct json_place at, struct sample *sample)
{
    const char *key;
    json_t *cell;
    json_object_foreach (value_at(at), key, cell)
        APPEND(sample->copied_bytes_to_node, {node_of_key(key), 0});
    FOR_EACH (copied, sample->copied_bytes_to_node)
        map_count(member(at, node_key(copied->node)), &copied->bytes);
    if (at.is_reading) /* or read_measurements() would take it for a group of metrics */
        json_object_del(at.parent, at.key);
}

static void map_node_probes(struct json_place at, struct sample *sample)
{
    const char *row, *column;
    json_t *cells, *cell;
    json_object_foreach (value_at(at), row, cells) {
        json_object_foreach (cells, column, cell) {
            struct node_probe probe = {node_of_key(row), node_of_key(column), {0}};
            read_measurements(cell, &probe.measurements);
            APPEND(sample->node_matrix, probe);
        }
    }
    for (size_t i = 0; !at.is_reading && i < sample->node_matrix.count; i++) {
        const struct node_probe *probe = &sample->node_matrix.items[i];
        struct json_place probe_at = cell_at(at, probe->cpu_node, probe->memory_node);
        write_value(probe_at, json_null());
        FOR_EACH (measurement, probe->measurements)
            write_measurement(probe_at, *measurement);
    }
}

static bool is_of_pause_record(const struct metric *metric)
{
    return pause_metric_id(metric) != METRIC_COUNT;
}

/* Writes the measurements from `*next` up to the first that `stops`, if that is not NULL. */
static void write_until(struct json_place at, const struct measurements *measurements, size_t *next,
                        bool (*stops)(const struct metric *metric))
{
    while (*next < measurements->count && !(stops && stops(measurements->items[*next].metric)))
        write_measurement(at, measurements->items[(*next)++]);
}

/* The flags stand before the measurements that they describe. CSV columns come in this order. */
void map_sample(struct json_place at, struct sample *sample)
{
    size_t written = 0;
    struct json_place fork = member(at, "fork");
    map_count(fork, &sample->fork);
    write_until(at, &sample->measurements, &written, is_of_pause_record);

    struct json_place pause = only_if(sample->is_pause, at), kind_at = member(pause, "kind");
    size_t kind = map_name(kind_at, pause_kind_names, PAUSE_KIND_COUNT, sample->kind, PAUSE_YOUNG);
    map_flag(member(pause, "marking"), &sample->marking);
    map_flag(member(pause, "evacuation_failed"), &sample->evacuation_failed);
    write_until(at, &sample->measurements, &written, is_prediction);

    map_answer(optional(at, "scored"), &sample->scored);
    write_until(at, &sample->measurements, &written, NULL);

    MAP_OBJECT(optional(at, "per_worker"), sample->per_worker, map_worker_values);
    map_node_traffic(member(at, "copied_bytes_by_node"), sample);
    map_node_bytes(member(at, "copied_bytes_to_node"), sample);
    map_timeline(member(at, "timeline"), sample);
    map_node_probes(member(at, "node_matrix"), sample);
    if (at.is_reading) {
        sample->is_pause = value_at(kind_at) != NULL;
        sample->kind = (enum pause_kind)kind;
        json_object_del(fork.parent, fork.key); /* the one number that is no metric */
        read_measurements(value_at(at), &sample->measurements);
    }
}

struct json_place sample_document(const struct sample *sample)
{
    struct json_place root = document_to_write();
    map_sample(root, (struct sample *)sample);
    return root;
}
