/* The table of cost models. */
#include "policy/cost_model.h"

#include <string.h>

static const struct cost_model *const models[] = {
    &used_model, &used_guarded_model, &copied_model, &copied_split_model, &rate_model, &work_model,
};

const struct cost_model *cost_model_at(size_t index)
{
    return index < COUNT_OF(models) ? models[index] : NULL;
}

const struct cost_model *cost_model_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcmp(models[i]->name, name) == 0)
            return models[i];
    return NULL;
}

enum metric_id cost_model_missing_input(const struct cost_model *model,
                                        const struct pause_record *record)
{
    for (size_t i = 0; i < COUNT_OF(model->inputs) && model->inputs[i] != METRIC_PAUSE_NS; i++)
        if (!record_has(record, model->inputs[i]))
            return model->inputs[i];
    return METRIC_COUNT;
}
