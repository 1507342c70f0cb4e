/* The options that `compare` and `report` share. */
#pragma once

#include "analysis/contrast.h"
#include "cli/arguments.h"

#define CONTRAST_OPTIONS OPTION_CONTRAST, OPTION_BASELINE

/* Sets the parameter, which is NULL without --contrast, and the baseline. */
bool read_contrast(const struct arguments *arguments, struct contrast_request *request,
                   struct evac_error *error);
