#include "base/unpacking/packings.h"

#include "base/text.h"

#include <archive.h>

#define MAGIC(text) text, sizeof(text) - 1
static const struct packing packings[] = {
    {"tar", NULL, archive_read_support_format_tar, MAGIC("ustar\0"), 257},
    {"tar", NULL, archive_read_support_format_tar, MAGIC("ustar  \0"), 257},
    {"zip", NULL, archive_read_support_format_zip, MAGIC("PK\3\4"), 0},
    {"zip", NULL, archive_read_support_format_zip, MAGIC("PK\5\6"), 0},
    {"7z", NULL, archive_read_support_format_7zip, MAGIC("7z\xbc\xaf\x27\x1c"), 0},
    {"gzip", ".gz", archive_read_support_filter_gzip, MAGIC("\x1f\x8b"), 0},
    {"bzip2", ".bz2", archive_read_support_filter_bzip2, MAGIC("1AY&SY"), 4},
    {"bzip2", ".bz2", archive_read_support_filter_bzip2, MAGIC("\x17rE8P\x90"), 4}, /* empty */
    {"xz", ".xz", archive_read_support_filter_xz, MAGIC("\3757zXZ\0"), 0},
    {"lzma", ".lzma", archive_read_support_filter_lzma, MAGIC("\x5d\0\0"), 0},
    {"lzip", ".lz", archive_read_support_filter_lzip, MAGIC("LZIP\1"), 0},
    {"zstd", ".zst", archive_read_support_filter_zstd, MAGIC("\x28\xb5\x2f\xfd"), 0},
    {"zstd", ".zst", archive_read_support_filter_zstd, MAGIC("\x50\x2a\x4d\x18"), 0}, /* pzstd */
    {"lz4", ".lz4", archive_read_support_filter_lz4, MAGIC("\x04\x22\x4d\x18"), 0},
    {"lz4", ".lz4", archive_read_support_filter_lz4, MAGIC("\x02\x21\x4c\x18"), 0}, /* legacy */
};

const struct packing *packing_of(const char *head, size_t bytes)
{
    for (const struct packing *kind = packings; kind < packings + COUNT_OF(packings); kind++)
        if (bytes >= kind->magic_offset + kind->magic_bytes &&
            memcmp(head + kind->magic_offset, kind->magic, kind->magic_bytes) == 0)
            return kind;
    return NULL;
}

const char *name_when_decompressed(const char *name)
{
    for (const struct packing *kind = packings; kind < packings + COUNT_OF(packings); kind++)
        if (kind->suffix && ends_with(name, kind->suffix) && strlen(name) > strlen(kind->suffix))
            return format_text("%.*s", (int)(strlen(name) - strlen(kind->suffix)), name);
    return name;
}
