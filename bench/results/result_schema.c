/* A result as JSON, without its cases. */
#include "results/schema.h"

/* For the lists of members in host.h and build.h. */
#define MAP_MEMBER(type, name) map_##type(member(at, #name), &record->name);

static void map_optional_number(struct json_place at, double *number)
{
    at.is_optional = true;
    map_number(at, number);
}

static void map_cache(struct json_place at, struct host_cache *cache)
{
    map_number(member(at, "level"), &cache->level);
    map_number(member(at, "size_bytes"), &cache->size_bytes);
    map_number(member(at, "count"), &cache->count);
    map_number(member(at, "shared_by_cpus"), &cache->shared_by_cpus);
}

static void map_caches(struct json_place at, struct host_caches *caches)
{
    MAP_ARRAY(at, *caches, map_cache);
}

static void map_topology(struct json_place at, struct host_topology *record)
{
    TOPOLOGY_MEMBERS(MAP_MEMBER)
}

static void map_host(struct json_place at, struct host *record)
{
    HOST_MEMBERS(MAP_MEMBER)
}

static void map_build(struct json_place at, struct build *record)
{
    BUILD_MEMBERS(MAP_MEMBER)
}

static void map_sweep(struct json_place at, struct sweep_part *sweep)
{
    write_value(at, json_null());
    at = only_if(sweep->id != NULL, at);
    map_text(member(at, "id"), &sweep->id);
    map_count(member(at, "shard"), &sweep->shard);
    map_count(member(at, "shards"), &sweep->shards);
}

static void map_warning(struct json_place entry, struct warning *warning)
{
    map_required_text(map_key(entry, &warning->key), &warning->text);
}

void map_warnings(struct json_place at, struct result *result)
{
    MAP_OBJECT(at, result->warnings, map_warning);
}

void map_finding(struct json_place at, struct finding *finding)
{
    map_required_text(member(at, "text"), &finding->text);
}

static void map_labelled(struct json_place at, struct labelled_estimate *labelled)
{
    map_estimate(at, &labelled->estimate);
    map_required_text(member(at, "label"), &labelled->label);
}

static void map_unit(struct json_place at, enum unit *unit)
{
    const char *name = unit_name(*unit);
    map_required_text(at, &name);
    if (at.is_reading)
        *unit = unit_named(name);
}

static void map_criterion(struct json_place at, struct criterion_outcome *criterion)
{
    map_required_text(member(at, "what"), &criterion->what);
    map_required_text(member(at, "quantity"), &criterion->quantity);
    map_unit(member(at, "unit"), &criterion->unit);
    map_labelled(member(at, "over"), &criterion->over);
    map_labelled(member(at, "under"), &criterion->under);
    map_estimate(member(at, "ratio"), &criterion->ratio);
    map_real(member(at, "divisor"), &criterion->divisor);
    map_count(member(at, "forks"), &criterion->forks);
    map_real(member(at, "at_least"), &criterion->at_least);
    map_real(member(at, "at_most"), &criterion->at_most);
    map_required_text(member(at, "outcome"), &criterion->outcome);
    map_text(optional(at, "case"), &criterion->case_name);
}

static void map_citation(struct json_place at, struct citation *citation)
{
    map_required_text(member(at, "title"), &citation->title);
    map_required_text(member(at, "link"), &citation->link);
}

static void map_experiment(struct json_place at, struct experiment_outcome *experiment)
{
    map_required_text(member(at, "name"), &experiment->name);
    map_required_text(member(at, "claim"), &experiment->claim);
    map_required_text(member(at, "source"), &experiment->source);
    map_required_text(member(at, "published"), &experiment->published);
    map_required_text(member(at, "departure"), &experiment->departure);
    MAP_ARRAY(optional(at, "citations"), experiment->citations, map_citation);
    map_texts(optional(at, "recipe_changes"), &experiment->recipe_changes);
    map_text(member(at, "needs"), &experiment->needs);
    map_flag(member(at, "with_java"), &experiment->with_java);
    map_texts(member(at, "commands"), &experiment->commands);
    MAP_ARRAY(member(at, "measured"), experiment->measured, map_criterion);
    map_required_text(member(at, "verdict"), &experiment->verdict);
    map_text(member(at, "reason"), &experiment->reason);
}

static void map_verdict(struct json_place at, enum verdict *verdict)
{
    size_t index = map_name(at, verdict_names, VERDICT_COUNT, *verdict, VERDICT_MISSING);
    if (at.is_reading)
        *verdict = (enum verdict)index;
}

