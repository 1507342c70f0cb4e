/*
 * A stack of byte streams. The file is at the bottom, and each layer above it undoes one level of
 * compression or archiving, through libarchive. The limits on size and depth are enforced here.
 */
#pragma once

#include "base/text.h"
#include "base/unpacking/packings.h"

#include <sys/types.h>

enum { MOST_DEPTH = 6 };

/* A stream of bytes: the file itself, or what libarchive makes of the layer below. */
struct layer {
    struct layers *stack;
    const struct packing *packing; /* NULL for the file */
    struct archive *archive;
    struct gzip_check *gzip_check;
    const char *member_name;
    char *bytes; /* unread from `at` to `end` */
    size_t at, end, capacity;
    bool keeps_all; /* `bytes` starts where the stream does */
    bool has_ended;
};

struct layers {
    int descriptor;
    off_t start, size, offset; /* `start` is negative for a pipe */
    uint64_t free_bytes;       /* of content, below which its ratio to the file has no limit */
    struct layer all[1 + MOST_DEPTH];
    size_t depth;
    uint64_t bytes_at_depth[1 + MOST_DEPTH]; /* given in this pass */
    bool is_sound; /* a whole pass found no fault, so later ones may skip and check nothing */
    const char *fault;
};

/* Takes over the descriptor. The stack must not move afterwards. */
void layers_open(struct layers *stack, int descriptor, uint64_t free_bytes);
void layers_close(struct layers *stack);

/* Adds a layer that unpacks the top one, which is still unread. False at a fault. */
bool layers_push(struct layers *stack, const struct packing *packing);
void layers_pop(struct layers *stack);

/* Pops every layer, and goes back to the file's start. */
void layers_rewind(struct layers *stack);

/* Stops keeping a pipe's bytes for a rewind, so that they do not pile up. */
void layers_give_up_seeking(struct layers *stack);

/* Of the top layer, with those of the archives around it. NULL outside any archive. */
const char *layers_member_name(const struct layers *stack);

/* Whether so many bytes of content are too many for the part of the file that has been read. */
bool layers_exceed_ratio(const struct layers *stack, uint64_t bytes);

/* Of a layer that is still unread. NULL if it is plain. */
const struct packing *layer_packing(struct layer *layer);

/* Adds to the layer's bytes. False at its end. */
bool layer_fill(struct layer *layer);

/* Discards the rest. Only the end of a stream shows a bad checksum or a cut. */
void layer_read_to_end(struct layer *layer);

/* These keep the first fault, and return false. */
bool layers_fail(struct layers *stack, const char *format, ...) PRINTF_LIKE(2, 3);
bool layer_fail_in_library(struct layer *layer);
/* `cause` is in the library's words, which alone tell a cut from other damage. */
bool layer_fail(struct layer *layer, const char *cause);
