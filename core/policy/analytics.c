/* Learning each cost from pause records, starting from G1's seed values. */
#include "policy/analytics.h"

#include "platform/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With no more cards than this, the time per card is mostly noise. */
enum { LEAST_CARDS = 10 };

/* Until there are enough samples from during marking, copying then is assumed this much slower. */
#define MARKING_SURCHARGE 1.1

/* At first, no remembered card is taken to be a duplicate. */
#define SEED_SCANNED_SHARE 1.0

/* G1's seed costs in nanoseconds, for 1, 2-3, 4-5, 6-7, and 8 or more workers. */
static const struct seeds {
    double per_byte;
    double per_card;
    double per_young_region;
    double per_old_region;
} seed_table[] = {
    {60, 15000, 300000, 1000000}, {30, 10000, 200000, 700000}, {15, 8000, 150000, 500000},
    {10, 5500, 120000, 420000},   {9, 5000, 100000, 300000},
};

static const struct seeds *seeds_for(const struct policy_config *config)
{
    return &seed_table[min_size(config->workers / 2, COUNT_OF(seed_table) - 1)];
}

/* Up to JDK 21 a seed is an ordinary first sample, so it is predicted double and fades slowly. */
static void add_seed_samples(struct analytics *analytics)
{
    const struct policy_config *config = analytics->config;
    sequence_add(&analytics->scan_ns_per_card.young, seeds_for(config)->per_card);
    analytics->has_card_cost = true;
    sequence_add(&analytics->scanned_share.young, SEED_SCANNED_SHARE);
    if (config->model->counts_objects)
        return;
    struct pause_record one_byte = {0};
    one_byte.values[METRIC_USED_BYTES] = one_byte.values[METRIC_COPIED_BYTES] = 1;
    one_byte.values[METRIC_OBJECT_COPY_NS] = (uint64_t)seeds_for(config)->per_byte;
    config->model->learn(analytics->copy_cost, record_copy_work(&one_byte), &one_byte);
    analytics->copy_samples = 1;
}

bool analytics_init(struct analytics *analytics, const struct policy_config *config)
{
    *analytics = (struct analytics){
        .config = config,
        .copy_cost = calloc(1, config->model->state_bytes),
        .marking_copy_cost = calloc(1, config->model->state_bytes),
        .per_copied_byte.bytes = 1,
        .newest_region.bytes = config->region_bytes,
    };
    if (!analytics->copy_cost || !analytics->marking_copy_cost ||
        !survival_init(&analytics->eden, config->max_regions) ||
        !survival_init(&analytics->survivors, config->max_regions))
        return false;
    sequence_add(&analytics->young_cards_excess, 0);
    sequence_add(&analytics->ns_per_young_region, seeds_for(config)->per_young_region);
    sequence_add(&analytics->ns_per_old_region, seeds_for(config)->per_old_region);
    sequence_add(&analytics->constant_ns, 5.0 * NS_PER_MS);
    sequence_add(&analytics->remark_ns, 0.05 * NS_PER_MS);
    sequence_add(&analytics->cleanup_ns, 0.2 * NS_PER_MS);
    if (config->rules < RULES_JDK_25)
        add_seed_samples(analytics);
    return true;
}

void analytics_release(struct analytics *analytics)
{
    free(analytics->copy_cost);
    free(analytics->marking_copy_cost);
    survival_release(&analytics->eden);
    survival_release(&analytics->survivors);
}

static double value(const struct pause_record *record, enum metric_id metric)
{
    return (double)record_or_zero(record, metric);
}

/* A metric's sum over the initial increment and the optional ones. */
#define BOTH(record, name) (value(record, METRIC_##name) + value(record, METRIC_OPTIONAL_##name))

static void add_split(struct split_sequence *sequence, const struct pause_record *record,
                      double sample)
{
    sequence_add(record->kind == PAUSE_MIXED ? &sequence->mixed : &sequence->young, sample);
}

