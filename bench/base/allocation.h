/* Allocation that never returns NULL: when memory runs out, the program stops with a message. */
#pragma once

#include "platform/basics.h"

#include <stdio.h>
#include <stdlib.h>

/* Free what these return. New memory is zeroed, except by reallocate(). */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *allocate_aligned(size_t count, size_t size) __attribute__((returns_nonnull));

/* Zeroed memory that lasts until the program exits, for results and their cases. Never free it. */
void *allocate_lasting(size_t size) __attribute__((returns_nonnull));

/* On a local variable: calls release(&variable) when it goes out of scope. */
#define AUTO_RELEASE(release) __attribute__((cleanup(release)))

/* On a local pointer or vector: frees its memory then. */
#define AUTO_FREE AUTO_RELEASE(free_pointer_at)
void free_pointer_at(void *variable);

/*
 * Sets memory aside, which the first failed allocation releases instead of stopping the program.
 * A run then has enough to save its results. Only for a process with one thread.
 */
void keep_memory_reserve(void);
bool memory_ran_out(void);

/* After a call failed with this errno: true if memory was the cause and the reserve was released.
 */
bool should_retry(int cause);

/* Stops the program unless a library call `succeeded` in allocating. */
void require_memory(bool succeeded);

/* fdopen(), which fails only for reasons other than memory. A negative descriptor keeps errno. */
FILE *open_descriptor(int descriptor, const char *mode);

/* fopen(), which fails only for reasons other than memory. */
FILE *open_file(const char *path, const char *mode);

/* getline(), which is false only at the end of the file or on a read error. */
bool read_line(FILE *file, char **line, size_t *capacity);
