/*
 * The mappings of the model's structs, which name the keys that docs/results.md describes.
 *
 * Private to results/ and the exports.
 */
#pragma once

#include "model/result.h"
#include "results/mapping.h"

void map_sample(struct json_place at, struct sample *sample);

/* A new document to write, with the sample in it. */
struct json_place sample_document(const struct sample *sample);

/* Without its stops, which may be many. */
void map_logged_jvm(struct json_place at, struct logged_jvm *jvm);
void map_stop(struct json_place at, struct stop *stop);

void map_metric(struct json_place at, const struct metric **metric);
struct json_place map_metric_key(struct json_place entry, const struct metric **metric);
void map_estimate(struct json_place at, struct estimate *estimate);

/* Reading stops at MAX_PARAMS. */
void map_params(struct json_place at, struct params *params);

/* A case's benchmark and params. False if either is missing. */
bool map_identity(struct json_place at, struct bench_case *one_case);

/* What trials tell of a case, besides its samples. */
void map_function(struct json_place at, struct function_count *function);
void map_case_facts(struct json_place at, struct bench_case *one_case);

/* All of a case but its identity and samples, and all of a result but its cases. Samples and cases
 * may be many, so a file's writer takes them one at a time. */
void map_case_details(struct json_place at, struct bench_case *one_case);
void map_result_head(struct json_place at, struct result *result);

void map_warnings(struct json_place at, struct result *result);
void map_finding(struct json_place at, struct finding *finding);
void map_judgement(struct json_place at, struct judgement *judgement);
void map_comparison(struct json_place at, struct comparison *comparison);
