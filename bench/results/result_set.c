#include "results/result_set.h"

#include "base/console.h"
#include "model/summary.h"
#include "results/result_file.h"

#include <dirent.h>
#include <unistd.h>

/* A result, and the shards that have been joined to it. */
struct joined_result {
    struct result *result;
    VECTOR_OF(uint64_t) shards;
};

struct joined_results {
    VECTOR_MEMBERS(struct joined_result);
    struct texts *skipped; /* NULL if a bad file in a folder is an error */
};

static void joined_results_release(struct joined_results *all)
{
    FOR_EACH (joined, *all)
        free(joined->shards.items);
    free(all->items);
}

static bool has_shard(const struct joined_result *joined, uint64_t number)
{
    FOR_EACH_VALUE (shard, joined->shards)
        if (shard == number)
            return true;
    return false;
}

static const char *cpu_model_of(const struct result *result)
{
    return result->host ? result->host->cpu_model : NULL;
}

/* Of the host, only the CPU model must match: the nodes of a cluster differ in small ways. */
static bool is_further_shard(const struct joined_result *joined, const struct result *part)
{
    const struct result *whole = joined->result;
    return part->sweep.shards > 1 && whole->sweep.shards == part->sweep.shards &&
           same_or_both_null(whole->sweep.id, part->sweep.id) &&
           same_or_both_null(whole->label, part->label) && same_build(whole->build, part->build) &&
           same_or_both_null(whole->side, part->side) &&
           same_or_both_null(cpu_model_of(whole), cpu_model_of(part)) &&
           !has_shard(joined, part->sweep.shard);
}

static void join_comparison(struct comparison *whole, const struct comparison *part)
{
    FOR_EACH (judgement, part->judgements)
        APPEND(whole->judgements, *judgement);
    FOR_EACH (pool, part->pools)
        APPEND(whole->pools, *pool);
    if (whole->pools.count > 0)
        texts_include(&whole->notes, SHARDS_POOLED_APART);
    FOR_EACH_VALUE (note, part->notes)
        texts_include(&whole->notes, note);
}

static void add_or_join(struct joined_results *all, struct result *part)
{
    FOR_EACH (joined, *all) {
        if (!is_further_shard(joined, part))
            continue;
        FOR_EACH_VALUE (one_case, part->cases)
            APPEND(joined->result->cases, one_case);
        FOR_EACH_VALUE (warning, part->warnings)
            record_warning(joined->result, NULL, warning);
        if (same_text(part->side, side_names[SIDE_BASE])) /* the sides share one comparison */
            join_comparison(joined->result->comparison, part->comparison);
        joined->result->complete &= part->complete;
        joined->result->findings.count = 0; /* they were of one shard */
        APPEND(joined->shards, part->sweep.shard);
        return;
    }
    struct joined_result first = {.result = part};
    APPEND(first.shards, part->sweep.shard);
    APPEND(*all, first);
}

/* One side of an A/B run, as a result of its own. */
static struct result *side_of(const struct result *both, enum side side)
{
    struct result *result = allocate_lasting(sizeof *result);
    *result = *both;
    result->source = result->side = side_names[side];
    if (both->sides[side].build)
        result->build = both->sides[side].build;
    result->findings = (struct findings){0};
    result->cases = (struct cases){0};
    FOR_EACH_VALUE (one_case, both->cases)
        if (same_text(one_case->side, side_names[side]))
            APPEND(result->cases, one_case);
    memset(&result->warnings, 0, sizeof result->warnings);
    FOR_EACH_VALUE (warning, both->warnings)
        APPEND(result->warnings, warning);
    return result;
}

static bool add_file(struct joined_results *all, const char *path, struct evac_error *error)
{
    struct result *result = result_load(path, error);
    if (!result)
        return false;
    result->file = without_controls(path);
    result->source = *or_empty(result->label) ? result->label : as_utf8(basename(path));
    if (!result->comparison)
        add_or_join(all, result);
    for (enum side side = 0; result->comparison && side < SIDES; side++)
        add_or_join(all, side_of(result, side));
    return true;
}

static int is_json_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && ends_with(entry->d_name, ".json");
}

/* NAME.partial.json, where there is a NAME.json. */
static bool is_left_over(const char *path)
{
    const char *partial = strstr(basename(path), ".partial");
    return partial && access(format_text("%.*s.json", (int)(partial - path), path), F_OK) == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* With a compressor's ending, or none. */
static bool may_hold_json(const char *path)
{
    static const char *const endings[] = {"", ".gz", ".bz2", ".xz", ".zst", ".lz4"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, format_text(".json%s", endings[i])))
            return true;
    return false;
}

