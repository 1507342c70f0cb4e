/* Splitting a sweep over several runs. */
#pragma once

#include "model/result.h"

struct shard {
    unsigned index; /* from 1 */
    unsigned count;
};

/* "K/N". */
bool parse_shard(const char *text, struct shard *shard, struct evac_error *error);

/*
 * Keeps only the shard's part of the result's planned cases, and notes in its `sweep` which part of
 * which sweep that is. Cases that are compared with each other, such as two engines on one shape,
 * stay in one shard, so they still take turns.
 */
void take_shard(struct result *result, struct shard shard);
