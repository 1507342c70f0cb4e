#include "results/result_set.h"

#include "base/console.h"
#include "model/summary.h"
#include "results/result_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static const json_t *sweep_of(const json_t *result)
{
    return json_object_get(result, "sweep");
}

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    return json_object_get(a, key) == json_object_get(b, key) ||
           json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* The nodes of a cluster differ in small ways, but a shard from other processors is another
 * study's. */
static bool is_further_shard(const json_t *whole, const json_t *part, const char *number)
{
    return get_count(sweep_of(part), "shards") > 1 &&
           same_member(sweep_of(whole), sweep_of(part), "id") &&
           same_member(sweep_of(whole), sweep_of(part), "shards") &&
           same_member(whole, part, "label") && same_member(whole, part, "build") &&
           same_member(whole, part, "side") &&
           same_member(json_object_get(whole, "host"), json_object_get(part, "host"),
                       "cpu_model") &&
           !json_object_get(json_object_get(whole, "shards_read"), number);
}

static void add_or_join(json_t *results, json_t *result)
{
    char *number = format_text("%g", get_number(sweep_of(result), "shard"));
    json_t *whole = NULL;
    for (size_t i = 0; !whole && i < json_array_size(results); i++)
        if (is_further_shard(json_array_get(results, i), result, number))
            whole = json_array_get(results, i);
    if (whole) {
        json_array_extend(cases_in(whole), cases_in(result));
        json_object_update_missing(object_member(whole, "warnings"),
                                   json_object_get(result, "warnings"));
        if (!get_flag(result, "complete"))
            json_object_set(whole, "complete", json_false());
    } else {
        json_object_del(result, "shards_read");
        json_array_append(results, whole = result);
    }
    json_object_set(object_member(whole, "shards_read"), number, json_true());
    free(number);
}

static void add_sides(json_t *results, json_t *duel)
{
    const char *name;
    json_t *side, *one_case;
    json_object_foreach (json_object_get(duel, "sides"), name, side) {
        json_t *result = json_copy(duel), *cases = json_array();
        size_t i;
        json_array_foreach (cases_in(duel), i, one_case)
            if (same_text(get_text(one_case, "side"), name))
                json_array_append(cases, one_case);
        json_object_set_new(result, "cases", cases);
        json_object_set(result, "build", json_object_get(side, "build"));
        set_text(result, "source", name);
        set_text(result, "side", name);
        add_or_join(results, result);
        json_decref(result);
    }
}

static bool add_file(json_t *results, const char *path, struct evac_error *error)
{
    json_t *result = result_load(path, error);
    if (!result)
        return false;
    const char *label = get_text(result, "label");
    set_text(result, "source", label && *label ? label : basename(path));
    if (json_object_size(json_object_get(result, "sides")) > 0)
        add_sides(results, result);
    else
        add_or_join(results, result);
    json_decref(result);
    return true;
}

static int is_json_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && same_text(strrchr(entry->d_name, '.'), ".json");
}

/* NAME.partial.json, where there is a NAME.json. */
static bool is_left_over(const char *path)
{
    const char *partial = strstr(basename(path), ".partial");
    if (!partial)
        return false;
    char *main_file = format_text("%.*s.json", (int)(partial - path), path);
    bool exists = access(main_file, F_OK) == 0;
    free(main_file);
    return exists;
}

static bool add_path(json_t *results, const char *path, struct evac_error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_json_file, versionsort);
    if (count < 0)
        return add_file(results, path, error);
    bool good = count > 0 || FAIL(error, "the folder %s has no .json file", path);
    for (int i = 0; i < count; i++) {
        char *file = format_text("%s/%s", path, entries[i]->d_name);
        good = good && (is_left_over(file) || add_file(results, file, error));
        free(file);
        free(entries[i]);
    }
    free(entries);
    return good;
}

static void finish_sharded(json_t *result)
{
    size_t read = json_object_size(json_object_get(result, "shards_read"));
    size_t shards = get_count(sweep_of(result), "shards");
    if (read > 1)
        summarise_cases(cases_in(result)); /* a speed-up's twin may have been in another shard */
    if (read >= shards)
        return;
    char *absent = NULL;
    for (size_t shard = 1, named = 0; shard <= shards && named < 20; shard++) {
        char *number = format_text("%zu", shard);
        if (!json_object_get(json_object_get(result, "shards_read"), number)) {
            append_text(&absent, ",", "%s", number);
            named++;
        }
        free(number);
    }
    json_object_set(result, "complete", json_false());
    warn(result, NULL, "missing-shards",
         "only %zu of a sweep's %zu shards were given; it lacks %s%s", read, shards,
         or_empty(absent), shards - read > 20 ? ",..." : "");
    free(absent);
}

json_t *load_results(const json_t *paths, struct evac_error *error)
{
    json_t *results = json_array(), *taken = json_object(), *value;
    size_t i;
    json_array_foreach (paths, i, value) {
        if (!add_path(results, json_string_value(value), error)) {
            json_decref(results);
            results = NULL;
            break;
        }
    }
    json_array_foreach (results, i, value) {
        finish_sharded(value);
        while (json_object_get(taken, get_text(value, "source")))
            json_object_set_new(value, "source",
                                json_sprintf("%s (%zu)", get_text(value, "source"), i + 1));
        json_object_set(taken, get_text(value, "source"), json_true());
    }
    json_decref(taken);
    return results;
}

json_t *load_one_result(const char *path, struct evac_error *error)
{
    json_t *paths = json_pack("[o]", json_string_nocheck(path)),
           *results = load_results(paths, error);
    json_t *result = json_array_size(results) == 1 ? json_incref(json_array_get(results, 0)) : NULL;
    if (results && !result)
        error_format(error, "%s holds %zu results, not one run or the shards of one", path,
                     json_array_size(results));
    json_decref(results);
    json_decref(paths);
    return result;
}

json_t *gather_cases(json_t *results)
{
    json_t *cases = json_array(), *result, *one_case;
    size_t i, j;
    json_array_foreach (results, i, result) {
        json_array_foreach (cases_in(result), j, one_case) {
            json_object_del(one_case, "source");
            if (json_array_size(results) > 1)
                json_object_set(one_case, "source", json_object_get(result, "source"));
            json_object_set(one_case, "host", json_object_get(result, "host"));
            json_array_append(cases, one_case);
        }
    }
    return cases;
}
