#include "benchmarks/experiments/experiment.h"

const struct experiment *experiment_at(size_t index)
{
    static const struct experiment *const tables[] = {g1_experiments, paper_experiments};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct experiment *row = tables[i]; row->name; row++)
            if (index-- == 0)
                return row;
    return NULL;
}

DEFINE_NAME_TABLE(experiment_names, experiment_at);

const struct experiment *experiment_named(const char *name)
{
    return experiment_at(name_index(experiment_names, name));
}
