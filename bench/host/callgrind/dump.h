/* Reads what Callgrind writes when it is run with DUMP_OPTIONS. */
#pragma once

#include "base/text.h"

/* A line for each instruction, with every name and address in full. */
#define DUMP_OPTIONS                                                                    \
    "--dump-instr=yes", "--dump-line=no", "--compress-strings=no", "--compress-pos=no", \
        "--cache-sim=yes", "--branch-sim=yes"

struct callgrind_totals {
    uint64_t instructions;
    uint64_t l1_misses;
    uint64_t ll_misses;
    uint64_t mispredictions;
};

/* One machine instruction, and how often it ran. */
struct code_count {
    const char *object; /* the path of the program or library */
    uint64_t address;   /* in that file */
    const char *function;
    const char *inlined; /* the innermost function that was inlined there; NULL if none is known */
    uint64_t executions;
};

struct code_counts {
    VECTOR_MEMBERS(struct code_count);
};

/* Appends to `code`. */
bool read_callgrind_dump(const char *path, struct callgrind_totals *totals,
                         struct code_counts *code, struct evac_error *error);

/* A symbol's name in the source: "drain" for the compiler's "drain.constprop.0" or "drain.cold". */
const char *source_name(const char *symbol);
