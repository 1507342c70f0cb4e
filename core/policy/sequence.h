/*
 * G1's predictor: a mean and a variance in which each sample weighs 0.3 and history the rest.
 * The variance is that of JDK 16 and later (JDK-8252093).
 */
#pragma once

#include <stdint.h>

/* All zeros is an empty sequence, which predicts 0. */
struct sequence {
    double mean;
    double variance;

    uint64_t count;
};

/* G1 leaves a decision to a fallback until its own sequence has this many samples. */
enum { ENOUGH_SAMPLES = 3 };

void sequence_add(struct sequence *sequence, double sample);
void sequence_add_weighted(struct sequence *sequence, double sample, double weight);

/* The mean plus `sigma` deviations, where sigma is G1ConfidencePercent / 100. */
double sequence_predict(const struct sequence *sequence, double sigma);

/* The same, for a share: at most 1. */
double sequence_predict_share(const struct sequence *sequence, double sigma);
