/* This process's signals and standard streams, and its children, which run with no shell. */
#pragma once

#include "base/exit_status.h"
#include "base/text.h"

#include <sys/types.h>

/*
 * The first call of main(). A process inherits ignored and blocked signals, and closed standard
 * streams, from whatever started it. This undoes those that could hide a failure.
 */
void reset_inherited_state(void);

/* From now on SIGINT, SIGTERM and SIGHUP kill the running child instead of this process. */
void catch_interrupts(void);
bool was_interrupted(void);
/* Around long work that does not ask was_interrupted(): they then end this process at once. */
void exit_on_interrupt(bool is_wanted);

struct child {
    const char *program; /* looked up in PATH */
    const char *const *arguments;
    const char *directory; /* the rest may be NULL, to inherit */
    FILE *input;
    FILE *output;
    FILE *errors;
};

enum child_outcome {
    CHILD_SUCCEEDED, /* it was seen to exit with status 0 */
    CHILD_REFUSED,   /* exit status 2 */
    CHILD_FAILED,
    CHILD_NOT_FOUND
};

/* Runs it to its end, then rewinds `output` and `errors`. */
enum child_outcome run_child(const struct child *child, struct evac_error *error);

/* Its two halves. A start counts as success. */
enum child_outcome start_child(const struct child *child, pid_t *pid, struct evac_error *error);
enum child_outcome finish_child(const struct child *child, pid_t pid, struct evac_error *error);

/* A nameless file in memory, for a child's input or output. */
FILE *open_scratch_file(void) __attribute__((returns_nonnull));

/* On a local FILE *, which may be NULL: closes it when it goes out of scope. */
#define AUTO_CLOSE AUTO_RELEASE(close_file_at)
void close_file_at(FILE **file);

/* False if anything that was written to it is lost. */
bool flush_scratch_file(FILE *file, struct evac_error *error);

/* The file's next bytes, `limit` at most, as for a message about a child. */
const char *read_excerpt(FILE *file, size_t limit);

/* A private folder under $TMPDIR, or NULL. Removing it takes its contents too. */
const char *make_scratch_folder(struct evac_error *error);
void remove_scratch_folder(const char *path);

/*
 * For one folder with a user's data: a process of its own removes it when this one ends, even by
 * SIGKILL, or calls remove_guarded_folder(). It waits up to a minute for a writer that has the
 * folder locked with flock().
 */
bool guard_scratch_folder(const char *path, struct evac_error *error);
void remove_guarded_folder(void);
