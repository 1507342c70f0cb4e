/* What a run shows, in about ten lines. docs/findings.md has the method. */
#pragma once

#include "analysis/findings/questions.h"
#include "model/result.h"

/* From the samples, whatever findings the result has already. The caller frees the items. */
struct findings work_out_findings(const struct result *result);

/* Gives findings to a result that has none, such as one from an older file. */
void ensure_findings(struct result *result);

/* The judged contests of those benchmarks of a suite that its findings leave out. */
struct questions other_contests(const struct result *result);
