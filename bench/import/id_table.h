/* From an HPROF identifier, which is never 0, to a number. All zeros is an empty table. */
#pragma once

#include "base/allocation.h"

struct id_table {
    struct id_cell {
        uint64_t id;
        uint64_t value;
    } * cells;
    size_t capacity;
    size_t count;
};

void id_table_put(struct id_table *table, uint64_t id, uint64_t value);

/* 0 if it is not there. */
uint64_t id_table_get(const struct id_table *table, uint64_t id);
