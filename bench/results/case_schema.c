/* A case as JSON, without its samples. */
#include "results/schema.h"

#include <inttypes.h>

/* A later release may store other types. Their JSON stands in, so that the cases stay distinct. */
static struct value value_of_json(const json_t *json)
{
    if (json_is_number(json))
        return number_value(json_number_value(json));
    if (json_is_string(json))
        return text_value(keep_text(json_string_value(json)));
    AUTO_FREE char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT);
    return text_value(keep_text(text));
}

/* The unit fixes the JSON type, because to the first release 1 and 1.0 are different cases. */
static void write_param(struct json_place at, struct param param)
{
    enum unit unit = param.parameter->unit;
    at = optional(at, param.parameter->key);
    if (param.value.text)
        map_text(at, &param.value.text);
    else if (unit == UNIT_FRACTION || unit == UNIT_RATIO)
        map_real(at, &param.value.number);
    else
        map_number(at, &param.value.number);
}

void map_params(struct json_place at, struct params *params)
{
    if (!at.is_reading) {
        write_value(at, json_object());
        FOR_EACH (param, *params)
            write_param(at, *param);
        return;
    }
    const char *key;
    json_t *json;
    json_object_foreach (value_at(at), key, json)
        if (!json_is_null(json) && params->count < MAX_PARAMS)
            set_param(params, stored_parameter(key, json_is_real(json) ? UNIT_RATIO : UNIT_COUNT),
                      value_of_json(json));
}

bool map_identity(struct json_place at, struct bench_case *one_case)
{
    const char *name = at.is_reading ? NULL : one_case->benchmark->name;
    map_text(member(at, "benchmark"), &name);
    if (at.is_reading)
        one_case->benchmark = stored_benchmark(or_empty(name));
    struct json_place params = member(at, "params");
    map_params(params, &one_case->params);
    return name && json_is_object(value_at(params));
}

void map_estimate(struct json_place at, struct estimate *estimate)
{
    map_real(member(at, "median"), &estimate->value);
    map_real(member(at, "low"), &estimate->low);
    map_real(member(at, "high"), &estimate->high);
    map_real(member(at, "coverage"), &estimate->coverage);
}

static struct json_place map_number_key(struct json_place entry, uint64_t *key)
{
    if (entry.is_reading)
        *key = strtoull(entry.key, NULL, 10);
    else
        entry.key = format_text("%" PRIu64, *key);
    return entry;
}

static void map_count_pair(struct json_place entry, struct number_pair *pair)
{
    map_number(map_number_key(entry, &pair->key), &pair->value);
}

static void map_real_pair(struct json_place entry, struct number_pair *pair)
{
    map_real(map_number_key(entry, &pair->key), &pair->value);
}

static void map_worker(struct json_place at, struct worker_place *worker)
{
    map_int(member(at, "cpu"), &worker->cpu);
    map_int(member(at, "node"), &worker->node);
    map_flag(member(at, "pinned"), &worker->pinned);
}

static void map_located_pages(struct json_place at, struct located_pages *located)
{
    if (at.is_reading)
        located->misplaced_pages = NOT_MEASURED;
    MAP_OBJECT(member(at, "pages_by_node"), located->pages_by_node, map_count_pair);
    map_count(member(at, "misplaced_pages"), &located->misplaced_pages);
}

/* A JVM's heap has neither `bound` nor `pages_by_node`. Ours has both, the second perhaps null. */
static void map_memory(struct json_place at, struct heap_pages *memory)
{
    if (at.is_reading)
        memory->heap_bytes = memory->huge_page_bytes = NOT_MEASURED;
    map_count(member(at, "heap_bytes"), &memory->heap_bytes);
    map_count(member(at, "huge_page_bytes"), &memory->huge_page_bytes);
    map_answer(optional(at, "bound"), &memory->bound);
    struct json_place pages = member(at, "pages_by_node");
    write_value(only_if(memory->bound != ANSWER_UNKNOWN, pages), json_null());
    MAP_OBJECT(only_if(memory->pages_by_node.count > 0, pages), memory->pages_by_node,
               map_count_pair);
    MAP_POINTER(member(at, "survivors"), memory->survivors, map_located_pages);
    MAP_POINTER(member(at, "worker_state"), memory->worker_state, map_located_pages);
    MAP_POINTER(member(at, "side_tables"), memory->side_tables, map_located_pages);
}

