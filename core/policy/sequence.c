#include "policy/sequence.h"

#include <math.h>

#define SAMPLE_WEIGHT 0.3

/* Below this many samples the variance means little, and a share of the mean stands in for it. */
enum { TRUSTED_SAMPLES = 5 };

void sequence_add(struct sequence *sequence, double sample)
{
    if (sequence->count++ == 0) {
        sequence->mean = sample;
        return;
    }
    double distance = sample - sequence->mean;
    sequence->mean += SAMPLE_WEIGHT * distance;
    sequence->variance =
        (1 - SAMPLE_WEIGHT) * (sequence->variance + SAMPLE_WEIGHT * distance * distance);
}

double sequence_predict(const struct sequence *sequence, double sigma)
{
    double deviation = sqrt(sequence->variance);
    if (sequence->count < TRUSTED_SAMPLES)
        deviation =
            fmax(deviation, sequence->mean * (double)(TRUSTED_SAMPLES - sequence->count) / 2);
    return fmax(sequence->mean + sigma * deviation, 0);
}