void map_judgement(struct json_place at, struct judgement *judgement)
{
    if (at.is_reading) {
        judgement->subject = allocate_lasting(sizeof *judgement->subject);
        judgement->metric = PAUSE_METRIC(PAUSE_NS);
        judgement->ratio = NO_ESTIMATE;
        judgement->threshold = judgement->phase_change_ns = NAN;
    }
    map_identity(at, judgement->subject);
    map_text(optional(at, "group"), &judgement->group);
    map_metric(member(at, "metric"), &judgement->metric);
    map_real(optional(at, "threshold"), &judgement->threshold);
    map_number(optional(at, "min_time_ns"), &judgement->min_time_ns);
    map_verdict(member(at, "verdict"), &judgement->verdict);
    map_flag(only_if(judgement->is_excused, member(at, "excused")), &judgement->is_excused);
    map_text(member(at, "reason"), &judgement->reason);
    map_metric(member(at, "phase"), &judgement->phase);
    map_real(member(at, "base"), &judgement->medians[SIDE_BASE]);
    map_real(member(at, "new"), &judgement->medians[SIDE_NEW]);
    map_real(member(at, "ratio"), &judgement->ratio.value);
    map_real(member(at, "drift"), &judgement->drift);
    map_real(member(at, "low"), &judgement->ratio.low);
    map_real(member(at, "high"), &judgement->ratio.high);
    map_count(member(at, "base_forks"), &judgement->forks[SIDE_BASE]);
    map_count(member(at, "new_forks"), &judgement->forks[SIDE_NEW]);
    MAP_ARRAY(optional(at, "functions"), judgement->functions, map_function);
}

static void map_pool(struct json_place at, struct pooled_judgement *pool)
{
    if (at.is_reading)
        pool->metric = PAUSE_METRIC(PAUSE_NS);
    map_text(optional(at, "group"), &pool->group);
    map_text(member(at, "engine"), &pool->engine);
    map_metric(member(at, "metric"), &pool->metric);
    map_real(member(at, "threshold"), &pool->threshold);
    map_verdict(member(at, "verdict"), &pool->verdict);
    map_real(member(at, "ratio"), &pool->ratio.value);
    map_real(member(at, "low"), &pool->ratio.low);
    map_real(member(at, "high"), &pool->ratio.high);
    map_count(member(at, "cases"), &pool->cases);
    map_count(member(at, "cases_above_one"), &pool->cases_above_one);
}

void map_comparison(struct json_place at, struct comparison *comparison)
{
    map_real(member(at, "threshold"), &comparison->threshold);
    map_real(member(at, "level"), &comparison->level);
    map_flag(member(at, "strict"), &comparison->strict);
    map_texts(member(at, "notes"), &comparison->notes);
    MAP_ARRAY(member(at, "cases"), comparison->judgements, map_judgement);
    MAP_ARRAY(optional(at, "pools"), comparison->pools, map_pool);
}

static void map_side(struct json_place at, struct ab_side *side)
{
    map_required_text(member(at, "program"), &side->program);
    struct json_place build = member(at, "build");
    write_value(build, json_null());
    MAP_POINTER(build, side->build, map_build);
}

static void map_ab_run(struct json_place at, struct result *result)
{
    struct json_place sides = member(at, "sides");
    if (at.is_reading && json_object_size(value_at(sides)) > 0)
        result->comparison = allocate_lasting(sizeof *result->comparison);
    if (!result->comparison)
        return;
    for (enum side side = 0; side < SIDES; side++)
        map_side(member(sides, side_names[side]), &result->sides[side]);
    map_comparison(member(at, "comparison"), result->comparison);
    if (at.is_reading)
        result->comparison->sides = result->sides;
}

static void map_score_figures(struct json_place at, struct score_figures *figures)
{
    map_estimate(member(at, "one_core"), &figures->one_core);
    map_estimate(member(at, "whole_machine"), &figures->whole_machine);
    map_estimate(member(at, "load_latency_ns"), &figures->load_latency_ns);
    map_estimate(member(at, "bandwidth_gb_per_second"), &figures->bandwidth_gb_per_second);
    map_estimate(member(at, "atomic_ns"), &figures->atomic_ns);
}

static void map_machine_score(struct json_place at, struct machine_score *score)
{
    map_count(member(at, "version"), &score->version);
    write_value(member(at, "unit"), json_text(SCORE_UNIT));
    map_count(member(at, "workers"), &score->workers);
    map_text(member(at, "restricted"), &score->restricted);
    if (at.is_reading && json_is_object(value_at(member(at, "one_core"))))
        score->figures = allocate_lasting(sizeof *score->figures);
    if (score->figures)
        map_score_figures(at, score->figures);
}

void map_result_head(struct json_place at, struct result *result)
{
    map_texts(member(at, "command"), &result->command);
    map_text(member(at, "label"), &result->label);
    map_required_text(member(at, "date"), &result->date);
    map_flag(member(at, "complete"), &result->complete);
    if (at.is_reading)
        result->build = allocate_lasting(sizeof *result->build);
    map_build(member(at, "build"), result->build);
    struct json_place host = member(at, "host");
    write_value(host, json_object());
    MAP_POINTER(host, result->host, map_host);
    map_sweep(member(at, "sweep"), &result->sweep);
    map_warnings(member(at, "warnings"), result);
    MAP_ARRAY(optional(at, "findings"), result->findings, map_finding);
    MAP_POINTER(member(at, "score"), result->score, map_machine_score);
    MAP_ARRAY(optional(at, "experiments"), result->experiments, map_experiment);
    map_ab_run(at, result);
}