static void map_dump(struct json_place at, struct dump_profile *dump)
{
    map_count(member(at, "objects"), &dump->objects);
    map_count(member(at, "instances"), &dump->instances);
    map_count(member(at, "class_objects"), &dump->class_objects);
    map_count(member(at, "reference_arrays"), &dump->reference_arrays);
    map_count(member(at, "primitive_arrays"), &dump->primitive_arrays);
    map_count(member(at, "weak_references"), &dump->weak_references);
    map_count(member(at, "roots"), &dump->roots);
    map_count(member(at, "dangling_references"), &dump->dangling_references);
    map_count(member(at, "bytes"), &dump->bytes);
    map_count(member(at, "compressed_bytes"), &dump->compressed_bytes);
    map_numbers(member(at, "instances_of_commonest_classes"),
                &dump->instances_of_commonest_classes);
    MAP_OBJECT(member(at, "objects_by_size"), dump->objects_by_size, map_count_pair);
    MAP_OBJECT(member(at, "objects_by_fan_out"), dump->objects_by_fan_out, map_count_pair);
}

static void map_graph(struct json_place at, struct graph_profile *graph)
{
    map_count(member(at, "objects"), &graph->objects);
    map_count(member(at, "depth"), &graph->depth);
    MAP_OBJECT(member(at, "ideal_speed_up"), graph->ideal_speed_up, map_real_pair);
}

static void map_young_work(struct json_place at, struct young_work *work)
{
    map_count(member(at, "objects"), &work->objects);
    map_count(member(at, "bytes"), &work->bytes);
    map_count(member(at, "chain_objects"), &work->chain_objects);
    map_count(member(at, "chain_bytes"), &work->chain_bytes);
}

static void map_captured(struct json_place at, struct captured_pause *captured)
{
    map_count(member(at, "jdk"), &captured->jdk);
    map_required_text(member(at, "layout"), &captured->layout);
    map_count(member(at, "region_bytes"), &captured->region_bytes);
    map_count(member(at, "pauses"), &captured->pauses);
    map_number(member(at, "workers"), &captured->workers);
    map_number(member(at, "pause_ns"), &captured->pause_ns);
    map_number(member(at, "object_copy_ns"), &captured->object_copy_ns);
    map_number(member(at, "copied_bytes"), &captured->copied_bytes);
}

static void map_jvm(struct json_place at, struct jvm_run *jvm)
{
    map_text(optional(at, "version"), &jvm->version);
    map_texts(optional(at, "flags"), &jvm->flags);
    map_answer(optional(at, "interleaved"), &jvm->interleaved);
}

static void map_inlined_function(struct json_place at, struct function_count *function)
{
    map_required_text(member(at, "name"), &function->name);
    map_number(member(at, "instructions"), &function->instructions);
}

void map_function(struct json_place at, struct function_count *function)
{
    map_inlined_function(at, function);
    MAP_ARRAY(optional(at, "inlined"), function->inlined, map_inlined_function);
}

void map_case_facts(struct json_place at, struct bench_case *one_case)
{
    map_texts(optional(at, "warnings"), &one_case->warnings);
    map_answer(member(at, "verified"), &one_case->verified);
    MAP_ARRAY(optional(at, "workers"), one_case->workers, map_worker);
    MAP_POINTER(member(at, "memory"), one_case->memory, map_memory);
    map_text(optional(at, "heap_checksum"), &one_case->heap_checksum);
    map_text(optional(at, "counters_unavailable"), &one_case->counters_unavailable);
    MAP_POINTER(member(at, "dump"), one_case->dump, map_dump);
    MAP_POINTER(member(at, "graph"), one_case->graph, map_graph);
    MAP_POINTER(member(at, "young_work"), one_case->young_work, map_young_work);
    MAP_POINTER(member(at, "captured"), one_case->captured, map_captured);
    struct json_place rebuilt = only_if(one_case->captured != NULL, at);
    map_count(member(rebuilt, "tiles"), &one_case->tiles);
    map_flag(member(rebuilt, "laid_out_afresh"), &one_case->laid_out_afresh);
    MAP_ARRAY(optional(at, "functions"), one_case->functions, map_function);
    MAP_POINTER(member(at, "jvm"), one_case->jvm, map_jvm);

    map_text(optional(at, "log_format"), &one_case->log_format);
    map_text(optional(at, "jvm_version"), &one_case->jvm_version);
    bool is_log = one_case->log_format != NULL;
    map_texts(only_if(is_log || one_case->estimated.count > 0, member(at, "estimated")),
              &one_case->estimated);
    map_flag(only_if(is_log, member(at, "coarse_times")), &one_case->coarse_times);
}

