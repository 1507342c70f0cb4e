#include "results/result_file.h"

#include "base/output.h"
#include "results/schema.h"

#include <float.h>

static const char format_key[] = "format", cases_key[] = "cases", samples_key[] = "samples",
                  stops_key[] = "stops";

static void write_flat(FILE *file, const json_t *value)
{
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
}

/*
 * A result and its cases get a line for each member, and samples a line each: readable, at a
 * fraction of the size that indenting everything would take. This writes the members of `head`, and
 * opens the array that comes last.
 */
static void begin_object(FILE *file, struct json_place head, const char *array_key, int indent)
{
    const char *key;
    json_t *value;
    fputc('{', file);
    json_object_foreach (value_at(head), key, value) {
        fprintf(file, "\n%*s\"%s\": ", indent + 1, "", key);
        write_flat(file, value);
        fputc(',', file);
    }
    fprintf(file, "\n%*s\"%s\": [", indent + 1, "", array_key);
}

static void begin_element(FILE *file, size_t index, int indent)
{
    fprintf(file, "%s\n%*s", index > 0 ? "," : "", indent + 2, "");
}

static void end_object(FILE *file, int indent)
{
    fprintf(file, "]\n%*s}", indent, "");
}

static void write_stops(FILE *file, const struct stops *stops, int indent)
{
    for (size_t i = 0; i < stops->count; i++) {
        AUTO_DOCUMENT struct json_place stop = document_to_write();
        map_stop(stop, &stops->items[i]);
        begin_element(file, i, indent);
        write_flat(file, value_at(stop));
    }
}

static void write_case(FILE *file, struct bench_case *one_case)
{
    enum { INDENT = 2 };
    AUTO_DOCUMENT struct json_place head = document_to_write();
    map_identity(head, one_case);
    map_case_details(head, one_case);
    begin_object(file, head, one_case->logged ? stops_key : samples_key, INDENT);
    if (one_case->logged) {
        write_stops(file, &one_case->logged->stops, INDENT);
        fprintf(file, "],\n%*s\"%s\": [", INDENT + 1, "", samples_key);
    }
    for (size_t i = 0; i < one_case->samples.count; i++) {
        AUTO_DOCUMENT struct json_place sample = sample_document(&one_case->samples.items[i]);
        begin_element(file, i, INDENT);
        write_flat(file, value_at(sample));
    }
    end_object(file, INDENT);
}

bool result_save(const struct result *result, const char *path, struct evac_error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    AUTO_DOCUMENT struct json_place head = document_to_write();
    write_value(member(head, format_key), json_integer(RESULT_FORMAT));
    map_result_head(head, (struct result *)result);
    begin_object(output.file, head, cases_key, 0);
    for (size_t i = 0; i < result->cases.count; i++) {
        begin_element(output.file, i, 0);
        write_case(output.file, result->cases.items[i]);
    }
    end_object(output.file, 0);
    fputc('\n', output.file);
    return output_commit(&output, error);
}

/* Forks must count up from 0. Gaps, as when someone has deleted a fork, are closed. */
static bool renumber_forks(struct samples *samples)
{
    uint64_t previous = 0, fork = 0;
    FOR_EACH (sample, *samples) {
        if (sample->fork < previous)
            return false;
        fork += sample > samples->items && sample->fork > previous;
        previous = sample->fork;
        sample->fork = fork;
    }
    return true;
}

static bool is_array_of_objects(const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!json_is_object(json_array_get(array, i)))
            return false;
    return json_is_array(array);
}

/* Someone may have deleted samples. A stop keeps its own only if that is still in its place. */
static void read_stops(struct json_place at, struct bench_case *one_case)
{
    MAP_ARRAY(member(at, stops_key), one_case->logged->stops, map_stop);
    FOR_EACH (stop, one_case->logged->stops)
        if (stop->sample >= one_case->samples.count ||
            fabs(sample_value(&one_case->samples.items[stop->sample], PAUSE_METRIC(PAUSE_NS)) -
                 stop->duration_ns) > 0)
            stop->sample = NO_SAMPLE;
}

/* Returns what is wrong with the case, or NULL. */
static const char *read_case(struct json_place at, struct bench_case *one_case)
{
    struct json_place samples = member(at, samples_key);
    if (!map_identity(at, one_case) || !is_array_of_objects(value_at(samples)))
        return "lacks its benchmark, params or samples";
    map_case_details(at, one_case);
    if (one_case->params.count == MAX_PARAMS)
        return "has too many params";
    MAP_ARRAY(samples, one_case->samples, map_sample);
    if (one_case->logged)
        read_stops(at, one_case);
    return renumber_forks(&one_case->samples) ? NULL
                                              : "has samples out of the order of their forks";
}

static bool read_document(struct json_place root, const char *name, struct result *result,
                          struct evac_error *error)
{
    double format;
    map_real(member(root, format_key), &format);
    struct json_place cases = member(root, cases_key);
    if (format > RESULT_FORMAT)
        return FAIL(error,
                    "%s has format %g, and this evacbench reads up to %d: it needs a newer one",
                    name, format, RESULT_FORMAT);
    if (format != RESULT_FORMAT || !json_is_array(value_at(cases)))
        return FAIL(error, "%s is JSON, but no evacbench result: it lacks 'format' or 'cases'",
                    name);
    map_result_head(root, result);
    for (size_t i = 0; i < json_array_size(value_at(cases)); i++) {
        struct bench_case *one_case = allocate_lasting(sizeof *one_case);
        const char *damage = read_case(element(cases, i), one_case);
        if (damage)
            return FAIL(error, "%s is damaged: case %zu %s", name, i + 1, damage);
        APPEND(result->cases, one_case);
    }
    return true;
}

static struct result *parse_result(json_load_callback_t read_chunk, void *source, int first_byte,
                                   const char *name, struct evac_error *error)
{
    json_error_t cause;
    AUTO_DOCUMENT struct json_place root =
        document_to_read(json_load_callback(read_chunk, source, JSON_REJECT_DUPLICATES, &cause));
    if (value_at(root)) {
        struct result *result = allocate_lasting(sizeof *result);
        return read_document(root, name, result, error) ? result : NULL;
    }
    if (first_byte == '{')
        error_format(error, "%s is cut short or damaged, at line %d: %s", name, cause.line,
                     cause.text);
    else
        error_format(error, "%s is no evacbench result, which is a JSON object in UTF-8", name);
    return NULL;
}

static size_t read_input_chunk(void *buffer, size_t bytes, void *source)
{
    struct input *input = source;
    if (input->unread == input->end)
        input_refill(input);
    bytes = min_size(bytes, (size_t)(input->end - input->unread));
    memcpy(buffer, input->unread, bytes);
    input->unread += bytes;
    return bytes;
}

struct result *result_read(struct input *input, struct evac_error *error)
{
    return parse_result(read_input_chunk, input, input_peek(input), input->path, error);
}

static size_t read_file_chunk(void *buffer, size_t bytes, void *file)
{
    return fread(buffer, 1, bytes, file);
}

struct result *result_read_file(FILE *file, const char *name, struct evac_error *error)
{
    return parse_result(read_file_chunk, file, ungetc(fgetc(file), file), name, error);
}

struct result *result_load(const char *path, struct evac_error *error)
{
    struct input input;
    if (!input_open_kind(&input, path, &result_input, error))
        return NULL;
    struct result *result = result_read(&input, error);
    return input_close(&input, error) ? result : NULL;
}
