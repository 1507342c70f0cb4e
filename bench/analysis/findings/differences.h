/* The findings of a comparison or a contrast: what changed, by how much, and why. */
#pragma once

#include "model/contrast.h"

/* They claim a difference only where a verdict does. The caller frees the items. */
struct findings comparison_findings(const struct comparison *comparison);

/* They claim a difference only where the verdict on a mean does. The caller frees the items. */
struct findings contrast_findings(const struct contrast *contrast);

/* The fewest parameters that tell a group's pairs apart. */
struct params naming_of_pairs(const struct contrast_group *group);