static void map_effort(struct json_place at, struct effort *effort)
{
    map_count(only_if(effort->samples > 0, member(at, "samples")), &effort->samples);
    map_count(only_if(effort->forks > 0, member(at, "forks")), &effort->forks);
}

static void map_summary_entry(struct json_place at, struct summary_entry *entry)
{
    map_estimate(map_metric_key(at, &entry->metric), &entry->estimate);
}

static void map_errors(struct json_place at, struct prediction_errors *errors)
{
    map_real(member(at, "median_error"), &errors->median_error);
    map_real(member(at, "p95_error"), &errors->p95_error);
    map_real(member(at, "underpredicted"), &errors->underpredicted);
    map_real(member(at, "p25_signed_error"), &errors->p25_signed_error);
    map_real(member(at, "median_signed_error"), &errors->median_signed_error);
    map_real(member(at, "p75_signed_error"), &errors->p75_signed_error);
    map_count(member(at, "scored_pauses"), &errors->scored_pauses);
}

static void map_model_score(struct json_place entry, struct model_score *score)
{
    struct json_place at = map_key(entry, &score->model);
    map_errors(at, &score->with_margin);
    map_errors(member(at, "without_margin"), &score->without_margin);
    map_text(optional(at, "reason"), &score->reason);
}

static void map_scores(struct json_place at, struct scores *scores)
{
    MAP_OBJECT(member(at, "scores"), scores->models, map_model_score);
    map_text(member(at, "best_model"), &scores->best_model);
    struct json_place leaders = member(at, "leading_models");
    write_value(leaders, json_null());
    map_texts(only_if(scores->leading_models.count > 0, leaders), &scores->leading_models);
    map_text(member(at, "jdk_8228609"), &scores->jdk_8228609);
}

static void map_best_jvm(struct json_place entry, struct best_jvm *best)
{
    map_params(map_key(entry, &best->layout), &best->params);
}

static void map_speed_up_bound(struct json_place at, struct speed_up_bound *bound)
{
    map_number(member(at, "pause_ns"), &bound->pause_ns);
    map_number(member(at, "serial_ns"), &bound->serial_ns);
    map_number(member(at, "chain_ns"), &bound->chain_ns);
    MAP_OBJECT(member(at, "by_workers"), bound->by_workers, map_real_pair);
}

void map_case_details(struct json_place at, struct bench_case *one_case)
{
    bool is_measured_here = one_case->verified != ANSWER_UNKNOWN;
    map_effort(only_if(is_measured_here, member(at, "effort")), &one_case->effort);
    map_text(optional(at, "study"), &one_case->study);
    map_text(optional(at, "experiment"), &one_case->experiment);
    map_text(optional(at, "side"), &one_case->side);
    map_case_facts(at, one_case);
    MAP_POINTER(member(at, "logged_jvm"), one_case->logged, map_logged_jvm);
    MAP_OBJECT(optional(at, "summary"), one_case->summary, map_summary_entry);
    map_scores(only_if(one_case->scores.models.count > 0, at), &one_case->scores);
    MAP_OBJECT(optional(at, "best_jvm"), one_case->best_jvm, map_best_jvm);
    MAP_POINTER(member(at, "speed_up_bound"), one_case->speed_up_bound, map_speed_up_bound);
}
