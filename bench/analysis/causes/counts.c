/* The counts that moved beyond noise, and by enough to bear on a difference in time. */
#include "analysis/causes/evidence.h"

#include "model/summary.h"
#include "trial/counter_metrics.h"
#include "trial/engine_parameters.h"

/* The least factor by which a count must move. Any more work is worth naming. */
#define LEAST_WORK_FACTOR 1.03
#define LEAST_FACTOR 1.25
/* A count that moved by less than one event for each such time cannot explain the difference. */
#define DEAREST_EVENT_NS 10e3
#define DEAREST_BYTE_NS 10.0
/* A small count can be the same in all forks by chance. So it must also move by this many
 * standard deviations of a Poisson count. */
#define LEAST_DEVIATIONS 4

enum role {
    ROLE_WORK,  /* what the pause had to do */
    ROLE_EVENT, /* what happened as it did that, at some cost */
    ROLE_OWN,   /* an engine's own count, of which more may be better or worse */
};

struct candidate {
    const struct metric *metric;
    const char *name;
    enum role role;
};

struct candidates {
    VECTOR_MEMBERS(struct candidate);
};

/* Of several that move by the same factor, the first is named. */
static const struct candidate common_counts[] = {
    {PAUSE_METRIC(SCANNED_CARDS), "cards scanned", ROLE_WORK},
    {PAUSE_METRIC(COPIED_OBJECTS), "objects copied", ROLE_WORK},
    {PAUSE_METRIC(COPIED_BYTES), "copied", ROLE_WORK},
    {PAUSE_METRIC(SCANNED_SLOTS), "slots scanned", ROLE_WORK},
    {PAUSE_METRIC(OPTIONAL_SCANNED_CARDS), "optional cards scanned", ROLE_WORK},
    {PAUSE_METRIC(FAILED_OBJECTS), "objects left in place", ROLE_WORK},
    {PAUSE_METRIC(DISCOVERED_REFERENCES), "weak references", ROLE_WORK},
    {PAUSE_METRIC(WEAK_ROOTS), "weak roots", ROLE_WORK},
    {&cache_misses_metric, "cache misses", ROLE_EVENT},
    {&tlb_misses_metric, "TLB misses", ROLE_EVENT},
    {&instructions_metric, "instructions", ROLE_EVENT},
    {&page_faults_metric, "page faults", ROLE_EVENT},
    {&context_switches_metric, "context switches", ROLE_EVENT},
    {PAUSE_METRIC(MERGED_CARDS), "cards merged", ROLE_EVENT},
    {PAUSE_METRIC(LOGGED_CARDS), "logged cards", ROLE_EVENT},
    {PAUSE_METRIC(REDIRTIED_CARDS), "cards redirtied", ROLE_EVENT},
    {PAUSE_METRIC(STEALS), "steals", ROLE_EVENT},
    {PAUSE_METRIC(REMOTE_STEALS), "steals from another node", ROLE_EVENT},
    {PAUSE_METRIC(STEAL_ATTEMPTS), "tries to steal", ROLE_EVENT},
    {PAUSE_METRIC(TERMINATION_ATTEMPTS), "termination attempts", ROLE_EVENT},
    {PAUSE_METRIC(LAB_REFILLS), "buffer refills", ROLE_EVENT},
    {PAUSE_METRIC(REGION_LOCK_WAITS), "waits for a region's lock", ROLE_EVENT},
    {PAUSE_METRIC(SPILLED_ALLOCATIONS), "allocations spilled to another node", ROLE_EVENT},
    {PAUSE_METRIC(COLLECTION_SET_REGIONS), "regions collected", ROLE_EVENT},
    {PAUSE_METRIC(PROMOTED_BYTES), "promoted", ROLE_EVENT},
    {PAUSE_METRIC(DIRECT_ALLOCATED_BYTES), "allocated outside buffers", ROLE_EVENT},
    {PAUSE_METRIC(REMOTE_COPIED_BYTES), "copied from another node", ROLE_EVENT},
    {PAUSE_METRIC(HEAP_EXPANDED_BYTES), "of heap expansion", ROLE_EVENT},
};

/* Goes by the key, "ENGINE.COUNTER", as the engine may be one that only another build has. */
static bool is_engines_count(const struct bench_case *one_case, const struct metric *metric)
{
    const char *engine = param_text(&one_case->params, &engine_parameter);
    return engine && metric_unit(metric) != UNIT_NS &&
           starts_with(metric->key, format_text("%s.", replace_character(engine, '-', '_')));
}

