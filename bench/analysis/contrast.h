/*
 * A contrast: how cases differ across one parameter. docs/regression-runs.md has the method.
 * A contrast lasts until the program exits.
 */
#pragma once

#include "analysis/verdict.h"
#include "base/exit_status.h"
#include "model/contrast.h"
#include "model/result.h"

struct contrast_request {
    const struct parameter *parameter;
    const char *baseline; /* as typed. NULL for the value that cases leave out, or else the first */
    struct gate gate;     /* DEFAULT_GATE, unless the user says otherwise */
};

/* For cases of one result. NULL, with the error, if they make no pair. */
struct contrast *contrast_cases(const struct contrast_request *request, const struct cases *cases,
                                bool is_sharded, struct evac_error *error);

/* Within each result if any has two values of the parameter, and otherwise between them. */
struct contrast *contrast_results(const struct contrast_request *request,
                                  const struct results *results, struct evac_error *error);

/*
 * Of the cases that have no equal in another result, across the one parameter that sets the results
 * apart. The first result is the baseline. NULL if there is no such parameter.
 */
struct contrast *contrast_sole_difference(const struct gate *gate, const struct results *results);

size_t count_pairs(const struct contrast *contrast, enum verdict verdict);

/* A slower value is an answer, and gives 1 only if the contrast is strict. 2, with the error, if no
 * pair could be judged. */
enum exit_status contrast_status(const struct contrast *contrast, struct evac_error *error);
