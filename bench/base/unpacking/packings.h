/* The archive and compression formats that can be read, and how each is recognised. */
#pragma once

#include <stddef.h>

struct archive;

struct packing {
    const char *name;
    const char *suffix; /* of a compressed file; NULL for an archive */
    int (*support)(struct archive *archive);
    const char *magic;
    size_t magic_bytes;
    size_t magic_offset;
};

/* Recognition needs this much of a stream, if it is that long: a tar header. */
enum { PACKING_HEAD_BYTES = 512 };

/* NULL if a stream that starts with these bytes is plain. */
const struct packing *packing_of(const char *head, size_t bytes);

/* Without an ending such as ".gz". */
const char *name_when_decompressed(const char *name);
