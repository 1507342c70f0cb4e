/*
 * Cost models with one cost per byte. All multiply it by the bytes that survive; they differ in how
 * they learn it.
 */
#include "policy/cost_model.h"
#include "policy/sequence.h"

static double predict_per_byte(const void *ns_per_byte, struct copy_work work, double sigma)
{
    return sequence_predict(ns_per_byte, sigma) * work.bytes;
}

/*
 * Before JDK-8228609, G1 took the copied bytes from the change in the heap's used bytes. That
 * includes PLAB waste, so the cost per byte comes out too low. It also subtracts eagerly reclaimed
 * humongous objects, so the cost comes out too high, without limit as the difference nears zero.
 * Below zero the unsigned difference wraps, and the cost is almost nothing.
 */
static void learn_from_used(void *ns_per_byte, struct copy_work work,
                            const struct pause_record *record)
{
    (void)work;
    uint64_t bytes =
        record->values[METRIC_USED_BYTES] - record->values[METRIC_EAGER_RECLAIMED_BYTES];
    if (bytes > 0)
        sequence_add(ns_per_byte, (double)record_copy_ns(record) / (double)bytes);
}

/* Later updates of JDK 8, 11 and 13 take no sample instead of wrapping. That does not help when the
 * difference is just above zero. */
static bool used_exceeds_reclaimed(const struct pause_record *record)
{
    return record->values[METRIC_USED_BYTES] > record->values[METRIC_EAGER_RECLAIMED_BYTES];
}

static void learn_from_used_guarded(void *ns_per_byte, struct copy_work work,
                                    const struct pause_record *record)
{
    if (used_exceeds_reclaimed(record))
        learn_from_used(ns_per_byte, work, record);
}

static void learn_from_copied(void *ns_per_byte, struct copy_work work,
                              const struct pause_record *record)
{
    sequence_add(ns_per_byte, (double)record_copy_ns(record) / work.bytes);
}

const struct cost_model used_model = {
    .name = "used",
    .summary = "G1 before JDK-8228609: time per byte of used space, less reclaimed humongous space",
    .state_bytes = sizeof(struct sequence),
    .inputs = {METRIC_USED_BYTES, METRIC_EAGER_RECLAIMED_BYTES},
    .sets_marking_apart = true,
    .predict_ns = predict_per_byte,
    .learn = learn_from_used,
};

const struct cost_model used_guarded_model = {
    .name = "used-guarded",
    .summary =
        "later updates of JDK 8, 11 and 13: the same, but no sample unless that space is positive",
    .state_bytes = sizeof(struct sequence),
    .inputs = {METRIC_USED_BYTES, METRIC_EAGER_RECLAIMED_BYTES},
    .sets_marking_apart = true,
    .predict_ns = predict_per_byte,
    .learn = learn_from_used_guarded,
    .takes_sample = used_exceeds_reclaimed,
};

const struct cost_model copied_model = {
    .name = "copied",
    .summary = "G1 after JDK-8228609: time per byte copied",
    .state_bytes = sizeof(struct sequence),
    .sets_marking_apart = true,
    .predict_ns = predict_per_byte,
    .learn = learn_from_copied,
};

struct split {
    struct sequence young;
    struct sequence mixed;
};

static double predict_split(const void *state, struct copy_work work, double sigma)
{
    const struct split *split = state;
    bool is_apart = work.is_mixed && split->mixed.count >= ENOUGH_SAMPLES;
    return predict_per_byte(is_apart ? &split->mixed : &split->young, work, sigma);
}

static void learn_split(void *state, struct copy_work work, const struct pause_record *record)
{
    struct split *split = state;
    learn_from_copied(work.is_mixed ? &split->mixed : &split->young, work, record);
}

const struct cost_model copied_split_model = {
    .name = "copied-split",
    .summary = "G1 from JDK-8295476: the same, kept apart for young and mixed pauses",
    .state_bytes = sizeof(struct split),
    .predict_ns = predict_split,
    .learn = learn_split,
};

static double predict_by_rate(const void *bytes_per_ns, struct copy_work work, double sigma)
{
    (void)sigma;
    double rate = *(const double *)bytes_per_ns;
    return rate > 0 ? work.bytes / rate : 0;
}

static void learn_rate(void *state, struct copy_work work, const struct pause_record *record)
{
    double *rate = state, sample = work.bytes / (double)record_copy_ns(record);
    *rate = *rate > 0 ? (*rate + sample) / 2 : sample;
}

const struct cost_model rate_model = {
    .name = "rate",
    .summary = "OpenJ9: an even blend of the old copy rate and the new, with no margin",
    .state_bytes = sizeof(double),
    .predict_ns = predict_by_rate,
    .learn = learn_rate,
};
