/* A boolean that may be unknown, as one that is null or absent in a result file. */
#pragma once

#include <stdbool.h>

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

static inline enum answer answer_of(bool is_yes)
{
    return is_yes ? ANSWER_YES : ANSWER_NO;
}
