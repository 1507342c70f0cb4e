#include "report/result_set.h"

#include "report/result_file.h"

#include <string.h>

static bool is_taken(const json_t *results, const json_t *source)
{
    for (size_t i = 0; i < json_array_size(results); i++)
        if (json_equal(json_object_get(json_array_get(results, i), "source"), source))
            return true;
    return false;
}

json_t *load_results(const json_t *paths, struct evac_error *error)
{
    json_t *results = json_array();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        json_t *result = result_load(path, error);
        if (!result) {
            json_decref(results);
            return NULL;
        }
        set_text(result, "source", basename(path));
        if (is_taken(results, json_object_get(result, "source")))
            json_object_set_new(result, "source",
                                json_sprintf("%s (%zu)", get_text(result, "source"), i + 1));
        json_array_append_new(results, result);
    }
    return results;
}
