#include "results/result_file.h"

#include "base/output.h"
#include "host/records.h"

#include <time.h>

json_t *result_create(const json_t *command, const struct machine *machine)
{
    char date[32];
    struct tm utc;
    time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    return json_pack("{si sO sn ss sb so so sn s{} s[]}", "format", RESULT_FORMAT, "command",
                     command, "label", "date", date, "complete", true, "build", build_record(),
                     "host", machine ? host_record(machine) : json_object(), "sweep", "warnings",
                     "cases");
}

static void write_flat(FILE *file, const json_t *value)
{
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

/* Cases get a line for each member, and samples a line each: readable, at a fraction of the size
 * that indenting everything would take. */
/* NOLINTNEXTLINE(misc-no-recursion): one level, from the result into its cases */
static void write_members(FILE *file, const json_t *object, int indent)
{
    const char *key, *separator = "{";
    json_t *value, *element;
    json_object_foreach ((json_t *)object, key, value) {
        json_t *name = json_string(key);
        fprintf(file, "%s\n%*s", separator, indent + 1, "");
        write_flat(file, name);
        json_decref(name);
        fputs(": ", file);
        separator = ",";

        bool is_cases = indent == 0 && same_text(key, "cases");
        if (json_array_size(value) == 0 || (!is_cases && !same_text(key, "samples"))) {
            write_flat(file, value);
            continue;
        }
        size_t i;
        json_array_foreach (value, i, element) {
            fprintf(file, "%s\n%*s", i == 0 ? "[" : ",", indent + 2, "");
            if (is_cases)
                write_members(file, element, indent + 2);
            else
                write_flat(file, element);
        }
        fputs("]", file);
    }
    fprintf(file, "\n%*s}", indent, "");
}

bool result_save(const json_t *result, const char *path, struct evac_error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    write_members(output.file, result, 0);
    fputc('\n', output.file);
    return output_commit(&output, error);
}

static bool check_case(const json_t *one_case)
{
    const json_t *samples = json_object_get(one_case, "samples");
    for (size_t i = 0; i < json_array_size(samples); i++)
        if (!json_is_object(json_array_get(samples, i)))
            return false;
    return get_text(one_case, "benchmark") && json_is_object(json_object_get(one_case, "params")) &&
           json_is_array(samples);
}

static bool check_result(const json_t *result, const char *path, struct evac_error *error)
{
    double format = get_number(result, "format");
    if (format > RESULT_FORMAT)
        return FAIL(error,
                    "%s has format %g, and this evacbench reads up to %d: it needs a newer one",
                    path, format, RESULT_FORMAT);
    if (format != RESULT_FORMAT || !json_is_array(cases_in(result)))
        return FAIL(error, "%s is JSON, but no evacbench result: it lacks 'format' or 'cases'",
                    path);
    for (size_t i = 0; i < json_array_size(cases_in(result)); i++)
        if (!check_case(json_array_get(cases_in(result), i)))
            return FAIL(error, "%s is damaged: case %zu lacks its benchmark, params or samples",
                        path, i + 1);
    return true;
}

static size_t read_chunk(void *buffer, size_t bytes, void *input)
{
    return (size_t)gzread(((struct input *)input)->file, buffer, (unsigned)bytes);
}

json_t *result_read(struct input *input, struct evac_error *error)
{
    bool looks_like_json = input_peek(input) == '{';
    json_error_t cause;
    json_t *result = json_load_callback(read_chunk, input, JSON_REJECT_DUPLICATES, &cause);
    if (result && check_result(result, input->path, error))
        return result;
    if (!result && looks_like_json)
        error_format(error, "%s is cut short or damaged, at line %d: %s", input->path, cause.line,
                     cause.text);
    else if (!result)
        error_format(error, "%s is no evacbench result, which is a JSON object in UTF-8",
                     input->path);
    json_decref(result);
    return NULL;
}

json_t *result_load(const char *path, struct evac_error *error)
{
    struct input input;
    if (!input_open(&input, path, error))
        return NULL;
    json_t *result = result_read(&input, error);
    if (input_close(&input, error))
        return result;
    json_decref(result);
    return NULL;
}