/* A folder's own files or, if it has none, those of its folders, as CI's artifacts come. */
static struct texts list_history(const char *root)
{
    enum { DEEPEST = 3 };
    struct texts files = {0};
    AUTO_FREE struct texts folders = {0};
    APPEND(folders, root);
    for (size_t next = 0, depth = 0, end_of_depth = 1; next < folders.count; next++) {
        if (next == end_of_depth) {
            depth++;
            end_of_depth = folders.count;
        }
        struct dirent **entries;
        int count = scandir(folders.items[next], &entries, is_visible, versionsort);
        if (count < 0)
            continue;
        size_t files_before = files.count, folders_before = folders.count;
        for (int i = 0; i < count; i++) {
            const char *path = format_text("%s/%s", folders.items[next], entries[i]->d_name);
            struct texts *kind = may_hold_json(path) ? &files : &folders;
            if (!is_left_over(path))
                APPEND(*kind, path);
            free(entries[i]);
        }
        free(entries);
        if (files.count > files_before || depth == DEEPEST)
            folders.count = folders_before;
    }
    return files;
}

/* It fails, as its last file did, only if none can be read. */
static bool add_history(struct joined_results *all, const struct texts *files,
                        struct evac_error *error)
{
    bool has_any = false;
    FOR_EACH_VALUE (file, *files) {
        if (add_file(all, file, error))
            has_any = true;
        else
            APPEND(*all->skipped, without_controls(error->message));
    }
    return has_any;
}

static bool add_path(struct joined_results *all, const char *path, struct evac_error *error)
{
    AUTO_FREE struct texts files = all->skipped ? list_history(path) : (struct texts){0};
    if (files.count > 0)
        return add_history(all, &files, error);

    struct dirent **entries;
    int count = scandir(path, &entries, is_json_file, versionsort);
    if (count < 0)
        return add_file(all, path, error);
    bool good = count > 0 || FAIL(error, "the folder %s has no .json file", path);
    for (int i = 0; i < count; i++) {
        const char *file = format_text("%s/%s", path, entries[i]->d_name);
        good = good && (is_left_over(file) || add_file(all, file, error));
        free(entries[i]);
    }
    free(entries);
    return good;
}

static void warn_of_missing_shards(const struct joined_result *joined)
{
    enum { MOST_NAMED = 20 };
    size_t read = joined->shards.count, shards = joined->result->sweep.shards;
    const char *absent = "";
    for (size_t shard = 1, named = 0; shard <= shards && named < MOST_NAMED; shard++) {
        if (!has_shard(joined, shard)) {
            append_text(&absent, ",", "%zu", shard);
            named++;
        }
    }
    warn(joined->result, NULL, "missing-shards",
         "only %zu of a sweep's %zu shards were given; it lacks %s%s", read, shards, absent,
         shards - read > MOST_NAMED ? ",..." : "");
}

bool load_results(const struct texts *paths, struct results *results, struct texts *skipped,
                  struct evac_error *error)
{
    AUTO_RELEASE(joined_results_release) struct joined_results all = {.skipped = skipped};
    FOR_EACH_VALUE (path, *paths)
        if (!add_path(&all, path, error))
            return false;

    AUTO_RELEASE(text_numbering_release) struct text_numbering sources = {0};
    FOR_EACH (joined, all) {
        struct result *result = joined->result;
        if (joined->shards.count > 1) /* a speed-up's baseline may have been in another shard */
            summarise_cases(&result->cases);
        if (joined->shards.count < result->sweep.shards) {
            result->complete = false;
            warn_of_missing_shards(joined);
        }
        while (text_number(&sources, result->source) != results->count)
            result->source = format_text("%s (%zu)", result->source, results->count + 1);
        if (warning_text(result, PROFILED_WARNING))
            print_warning(
                format_text("the times in %s are profiled, which lengthens them", result->source));
        APPEND(*results, result);
    }
    return true;
}

struct result *load_one_result(const char *path, struct evac_error *error)
{
    AUTO_FREE struct results results = {0};
    if (!load_results(&(struct texts){.items = &path, .count = 1}, &results, NULL, error))
        return NULL;
    if (results.count == 1)
        return results.items[0];
    error_format(error, "%s holds %zu results, not one run or the shards of one", path,
                 results.count);
    return NULL;
}

struct cases gather_cases(const struct results *results)
{
    struct cases cases = {0};
    FOR_EACH_VALUE (result, *results) {
        FOR_EACH_VALUE (one_case, result->cases) {
            one_case->source = results->count > 1 ? result->source : NULL;
            one_case->host = result->host;
            APPEND(cases, one_case);
        }
    }
    return cases;
}
