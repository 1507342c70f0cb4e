#include "results/trial_messages.h"

#include "base/path.h"
#include "results/schema.h"

static void map_path(struct json_place at, const char **path)
{
    const char *text = *path ? escape_path(*path) : NULL;
    map_text(at, &text);
    if (at.is_reading)
        *path = text ? unescape_path(text) : NULL;
}

static void map_request(struct json_place at, struct trial_request *request)
{
    const char *name = request->benchmark ? request->benchmark->name : NULL;
    map_required_text(member(at, "benchmark"), &name);
    if (at.is_reading)
        request->benchmark = benchmark_named(name);
    map_params(member(at, "params"), &request->params);
    map_count(member(at, "samples"), &request->samples);
    map_count(member(at, "fork"), &request->fork);
    map_params(member(at, "given"), &request->given);
    map_text(member(at, "log"), &request->log);
    map_path(member(at, "folder"), &request->folder);
    map_path(member(at, "profile"), &request->profile);
}

static void map_reply(struct json_place at, struct trial_reply *reply)
{
    map_warnings(member(at, "warnings"), &reply->result);
    map_case_facts(member(at, "case"), &reply->measured);
    MAP_ARRAY(member(at, "samples"), reply->measured.samples, map_sample);
    map_text(member(at, "log"), &reply->log);
    map_text(member(at, "error"), &reply->error);
}

static bool write_message(FILE *file, struct json_place root)
{
    return json_dumpf(value_at(root), file, JSON_COMPACT) == 0 && fflush(file) == 0;
}

bool trial_request_write(FILE *file, const struct trial_request *request)
{
    AUTO_DOCUMENT struct json_place root = document_to_write();
    map_request(root, (struct trial_request *)request);
    return write_message(file, root);
}

bool trial_reply_write(FILE *file, const struct trial_reply *reply)
{
    AUTO_DOCUMENT struct json_place root = document_to_write();
    map_reply(root, (struct trial_reply *)reply);
    return write_message(file, root);
}

bool trial_request_read(FILE *file, struct trial_request *request)
{
    AUTO_DOCUMENT struct json_place root = document_to_read(json_loadf(file, 0, NULL));
    *request = (struct trial_request){0};
    map_request(root, request);
    return json_is_object(value_at(root));
}

bool trial_reply_read(FILE *file, struct trial_reply *reply)
{
    AUTO_DOCUMENT struct json_place root = document_to_read(json_loadf(file, 0, NULL));
    *reply = (struct trial_reply){0};
    map_reply(root, reply);
    return json_is_object(value_at(root));
}

void trial_reply_release(struct trial_reply *reply)
{
    FOR_EACH (sample, reply->measured.samples)
        sample_release(sample);
    free(reply->measured.samples.items);
    free(reply->measured.warnings.items);
    free(reply->measured.workers.items);
    free(reply->measured.estimated.items);
    function_counts_release(&reply->measured.functions);
    free(reply->result.warnings.items);
}

void sample_write(FILE *file, const struct sample *sample)
{
    AUTO_DOCUMENT struct json_place root = sample_document(sample);
    json_dumpf(value_at(root), file, JSON_COMPACT);
}

bool sample_read(FILE *file, struct sample *sample)
{
    AUTO_DOCUMENT struct json_place root =
        document_to_read(json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));
    *sample = (struct sample){0};
    map_sample(root, sample);
    return json_is_object(value_at(root));
}
