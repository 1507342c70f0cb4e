/* What the repository in the current folder knows of some commits. Without one, it is nothing. */
#pragma once

#include "base/text.h"

/* The places in `commits` of those that it has, parents first. A dirty build follows its commit. */
struct numbers git_order(const struct texts *commits);

/* The subjects of the commits since `older`, along first parents from `newer` back. */
struct texts git_subjects(const char *older, const char *newer);
