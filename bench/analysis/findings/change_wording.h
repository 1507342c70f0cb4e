/* The phrases for how one side of a comparison differs from the other. */
#pragma once

#include "model/comparison.h"

/* "1.03", and "1.01 to 1.05". */
const char *say_ratio(double ratio);
const char *say_interval(struct estimate ratio);

/* "slower" of a time, but "worse" of bytes. */
const char *say_verdict(enum verdict verdict, const struct metric *metric);

/* "12.3 ms against 11.9 ms", the new side first. */
const char *say_medians(const struct judgement *judgement);

/* "the geometric mean of 9 cases, from 1.01 (h2) to 1.05 (scala)". NULL if none has a ratio. */
const char *say_mean(const struct judgement *pairs, size_t count, const char *noun);

/* Appends a sentence on why the sides differ, if that can be told. */
void add_causes(const char **text, const struct judgement *pairs, size_t count);
