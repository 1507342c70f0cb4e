#include "benchmarks/experiments/registry.h"

#include "analysis/judging.h"

const struct experiment *experiment_at(size_t index)
{
    static const struct experiment *const tables[] = {g1_experiments, recent_jep_experiments,
                                                      paper_experiments};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct experiment *row = tables[i]; row->name; row++)
            if (index-- == 0)
                return row;
    return NULL;
}

static DEFINE_NAMES(experiment_name_at, experiment_at);
const struct choices experiment_choices = {.name_at = experiment_name_at};

const struct experiment *experiment_named(const char *name)
{
    return experiment_at(choice_index(experiment_choices, name));
}

void judge_experiments(struct result *result)
{
    FOR_EACH (outcome, result->experiments)
        judge_experiment(experiment_named(outcome->name), result, outcome);
}
