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

void sequence_add(struct sequence *sequence, double sample);

/* The mean plus `sigma` deviations, where sigma is G1ConfidencePercent / 100. */
double sequence_predict(const struct sequence *sequence, double sigma);
