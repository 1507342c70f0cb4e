#include "render/metrics/metric_choice.h"

#include "base/names.h"
#include "model/summary.h"
#include "trial/counter_metrics.h"
#include "trial/pause_sample.h"

enum { MOST_SUGGESTIONS = 12 };

const char *metric_help(const struct metric *metric)
{
    const struct engine_type *engine;
    for (size_t i = 0; (engine = engine_at(i)); i++)
        for (size_t c = 0; c < MAX_ENGINE_COUNTERS && engine->counters[c].name; c++)
            if (engine_counter_metric(engine, c) == metric)
                return engine->counters[c].help;
    return metric->help;
}

static bool is_measured(const struct results *results, const struct metric *metric)
{
    FOR_EACH_VALUE (result, *results)
        FOR_EACH_VALUE (one_case, result->cases)
            if (is_known_benchmark(one_case->benchmark) && !isnan(case_median(one_case, metric)))
                return true;
    return false;
}

/* Those with a value in some case's summary or first sample. */
static struct texts stored_keys(const struct results *results)
{
    struct texts keys = {0};
    FOR_EACH_VALUE (result, *results)
        FOR_EACH_VALUE (one_case, result->cases) {
            FOR_EACH (entry, one_case->summary)
                if (!isnan(entry->estimate.value))
                    texts_include(&keys, entry->metric->key);
            if (one_case->samples.count > 0)
                FOR_EACH (stored, one_case->samples.items[0].measurements)
                    if (!isnan(stored->value))
                        texts_include(&keys, stored->metric->key);
        }
    return keys;
}

/* The keys that contain what was typed, or else the nearest. NULL if none is like it. */
static const char *similar_keys(const struct results *results, const char *typed)
{
    AUTO_FREE struct texts keys = stored_keys(results);
    AUTO_FREE struct texts containing = {0};
    AUTO_FREE struct name *names = allocate(keys.count + 1, sizeof *names);
    for (size_t i = 0; i < keys.count; i++) {
        names[i] = (struct name){keys.items[i], NULL};
        if (strcasestr(keys.items[i], typed) && containing.count < MOST_SUGGESTIONS)
            APPEND(containing, keys.items[i]);
    }
    names[keys.count] = (struct name){0};
    return containing.count > 0 ? join_texts(&containing, ", ")
                                : nearest_choice((struct choices){.names = names}, typed);
}

/* ": " and the reason, if the metric is a hardware counter and a case gives one. */
static const char *why_not_counted(const struct results *results, const struct metric *metric)
{
    for (enum counter counter = 0; counter < HARDWARE_COUNTERS; counter++)
        FOR_EACH_VALUE (result, *results)
            FOR_EACH_VALUE (one_case, result->cases)
                if (counter_metrics[counter] == metric && one_case->counters_unavailable)
                    return format_text(": it is a hardware counter, and %s",
                                       one_case->counters_unavailable);
    return "";
}

static bool fail_unmeasured(const struct results *results, const struct metric *metric,
                            struct evac_error *error)
{
    if (metric_help(metric))
        return FAIL(error, "--metric: no case in these results measured %s%s", metric->key,
                    why_not_counted(results, metric));
    const char *similar = similar_keys(results, metric->key);
    if (similar)
        return FAIL(error, "--metric: unknown metric '%s'; did you mean %s?", metric->key, similar);
    return FAIL(error, "--metric: unknown metric '%s'; `evacbench list` shows the keys",
                metric->key);
}

bool choose_metrics(const char *list, const struct results *results, struct metrics *metrics,
                    struct evac_error *error)
{
    if (!list)
        return true;
    /* An engine's name has hyphens where its counters' keys have underscores. */
    AUTO_FREE struct texts keys = split_text(replace_character(list, '-', '_'), ",");
    for (size_t i = 0; i < keys.count; i++) {
        if (!*keys.items[i])
            return FAIL(error, "--metric: a key is missing in '%s'", list);
        const struct metric *metric = metric_named(keys.items[i]);
        if (!is_measured(results, metric))
            return fail_unmeasured(results, metric, error);
        if (texts_find(&keys, keys.items[i]) == i)
            APPEND(*metrics, metric);
    }
    return true;
}
