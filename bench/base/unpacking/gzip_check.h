/* Checks a gzip stream's CRCs with zlib. libarchive does not, and would pass damage on as content.
 */
#pragma once

#include <stddef.h>

struct gzip_check;

struct gzip_check *gzip_check_start(void);
void gzip_check_free(struct gzip_check *check);

/* Takes the next bytes of the stream, or none at its end. Returns what is wrong with it, or NULL.
 */
const char *gzip_check(struct gzip_check *check, const void *block, size_t bytes);
