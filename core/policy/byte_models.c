/*
 * G1's cost per byte, before and after JDK-8228609. Both multiply it by the bytes that really
 * survive; they differ in what they divide by to learn it.
 */
#include "policy/cost_model.h"

#include "policy/sequence.h"

static double predict_ns(const void *ns_per_byte, const struct pause_record *record, double sigma)
{
    return sequence_predict(ns_per_byte, sigma) * (double)record->values[METRIC_COPIED_BYTES];
}

static void learn_over(struct sequence *ns_per_byte, const struct pause_record *record,
                       uint64_t bytes)
{
    if (bytes > 0)
        sequence_add(ns_per_byte, (double)record_copy_ns(record) / (double)bytes);
}

/*
 * The old code took the copied bytes from the change in the heap's usage. That counts buffer waste,
 * which makes bytes look cheap, and subtracts reclaimed humongous objects, which makes them look
 * dear: without bound as the two near each other, until the difference wraps and they look free.
 */
static void learn_from_used(void *state, const struct pause_record *record)
{
    learn_over(state, record,
               record->values[METRIC_USED_BYTES] - record->values[METRIC_EAGER_RECLAIMED_BYTES]);
}

static void learn_from_copied(void *state, const struct pause_record *record)
{
    learn_over(state, record, record->values[METRIC_COPIED_BYTES]);
}

static enum metric missing_for_used(const struct pause_record *record)
{
    if (!record_has(record, METRIC_USED_BYTES))
        return METRIC_USED_BYTES;
    return record_has(record, METRIC_EAGER_RECLAIMED_BYTES) ? METRIC_COUNT
                                                            : METRIC_EAGER_RECLAIMED_BYTES;
}

static enum metric missing_for_copied(const struct pause_record *record)
{
    return record_has(record, METRIC_COPIED_BYTES) ? METRIC_COUNT : METRIC_COPIED_BYTES;
}

const struct cost_model used_model = {
    .name = "used",
    .summary = "G1 before JDK-8228609: time per byte of used space, less reclaimed humongous space",
    .state_bytes = sizeof(struct sequence),
    .missing_input = missing_for_used,
    .predict_ns = predict_ns,
    .learn = learn_from_used,
};

const struct cost_model copied_model = {
    .name = "copied",
    .summary = "G1 after it: time per byte copied",
    .state_bytes = sizeof(struct sequence),
    .missing_input = missing_for_copied,
    .predict_ns = predict_ns,
    .learn = learn_from_copied,
};
