/* From experiments and the user's parameters to cases, by way of the `run` commands behind them. */
#pragma once

#include "model/result.h"
#include "sweep/sweep.h"

/*
 * Gives the result its `experiments` and their cases. The request's `benchmarks` are the names of
 * experiments, or none for all. One that the machine is too small for gets no cases, unless the
 * request oversubscribes.
 */
bool plan_experiments(struct result *result, const struct sweep_request *request,
                      const struct machine *machine, struct evac_error *error);
