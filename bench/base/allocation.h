/* Memory for a program that may simply stop when it runs out, once it has saved its results. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/*
 * Sets memory aside, to be given up in place of stopping when an allocation fails. A run then has
 * enough to save what it has measured. Only for a process with one thread.
 */
void keep_memory_reserve(void);
bool memory_ran_out(void);

/* After a call that failed with this errno: whether to try again. It stops the program if memory is
 * the cause and no reserve is left. */
bool should_retry(int cause);

/* Stops the program unless the call that `succeeded` had the memory that it needed. */
void require_memory(bool succeeded);

/* fopen(), which fails only for reasons other than memory. */
FILE *open_file(const char *path, const char *mode);

/* getline(), which is false only at the end of the file or on a read error. */
bool read_line(FILE *file, char **line, size_t *capacity);

/* These never return NULL. Free what they return. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *allocate_aligned(size_t count, size_t size) __attribute__((returns_nonnull));
void *allocate_for_json(size_t bytes);
