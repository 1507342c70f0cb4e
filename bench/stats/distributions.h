/* The probability distributions behind the intervals and tests. */
#pragma once

#include <stddef.h>

/* The chance of exactly, and of at most, `heads` in `tosses` of a fair coin. */
double binomial_chance(size_t heads, size_t tosses);
double binomial_tail(size_t heads, size_t tosses);

/* The t that Student's distribution exceeds, in either direction, with probability `level`. */
double student_critical_value(double level, double freedom);
