#include "render/export/exports.h"

#include "model/benchmark.h"
#include "results/result_file.h"

#include <stdlib.h>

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

/* Scalars, and those one level down as "object.key". Per-worker arrays stay in the JSON. */
static void add_scalars(json_t *row, const json_t *object)
{
    const char *key, *inner_key;
    json_t *value, *inner;
    json_object_foreach ((json_t *)object, key, value) {
        if (!json_is_object(value) && !json_is_array(value))
            json_object_set(row, key, value);
        json_object_foreach (value, inner_key, inner) {
            char *path = format_text("%s.%s", key, inner_key);
            if (!json_is_object(inner) && !json_is_array(inner))
                json_object_set(row, path, inner);
            free(path);
        }
    }
}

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

/* With no file, only gathers the columns: those of the parameters, or else those of the samples. */
static void visit_rows(FILE *file, const json_t *results, json_t *columns, bool with_samples)
{
    json_t *result, *one_case, *sample;
    size_t r, c, s;
    json_array_foreach (results, r, result) {
        json_array_foreach (cases_in(result), c, one_case) {
            json_array_foreach (samples_of(one_case), s, sample) {
                json_t *row = json_pack("{sO sO}", "result", json_object_get(result, "source"),
                                        "benchmark", json_object_get(one_case, "benchmark"));
                add_scalars(row, params_of(one_case));
                set_count(row, "sample", s);
                if (with_samples)
                    add_scalars(row, sample);
                else
                    json_object_del(row, "sample");
                if (file)
                    write_row(file, columns, row);
                else
                    json_object_update_missing(columns, row);
                json_decref(row);
            }
        }
    }
}

void export_csv(FILE *file, json_t *results)
{
    json_t *columns = json_pack("{sn sn}", "result", "benchmark");
    visit_rows(NULL, results, columns, false);
    visit_rows(NULL, results, columns, true);
    write_row(file, columns, NULL);
    visit_rows(file, results, columns, true);
    json_decref(columns);
}
