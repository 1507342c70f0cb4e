/* Decaying averages, and G1's prediction from them. */
#include "policy/sequence.h"

#include <math.h>

#define SAMPLE_WEIGHT 0.3

/* With fewer samples the variance is unreliable, so a multiple of the mean bounds it below. */
enum { TRUSTED_SAMPLES = 5 };

void sequence_add_weighted(struct sequence *sequence, double sample, double weight)
{
    if (sequence->count++ == 0) {
        sequence->mean = sample;
        return;
    }
    double distance = sample - sequence->mean;
    sequence->mean += weight * distance;
    sequence->variance = (1 - weight) * (sequence->variance + weight * distance * distance);
}

void sequence_add(struct sequence *sequence, double sample)
{
    sequence_add_weighted(sequence, sample, SAMPLE_WEIGHT);
}

double sequence_predict(const struct sequence *sequence, double sigma)
{
    double deviation = sqrt(sequence->variance);
    if (sequence->count < TRUSTED_SAMPLES)
        deviation =
            fmax(deviation, sequence->mean * (double)(TRUSTED_SAMPLES - sequence->count) / 2);
    return fmax(sequence->mean + sigma * deviation, 0);
}

double sequence_predict_share(const struct sequence *sequence, double sigma)
{
    return fmin(sequence_predict(sequence, sigma), 1);
}
