/* Splitting a sweep over several runs. */
#pragma once

#include "model/benchmark.h"

struct shard {
    unsigned index; /* from 1 */
    unsigned count;
};

/* "K/N". */
bool parse_shard(const char *text, struct shard *shard, struct evac_error *error);

/*
 * Keeps only the shard's part of the result's planned cases, and notes in its `sweep` which part of
 * which sweep that is. Rivals, such as two engines on one shape, stay together and so still take
 * turns.
 */
void take_shard(json_t *result, struct shard shard);