static struct candidates list_candidates(const struct bench_case *one_case)
{
    struct candidates candidates = {0};
    for (size_t i = 0; i < COUNT_OF(common_counts); i++)
        APPEND(candidates, common_counts[i]);
    if (one_case->samples.count > 0)
        FOR_EACH (stored, one_case->samples.items[0].measurements)
            if (is_engines_count(one_case, stored->metric))
                APPEND(candidates, {stored->metric, stored->metric->key, ROLE_OWN});
    return candidates;
}

/* Counts are compared with one added, so that one which rises from 0 has a ratio. */
static struct numbers read_count(const struct bench_case *one_case, const void *metric)
{
    struct numbers counts = fork_medians(one_case, metric);
    FOR_EACH (count, counts)
        *count += 1;
    return counts;
}

struct move {
    struct count_cause count;
    enum role role;
    double log_ratio;
    size_t order; /* among the candidates */
};

static struct move measure_move(const struct candidate *candidate, const struct pooled *counts)
{
    double before = pooled_median(counts, SIDE_BASE), after = pooled_median(counts, SIDE_NEW);
    return (struct move){.count = {candidate->metric, candidate->name, {before - 1, after - 1}},
                         .role = candidate->role,
                         .log_ratio = log(after / before)};
}

static bool is_large(const struct move *move)
{
    double before = move->count.values[SIDE_BASE], after = move->count.values[SIDE_NEW];
    double least_factor = move->role == ROLE_WORK ? LEAST_WORK_FACTOR : LEAST_FACTOR;
    return fabs(move->log_ratio) >= log(least_factor) &&
           fabs(after - before) >= LEAST_DEVIATIONS * sqrt(before + after);
}

/* A cost that fell does not explain a time that rose. */
static bool could_explain(const struct move *move, double change_ns)
{
    if (move->role != ROLE_OWN && move->log_ratio * change_ns < 0)
        return false;
    double change = fabs(move->count.values[SIDE_NEW] - move->count.values[SIDE_BASE]);
    bool is_bytes = metric_unit(move->count.metric) == UNIT_BYTES;
    return change * (is_bytes ? DEAREST_BYTE_NS : DEAREST_EVENT_NS) >= fabs(change_ns);
}

static int by_rank(const void *a, const void *b)
{
    const struct move *first = a, *second = b;
    if ((first->role == ROLE_WORK) != (second->role == ROLE_WORK))
        return first->role == ROLE_WORK ? -1 : 1;
    double lead = fabs(first->log_ratio) - fabs(second->log_ratio);
    return lead > 0 || (lead == 0 && first->order < second->order) ? -1 : 1;
}

struct moves {
    VECTOR_MEMBERS(struct move);
};

/* A count that moved in step with an earlier one says nothing new. */
static bool follows_another(const struct moves *moves, const struct move *move)
{
    FOR_EACH (earlier, *moves)
        if (fabs(earlier->log_ratio - move->log_ratio) < 0.1 * fabs(earlier->log_ratio))
            return true;
    return false;
}

void find_counts(const struct evidence *evidence, struct causes *causes)
{
    AUTO_FREE struct candidates candidates =
        list_candidates(evidence->pairs.items[0].sides[SIDE_BASE]);
    AUTO_FREE struct moves moves = {0};
    bool knows_work = false, work_differs = false;
    FOR_EACH (candidate, candidates) {
        AUTO_POOLED struct pooled counts =
            pool_forks(evidence, read_count, candidate->metric, EVENLY);
        struct move move = measure_move(candidate, &counts);
        move.order = moves.count;
        bool is_large_move = is_large(&move);
        knows_work |= candidate->metric == PAUSE_METRIC(COPIED_BYTES) && !isnan(move.log_ratio);
        work_differs |= move.role == ROLE_WORK && is_large_move;
        if (is_large_move && could_explain(&move, evidence->change_ns) &&
            !follows_another(&moves, &move) &&
            excludes(pooled_ratio(&counts, CAUSE_LEVEL / (double)candidates.count), 1))
            APPEND(moves, move);
    }
    causes->is_same_work = knows_work && !work_differs;
    if (moves.count > 0)
        qsort(moves.items, moves.count, sizeof *moves.items, by_rank);
    for (size_t i = 0; i < min_size(moves.count, MOST_COUNT_CAUSES); i++)
        causes->counts[causes->count_count++] = moves.items[i].count;
}
