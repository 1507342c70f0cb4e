/*
 * The `work` cost model. Copy time depends on objects and slots as much as on bytes:
 *
 *     time = a * objects + b * slots + c * bytes + d
 *
 * The four costs change for two reasons. The machine's speed changes often, and scales them all
 * alike. Their proportions change seldom, and can be learnt only when the mix of work changes. An
 * extended Kalman filter over their logarithms separates the two, and keeps every cost positive. A
 * prediction error on a familiar mix of work scales all the costs; one on a new mix mostly changes
 * the cost that was least certain. The noise differs tenfold between programs and machines, so the
 * filter takes it from its own errors.
 */
#include "policy/cost_model.h"

#include <math.h>

enum term { PER_OBJECT, PER_SLOT, PER_BYTE, PER_PAUSE, TERMS };

/* The prior costs. Only their proportions matter, as the first pause sets the scale. */
static const double first_costs_ns[TERMS] = {12, 2, 0.25, 40000};

/* Variances of a logarithm: 0.01 is an error of about 10%. */
#define FIRST_VARIANCE_OF_SCALE 100.0
#define FIRST_VARIANCE_OF_TERM 0.5
#define DRIFT_OF_TERM 0.00002 /* process noise, from one pause to the next */
#define DRIFT_OF_SCALE 0.4    /* the same, as a share of the measurement noise */

/* Errors are clamped to this many standard deviations, in case a worker was preempted. */
#define CREDIBLE_DEVIATIONS 1.5

/* The typical error is a decaying mean of absolute errors, each clamped to twice that mean. It
 * settles near their median, however large the outliers are. */
#define FIRST_TYPICAL_ERROR 0.03
#define LEAST_TYPICAL_ERROR 0.004
#define ERROR_WEIGHT 0.15

struct fit {
    double log_costs[TERMS];         /* the logarithm of each cost over its prior */
    double covariance[TERMS][TERMS]; /* of `log_costs` */
    double typical_error;            /* of log(ns); its square is the measurement noise */
    double outlier;                  /* the last pause's error if it was clamped, else 0 */
    uint64_t pauses;
};

struct estimate {
    double ns;
    double shares[TERMS];      /* each term's share of `ns`; also the gradient of log(ns) */
    double covariances[TERMS]; /* of log(ns) with each log cost */
    double variance;           /* of log(ns) */
};

static struct estimate estimate(const struct fit *fit, struct copy_work work)
{
    const double amounts[TERMS] = {work.objects, work.slots, work.bytes, !work.is_addition};
    struct estimate result = {0};
    for (enum term term = 0; term < TERMS; term++) {
        result.shares[term] = first_costs_ns[term] * exp(fit->log_costs[term]) * amounts[term];
        result.ns += result.shares[term];
    }
    for (enum term term = 0; term < TERMS; term++)
        result.shares[term] /= result.ns;
    for (enum term row = 0; row < TERMS; row++) {
        for (enum term column = 0; column < TERMS; column++)
            result.covariances[row] += fit->covariance[row][column] * result.shares[column];
        result.variance += result.covariances[row] * result.shares[row];
    }
    return result;
}

/* The margin follows recent errors, and widens for a mix of work that the fit has not seen. */
static double predict_ns(const void *state, struct copy_work work, double sigma)
{
    const struct fit *fit = state;
    struct estimate expected = estimate(fit, work);
    return expected.ns * (1 + sigma * fmax(fit->typical_error, sqrt(expected.variance)));
}

static void add_variance(struct fit *fit, double of_scale, double of_term)
{
    for (enum term row = 0; row < TERMS; row++)
        for (enum term column = 0; column < TERMS; column++)
            fit->covariance[row][column] += of_scale + (row == column ? of_term : 0);
}

/* Caps each cost's variance, which would grow without limit if no pause exercised that cost. */
static void limit_variance(struct fit *fit)
{
    for (enum term term = 0; term < TERMS; term++) {
        double factor = sqrt(fmin(2 * FIRST_VARIANCE_OF_TERM / fit->covariance[term][term], 1));
        for (enum term other = 0; other < TERMS; other++) {
            fit->covariance[term][other] *= factor;
            fit->covariance[other][term] *= factor;
        }
    }
}

static double measurement_noise(const struct fit *fit)
{
    return fit->typical_error * fit->typical_error;
}

/* One outlier is an accident. Two in a row on the same side show that the machine's speed has
 * changed, by the lesser of them, so the scale is made that uncertain. */
static double credible_error(struct fit *fit, struct copy_work work, double error)
{
    double limit =
        CREDIBLE_DEVIATIONS * sqrt(estimate(fit, work).variance + measurement_noise(fit));
    double previous = fit->outlier;
    fit->outlier = 0;
    if (fabs(error) <= limit)
        return error;
    if (error * previous <= 0) {
        fit->outlier = error;
        return copysign(limit, error);
    }
    double change = fmax(limit, fmin(fabs(error), fabs(previous)));
    add_variance(fit, change * change, 0);
    return copysign(change, error);
}

static void correct_costs(struct fit *fit, struct copy_work work, double error)
{
    struct estimate expected = estimate(fit, work);
    for (enum term row = 0; row < TERMS; row++) {
        double gain = expected.covariances[row] / (expected.variance + measurement_noise(fit));
        fit->log_costs[row] += gain * error;
        for (enum term column = 0; column < TERMS; column++)
            fit->covariance[row][column] -= gain * expected.covariances[column];
    }
    limit_variance(fit);
}

static void learn_typical_error(struct fit *fit, double error)
{
    double weight = fmax(ERROR_WEIGHT, 1 / (double)fit->pauses);
    double step = fmin(fabs(error) - fit->typical_error, fit->typical_error);
    fit->typical_error = fmax(fit->typical_error + weight * step, LEAST_TYPICAL_ERROR);
}

static void learn(void *state, struct copy_work work, const struct pause_record *record)
{
    struct fit *fit = state;
    bool is_first = fit->pauses++ == 0;
    if (is_first) {
        fit->typical_error = FIRST_TYPICAL_ERROR;
        add_variance(fit, FIRST_VARIANCE_OF_SCALE, FIRST_VARIANCE_OF_TERM);
    } else {
        add_variance(fit, DRIFT_OF_SCALE * measurement_noise(fit), DRIFT_OF_TERM);
    }
    double error = log((double)record_copy_ns(record) / estimate(fit, work).ns);
    correct_costs(fit, work, credible_error(fit, work, error));
    if (!is_first)
        learn_typical_error(fit, error);
}

const struct cost_model work_model = {
    .name = "work",
    .summary = "ours: a cost per object, per slot and per byte, fitted online",
    .state_bytes = sizeof(struct fit),
    .inputs = {METRIC_COPIED_OBJECTS, METRIC_SCANNED_SLOTS},
    .counts_objects = true,
    .predict_ns = predict_ns,
    .learn = learn,
};
