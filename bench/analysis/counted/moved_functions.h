/* Where two counted cases differ: the functions whose instructions moved most. */
#pragma once

#include "model/comparison.h"

/* Sets `functions`, if the judgement is of instructions. */
void find_moved_functions(struct judgement *judgement);

/* For a table: "drain +61200 (inlined copy_object)". NULL unless the verdict is a difference. */
const char *name_moved_function(const struct judgement *judgement);

/* A sentence with all of them. */
const char *describe_moved_functions(const struct judgement *judgement);
