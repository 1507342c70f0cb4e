/* Samples as CSV, with the keys and numbers of the result file. */
#include "render/export/exports.h"

#include "results/schema.h"

static void write_text(FILE *file, const char *text)
{
    /* Quotes alone do not stop a spreadsheet from running a formula; an apostrophe does. */
    const char *first = text + strspn(text, " ");
    bool is_formula = *first && strchr("=+-@\t\r\n", *first);
    bool needs_quotes = is_formula || strpbrk(text, "\",;\t\r\n");
    fputs(needs_quotes ? "\"" : "", file);
    fputs(is_formula ? "'" : "", file);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputs(needs_quotes ? "\"" : "", file);
}

static bool is_scalar(const json_t *value)
{
    return !json_is_object(value) && !json_is_array(value);
}

/* Sets the row's cell for `key`. If a column of that name is `taken`, this one is "OWNER.KEY". */
static void set_cell(json_t *row, const json_t *taken, const char *owner, const char *key,
                     json_t *value)
{
    while (json_object_get(taken, key))
        key = format_text("%s.%s", owner, key);
    json_object_set(row, key, value);
}

/* Scalars, and those one level down as "object.key". Per-worker arrays are not exported. */
static void add_sample(json_t *row, const json_t *taken, const struct sample *sample)
{
    AUTO_DOCUMENT struct json_place document = sample_document(sample);
    const char *key, *inner_key;
    json_t *value, *inner;
    json_object_foreach (value_at(document), key, value) {
        if (is_scalar(value))
            set_cell(row, taken, "sample", key, value);
        json_object_foreach (value, inner_key, inner)
            if (is_scalar(inner))
                set_cell(row, taken, "sample", format_text("%s.%s", key, inner_key), inner);
    }
}

/* With no row, the headings. */
static void write_row(FILE *file, json_t *columns, const json_t *row)
{
    const char *key, *separator = "";
    json_t *unused;
    json_object_foreach (columns, key, unused) {
        const json_t *value = row ? json_object_get(row, key) : NULL;
        fputs(separator, file);
        separator = ",";
        if (!row || json_is_string(value))
            write_text(file, row ? json_string_value(value) : key);
        else if (value && !json_is_null(value))
            json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    }
    fputc('\n', file);
}

/* The case's parameters, and what its absent ones mean where they have a column. */
static void add_params(json_t *row, const struct bench_case *one_case, json_t *columns)
{
    struct params shown = one_case->params;
    const char *key;
    json_t *value;
    json_object_foreach (columns, key, value) {
        struct value meant = param_value(&shown, parameter_named(key));
        if (!is_auto(meant))
            set_param(&shown, parameter_named(key), meant);
    }
    json_auto_t *fixed = json_pack("{sn sn sn}", "result", "benchmark", "sample");
    AUTO_DOCUMENT struct json_place params = document_to_write();
    map_params(params, &shown);
    json_object_foreach (value_at(params), key, value)
        set_cell(row, fixed, "params", key, value);
}

/* Writes the rows or, with no file, gathers their columns, which follow the `leading` ones. */
static void visit_rows(FILE *file, const struct results *results, json_t *leading, json_t *columns)
{
    FOR_EACH_VALUE (result, *results) {
        FOR_EACH_VALUE (one_case, result->cases) {
            json_auto_t *params = json_object();
            add_params(params, one_case, leading);
            for (size_t i = 0; i < one_case->samples.count; i++) {
                json_auto_t *row =
                    json_pack("{so ss sI}", "result", json_text(result->source), "benchmark",
                              one_case->benchmark->name, "sample", (json_int_t)i);
                json_object_update(row, params);
                add_sample(row, leading, &one_case->samples.items[i]);
                if (file)
                    write_row(file, columns, row);
                else
                    json_object_update_missing(columns, row);
            }
        }
    }
}

void export_csv(FILE *file, const struct results *results)
{
    json_auto_t *leading = json_pack("{sn sn}", "result", "benchmark");
    FOR_EACH_VALUE (result, *results)
        FOR_EACH_VALUE (one_case, result->cases)
            add_params(leading, one_case, NULL);
    json_auto_t *columns = json_copy(leading);
    json_object_set_new(leading, "sample", json_null());
    visit_rows(NULL, results, leading, columns);
    write_row(file, columns, NULL);
    visit_rows(file, results, leading, columns);
}