static void learn_cards(struct analytics *analytics, const struct heap_facts *before,
                        double old_cards, const struct pause_record *record)
{
    double merged = BOTH(record, REMEMBERED_CARDS) + value(record, METRIC_LOGGED_CARDS);
    if (merged > LEAST_CARDS)
        add_split(&analytics->merge_ns_per_card, record,
                  (BOTH(record, REMEMBERED_SETS_NS) + value(record, METRIC_LOG_BUFFERS_NS)) /
                      merged);
    if (BOTH(record, SCANNED_CARDS) > LEAST_CARDS) {
        add_split(&analytics->scan_ns_per_card, record,
                  BOTH(record, SCAN_HEAP_ROOTS_NS) / BOTH(record, SCANNED_CARDS));
        analytics->has_card_cost |= record->kind != PAUSE_MIXED;
    }
    if (before->young_cards + old_cards > 0)
        add_split(&analytics->scanned_share, record,
                  BOTH(record, REMEMBERED_CARDS) / (before->young_cards + old_cards));

    /* The rest only sizes the young generation, and mixed pauses always use the minimum size. */
    if (record->kind == PAUSE_MIXED)
        return;
    sequence_add(&analytics->young_cards_excess,
                 fdim(before->young_cards, analytics_predict(analytics, &analytics->young_cards)));
    sequence_add(&analytics->young_cards, before->young_cards);
    /* With two card tables, only the pause counts them. */
    sequence_add(&analytics->pending_cards, analytics->config->two_card_tables
                                                ? fdim(value(record, METRIC_SCANNED_CARDS),
                                                       value(record, METRIC_REMEMBERED_CARDS))
                                                : before->pending_cards);
}

/*
 * Estimates the objects and slots that the pause copied, as a forecast must: from each eden
 * region's contents and the share of its bytes that survived. Training the model on this estimate,
 * not on the true counts, lets its costs absorb the estimate's bias.
 */
static struct copy_work estimate_work(const struct analytics *analytics,
                                      const struct heap_facts *before,
                                      const struct pause_record *record)
{
    struct copy_work work = {.is_mixed = record->kind == PAUSE_MIXED};
    const struct young_region *eden = before->young + before->survivor_regions;
    for (size_t i = 0; i < before->eden_regions; i++)
        work = work_plus(work, eden[i].survived_bytes / eden[i].content.bytes, eden[i].content);
    return work_plus(work, value(record, METRIC_COPIED_BYTES) - work.bytes,
                     analytics->per_copied_byte);
}

static void learn_copying(struct analytics *analytics, const struct heap_facts *before,
                          const struct pause_record *record)
{
    const struct cost_model *model = analytics->config->model;
    struct copy_work work = estimate_work(analytics, before, record);
    bool is_apart = record->marking && model->sets_marking_apart;
    model->learn(is_apart ? analytics->marking_copy_cost : analytics->copy_cost, work, record);
    if (!model->takes_sample || model->takes_sample(record))
        ++*(is_apart ? &analytics->marking_copy_samples : &analytics->copy_samples);
    analytics->per_copied_byte = work_plus((struct copy_work){0}, 1 / work.bytes, work);
}

/*
 * Learns the costs per region, and the constant time: the pause less the phases that the forecast
 * predicts separately. The whole parallel phase is subtracted, so termination and external roots
 * are forecast nowhere.
 */
static void learn_other_costs(struct analytics *analytics, const struct heap_facts *before,
                              const struct pause_record *record)
{
    double regions = value(record, METRIC_COLLECTION_SET_REGIONS);
    double young = before->survivor_regions + before->eden_regions;
    double choosing = value(record, METRIC_CHOOSE_COLLECTION_SET_NS) / fmax(regions, 1);
    if (young > 0)
        sequence_add(&analytics->ns_per_young_region,
                     choosing + value(record, METRIC_FREE_YOUNG_NS) / young);
    if (regions > young)
        sequence_add(&analytics->ns_per_old_region,
                     choosing + value(record, METRIC_FREE_NON_YOUNG_NS) / (regions - young));

    double in_terms = value(record, METRIC_EVACUATE_NS) +
                      value(record, METRIC_EVACUATE_OPTIONAL_NS) +
                      value(record, METRIC_FREE_COLLECTION_SET_NS);
    if (analytics->config->rules >= RULES_JDK_21)
        in_terms += value(record, METRIC_MERGE_HEAP_ROOTS_NS) +
                    value(record, METRIC_MERGE_OPTIONAL_ROOTS_NS) -
                    value(record, METRIC_MERGE_REFINEMENT_TABLE_NS); /* not a per-card cost */
    sequence_add(&analytics->constant_ns, fdim(value(record, METRIC_PAUSE_NS), in_terms));
}

