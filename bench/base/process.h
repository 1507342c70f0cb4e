/* Child processes, with no shell, and the signals that cut a run short. */
#pragma once

#include "base/exit_status.h"
#include "base/text.h"

/* From now on SIGINT, SIGTERM and SIGHUP kill the running child instead of this process. */
void catch_interrupts(void);
bool was_interrupted(void);

struct child {
    const char *program; /* looked up in PATH */
    const char *const *arguments;
    const char *directory; /* these three may be NULL, to inherit */
    FILE *input;
    FILE *output;
    FILE *errors;
};

enum child_outcome {
    CHILD_SUCCEEDED,
    CHILD_REFUSED /* exit status 2 */,
    CHILD_FAILED,
    CHILD_NOT_FOUND
};

/* Runs it to its end, then rewinds `output` and `errors`. */
enum child_outcome run_child(const struct child *child, struct evac_error *error);

/* A nameless file in memory, for a child's input or output. */
FILE *open_scratch_file(void) __attribute__((returns_nonnull));

/* False if anything that was written to it is lost. */
bool flush_scratch_file(FILE *file, struct evac_error *error);

/* A private folder under $TMPDIR, or NULL. Removing it takes its contents, and frees `path`. */
char *make_scratch_folder(struct evac_error *error);
void remove_scratch_folder(char *path);
