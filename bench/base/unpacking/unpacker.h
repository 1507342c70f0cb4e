/*
 * The files within a compressed file or an archive, one after the other, through libarchive. A
 * plain file holds just itself. Nothing is written to disk, and no other program is run.
 */
#pragma once

#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct unpacker;

struct member {
    size_t number; /* from 1, in the order of the archive; 0 before the first and after the last */
    const char *name; /* NULL unless it is in an archive */
    bool is_file;     /* no folder, link, device, jar or macOS resource fork */
    bool is_packed;   /* compressed, or in an archive */
};

/* Takes over the descriptor. Up to `free_bytes`, the content may be any multiple of the file. */
struct unpacker *unpacker_open(int descriptor, const char *path, uint64_t free_bytes);
void unpacker_close(struct unpacker *unpacker);

/* False after the last member, or after a fault. */
bool unpacker_next(struct unpacker *unpacker);
const struct member *unpacker_member(const struct unpacker *unpacker);

/* After any byte-order mark and white space. Only before the member is read. */
bool unpacker_starts_with(const struct unpacker *unpacker, const char *text);

/* Fewer bytes only at the member's end, or at a fault. */
size_t unpacker_read(struct unpacker *unpacker, char *buffer, size_t bytes);

/*
 * Goes to the start of a member, or before the first for 0. For a pipe, the first call must come
 * before the second member: it takes the rest of the pipe into memory.
 */
bool unpacker_seek(struct unpacker *unpacker, size_t number);

/* Ends the reading, unless there was a fault before. Returns false. */
bool unpacker_fail(struct unpacker *unpacker, const char *format, ...) PRINTF_LIKE(2, 3);

/* False, with the first fault, if there was one. */
bool unpacker_check(const struct unpacker *unpacker, struct evac_error *error);