void analytics_learn(struct analytics *analytics, const struct heap_facts *before, double old_cards,
                     const struct pause_record *record, double mutator_ns)
{
    const struct young_region *eden = before->young + before->survivor_regions;
    bool fills_older = record->kind == PAUSE_YOUNG && !record->marking;
    survival_learn(&analytics->survivors, before->young, before->survivor_regions, fills_older,
                   analytics->config);
    survival_learn(&analytics->eden, eden, before->eden_regions, fills_older, analytics->config);
    if (before->eden_regions > 0)
        analytics->newest_region = eden[max_size(before->eden_regions, 2) - 2].content;
    if (record_allocation_failed(record))
        return;

    sequence_add(&analytics->allocation_rate,
                 before->eden_regions / fmax(mutator_ns, NS_PER_MS / 1000.0));
    learn_cards(analytics, before, old_cards, record);
    learn_other_costs(analytics, before, record);
    if (record_shows_cost(record))
        learn_copying(analytics, before, record);
}

void analytics_add_pause_time(struct analytics *analytics, double end_ns, double length_ns)
{
    memmove(analytics->recent + 1, analytics->recent, RATIO_WINDOW * sizeof *analytics->recent);
    analytics->recent[0] = (struct pause_time){end_ns, length_ns};
    analytics->recent_count = min_size(analytics->recent_count + 1, RATIO_WINDOW);
}

static double share_of_window(const struct analytics *analytics, double ns)
{
    double span = analytics->recent[0].end_ns - analytics->recent[analytics->recent_count].end_ns;
    return span > 0 ? fmin(ns / span, 1) : 0;
}

double analytics_long_pause_ratio(const struct analytics *analytics)
{
    double total = 0;
    for (size_t i = 0; i < analytics->recent_count; i++)
        total += analytics->recent[i].length_ns;
    return share_of_window(analytics, total);
}

double analytics_short_pause_ratio(const struct analytics *analytics)
{
    return share_of_window(analytics,
                           analytics->recent[0].length_ns * (double)analytics->recent_count);
}

double analytics_predict(const struct analytics *analytics, const struct sequence *sequence)
{
    return sequence_predict(sequence, analytics->config->sigma);
}

double analytics_predict_split(const struct analytics *analytics,
                               const struct split_sequence *sequence, bool is_mixed)
{
    bool is_apart = is_mixed && sequence->mixed.count >= ENOUGH_SAMPLES;
    return analytics_predict(analytics, is_apart ? &sequence->mixed : &sequence->young);
}

double analytics_young_cards(const struct analytics *analytics)
{
    return analytics_predict(analytics, &analytics->young_cards) +
           analytics_predict(analytics, &analytics->young_cards_excess);
}

double analytics_scanned_share(const struct analytics *analytics, bool is_mixed)
{
    return analytics->scanned_share.young.count > 0
               ? fmin(analytics_predict_split(analytics, &analytics->scanned_share, is_mixed), 1)
               : SEED_SCANNED_SHARE;
}

double analytics_scan_ns_per_card(const struct analytics *analytics, bool is_mixed)
{
    return analytics->has_card_cost
               ? analytics_predict_split(analytics, &analytics->scan_ns_per_card, is_mixed)
               : seeds_for(analytics->config)->per_card;
}

double analytics_copy_ns(const struct analytics *analytics, struct copy_work work, bool is_marking)
{
    const struct policy_config *config = analytics->config;
    bool is_apart = is_marking && config->model->sets_marking_apart;
    if (is_apart && analytics->marking_copy_samples >= ENOUGH_SAMPLES)
        return config->model->predict_ns(analytics->marking_copy_cost, work, config->sigma);
    double ns = analytics->copy_samples > 0
                    ? config->model->predict_ns(analytics->copy_cost, work, config->sigma)
                    : seeds_for(config)->per_byte * work.bytes;
    return is_apart ? MARKING_SURCHARGE * ns : ns;
}
