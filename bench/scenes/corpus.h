/* The corpus of real programs' pauses that is installed with evacbench, and users' snapshots. */
#pragma once

#include "import/snapshot.h"

/* The corpus's programs, sorted, such as "javac" for javac.snapshot. NULL past the last one. */
const char *corpus_program_at(size_t index);

/* False if it has no programs. The message says where it was looked for. */
bool check_corpus(struct evac_error *error);

/* The CRC-32 of the file of one of its programs. */
bool corpus_checksum(const char *program, uint32_t *checksum, struct evac_error *error);

/* Has child processes use this corpus, whichever build they are of and wherever that lies. */
void export_corpus(void);

/*
 * `name` is a program of the corpus, or else a path. The snapshot is read once, by the process that
 * plans the sweep, and lasts until exit. NULL if it cannot be read.
 */
const struct snapshot *load_snapshot(const char *name, struct evac_error *error);
