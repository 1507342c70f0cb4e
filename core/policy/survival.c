/* Learning and predicting survival rates by region age. */
#include "policy/survival.h"

#include <stdlib.h>

#define FIRST_RATE 0.4

bool survival_init(struct survival *survival, size_t max_regions)
{
    *survival = (struct survival){1, calloc(max_regions + 1, sizeof *survival->by_age)};
    if (!survival->by_age)
        return false;
    survival->by_age[0].rate = survival->by_age[0].accumulated = FIRST_RATE;
    sequence_add(&survival->by_age[0].samples, FIRST_RATE);
    return true;
}

void survival_release(struct survival *survival)
{
    free(survival->by_age);
}

void survival_learn(struct survival *survival, const struct young_region *regions, size_t count,
                    bool fills_older, const struct policy_config *config)
{
    if (count == 0)
        return;
    survival->ages = max_size(survival->ages, count);
    double accumulated = 0;
    for (size_t age = 0; age < survival->ages; age++) {
        struct survival_age *entry = &survival->by_age[age];
        const struct young_region *region = &regions[count - 1 - min_size(age, count - 1)];
        if (age < count || fills_older)
            sequence_add(&entry->samples, region->survived_bytes / config->region_bytes);
        entry->rate = sequence_predict_share(&entry->samples, config->sigma);
        entry->accumulated = accumulated += entry->rate;
    }
}

double survival_rate(const struct survival *survival, size_t age)
{
    return survival->by_age[min_size(age, survival->ages - 1)].rate;
}

double survival_of_youngest(const struct survival *survival, size_t count)
{
    if (count == 0)
        return 0;
    size_t known = min_size(count, survival->ages);
    const struct survival_age *last = &survival->by_age[known - 1];
    return last->accumulated + (double)(count - known) * last->rate;
}
