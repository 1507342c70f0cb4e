/*
 * G1's predictor: a decaying mean and variance, in which a new sample has the weight 0.3. The
 * variance is computed as in JDK 16 and later (JDK-8252093).
 */
#pragma once

#include <stdint.h>

/* A zeroed struct is an empty sequence, which predicts 0. */
struct sequence {
    double mean;
    double variance;

    uint64_t count;
};

/* G1 uses a fallback until a sequence has this many samples. */
enum { ENOUGH_SAMPLES = 3 };

void sequence_add(struct sequence *sequence, double sample);
void sequence_add_weighted(struct sequence *sequence, double sample, double weight);

/* The mean plus `sigma` standard deviations. In JDK 14, sigma is G1ConfidencePercent / 100. */
double sequence_predict(const struct sequence *sequence, double sigma);

/* The same, for a share: at most 1. */
double sequence_predict_share(const struct sequence *sequence, double sigma);
