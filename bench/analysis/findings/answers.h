/* Findings on cases whose samples repeat one measurement: judged questions, put into words. */
#pragma once

#include "analysis/findings/questions.h"

/* A contest or a setting: how each value compares with the baseline. */
void find_difference(const struct question *question, struct findings *findings);

/* The scaling of all the benchmark's contenders, in one finding. */
void find_scaling(const struct questions *questions, const struct benchmark *benchmark,
                  struct findings *findings);

/* The question's largest clear difference; NULL if it has none. */
const struct contrast_group *headline_of(const struct question *question);

/* Why the two sides differ. Nothing for a benchmark that runs no pause. */
void find_cause(const struct contrast_group *group, struct findings *findings);

/*
 * The cases in which a value does best and worst against the baseline. Where no mean is clear, it
 * takes a case that is clear at `level` over all the question's pairs.
 */
void find_extremes(const struct question *question, double level, struct findings *findings);

/* The least and the most of a metric among the cases; nothing if none has it. */
void find_range(const struct cases *cases, const struct metric *metric, const char *what,
                struct findings *findings);

/* What findings call a benchmark's measurements: "Real pauses". */
const char *topic_of(const struct benchmark *benchmark);
