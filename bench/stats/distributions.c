#include "stats/distributions.h"

#include <math.h>

double binomial_chance(size_t heads, size_t tosses)
{
    double n = (double)tosses, k = (double)heads;
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
}

double binomial_tail(size_t heads, size_t tosses)
{
    double chance = 0;
    for (size_t k = 0; k <= heads && k <= tosses; k++)
        chance += binomial_chance(k, tosses);
    return fmin(chance, 1);
}

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), from its far end. */
static double beta_fraction(double x, double a, double b)
{
    int terms = (int)fmin(24 + 4 * sqrt(a + b), 300); /* it converges in the order of that root */
    double tail = 1;
    for (int m = terms; m >= 0; m--) {
        tail = 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)) / tail;
        if (m > 0)
            tail = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / tail;
    }
    return 1 / tail;
}

static double incomplete_beta(double x, double a, double b)
{
    double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
    /* The fraction converges fast on one side of the mean; symmetry gives the other. */
    return x < (a + 1) / (a + b + 2) ? front * beta_fraction(x, a, b) / a
                                     : 1 - front * beta_fraction(1 - x, b, a) / b;
}

double student_critical_value(double level, double freedom)
{
    double low = 1e-3, high = 1e15;
    for (int step = 0; step < 48; step++) {
        double t = sqrt(low * high);
        double beyond = incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
        *(beyond > level ? &low : &high) = t;
    }
    return high;
}
