#include "analysis/machines/matches.h"

#include "model/common_parameters.h"
#include "model/summary.h"
#include "stats/ratio.h"

#include <inttypes.h>

void matches_release(struct matches *matches)
{
    FOR_EACH (match, *matches) {
        free(match->cases.items);
        free(match->firsts.items);
    }
    free(matches->items);
}

struct matches match_cases(const struct cases *cases, parameter_list ignored)
{
    struct matches matches = {0};
    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        size_t number = text_number(&identities, case_identity(one_case, ignored));
        if (number >= matches.count) {
            struct bench_case subject = {.benchmark = one_case->benchmark,
                                         .params = one_case->params};
            drop_params(&subject.params, ignored);
            APPEND(matches, {.subject = subject});
        }
        struct match *match = &matches.items[number];
        struct cases *firsts = &match->firsts;
        APPEND(match->cases, one_case);
        if (firsts->count == 0 ||
            !same_text(firsts->items[firsts->count - 1]->source, one_case->source))
            APPEND(*firsts, one_case);
    }
    return matches;
}

static bool share_a_benchmark(const struct result *a, const struct result *b)
{
    for (size_t i = 0; benchmark_at(i); i++) {
        AUTO_FREE struct cases of_a = cases_of(&a->cases, benchmark_at(i));
        AUTO_FREE struct cases of_b = cases_of(&b->cases, benchmark_at(i));
        if (of_a.count > 0 && of_b.count > 0)
            return true;
    }
    return false;
}

static bool has_counterpart(const struct result *result, const struct results *results)
{
    FOR_EACH_VALUE (other, *results)
        if (other != result &&
            (share_a_benchmark(result, other) || host_differences(result->host, other->host)))
            return true;
    return false;
}

static const struct machine_score *first_score(const struct results *results)
{
    FOR_EACH_VALUE (result, *results)
        if (result->score)
            return result->score;
    return NULL;
}

bool check_score_versions(const struct results *results, struct evac_error *error)
{
    const struct machine_score *first = first_score(results);
    FOR_EACH_VALUE (result, *results)
        if (score_versions_differ(first, result->score))
            return FAIL(error,
                        "scores of versions %" PRIu64 " and %" PRIu64 " cannot be compared; score "
                        "all machines with one release",
                        first->version, result->score->version);
    return true;
}

struct results comparable_results(const struct results *results)
{
    AUTO_FREE struct results of_one_version = {0};
    FOR_EACH_VALUE (result, *results)
        if (!score_versions_differ(first_score(results), result->score))
            APPEND(of_one_version, result);
    struct results comparable = {0};
    FOR_EACH_VALUE (result, of_one_version)
        if (has_counterpart(result, &of_one_version))
            APPEND(comparable, result);
    return comparable;
}

enum answer copied_same_heap(const struct bench_case *a, const struct bench_case *b)
{
    if (!a->heap_checksum || !b->heap_checksum)
        return ANSWER_UNKNOWN;
    return answer_of(same_text(a->heap_checksum, b->heap_checksum));
}

struct estimate ratio_across_results(const struct bench_case *over, const struct bench_case *under,
                                     const struct metric *metric)
{
    if (!over || !under || copied_same_heap(over, under) == ANSWER_NO)
        return NO_ESTIMATE;
    AUTO_FREE struct numbers overs = fork_medians(over, metric);
    AUTO_FREE struct numbers unders = fork_medians(under, metric);
    return ratio_of_groups(&overs, &unders, DESCRIPTIVE_LEVEL);
}

bool compares_hosts(const struct benchmark *benchmark)
{
    for (const struct column *column = benchmark->columns; column->metric; column++)
        if (column->metric == &gb_per_second_metric)
            return true;
    return false;
}

double usable_cpus_of(const struct host *host)
{
    return host->quota_cpus > 0 ? fmin(host->topology.cpus, fmax(floor(host->quota_cpus), 1))
                                : host->topology.cpus;
}

/* NaN where no number of workers does. */
static double workers_filling(const struct bench_case *one_case, enum machine_part part)
{
    if (part == PART_CORE)
        return 1;
    if (!one_case->host)
        return NAN;
    if (part == PART_WHOLE)
        return usable_cpus_of(one_case->host);
    bool is_compact = placement_of(&one_case->params) == PLACEMENT_COMPACT;
    return is_compact ? one_case->host->topology.cores_in_first_package : NAN;
}

const struct bench_case *case_filling(const struct match *match, const char *source,
                                      enum machine_part part)
{
    FOR_EACH_VALUE (one_case, match->cases)
        if (same_text(one_case->source, source) &&
            param_number(&one_case->params, &workers_parameter) == workers_filling(one_case, part))
            return one_case;
    return NULL;
}
