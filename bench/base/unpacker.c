#include "base/unpacker.h"

#include "base/gzip_check.h"
#include "base/units.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <sys/stat.h>
#include <unistd.h>

/* docs/own-data.md states these limits. gzip shrinks a GC log 10 to 50 times, and one line
 * repeated about 400. */
enum { MOST_RATIO = 200, MOST_DEPTH = 6, MOST_MEMBERS = 10000, MOST_HELD_MIB = 256 };
enum { BLOCK_BYTES = 64 * 1024, LOOK_AHEAD_AFTER_BYTES = 1024 * 1024 };

struct packing {
    const char *name;
    const char *suffix; /* of a compressed file; NULL for an archive */
    int (*support)(struct archive *archive);
    const char *magic;
    size_t magic_bytes;
    size_t magic_offset;
};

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

/* A stream of bytes: the file itself, or what libarchive makes of the layer below. */
struct layer {
    struct unpacker *unpacker;
    const struct packing *packing; /* NULL for the file */
    struct archive *archive;
    struct gzip_check *gzip_check;
    const char *member_name;
    char *bytes; /* unread from `at` to `end` */
    size_t at, end, capacity;
    bool keeps_all; /* `bytes` starts where the stream does */
    bool has_ended;
};

struct unpacker {
    const char *path;
    int descriptor;
    off_t start, size, offset; /* `start` is negative for a pipe */
    uint64_t free_bytes;
    struct layer layers[1 + MOST_DEPTH];
    size_t depth;
    uint64_t bytes_at_depth[1 + MOST_DEPTH]; /* given in this pass */
    size_t entries;
    size_t members;
    struct member member;
    bool is_member_read;
    bool has_looked_ahead;
    bool is_sound; /* a whole pass found no fault, so later ones may skip and check nothing */
    const char *fault;
};

bool unpacker_fail(struct unpacker *unpacker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!unpacker->fault)
        unpacker->fault = format_text_list(format, arguments);
    va_end(arguments);
    return false;
}

bool unpacker_check(const struct unpacker *unpacker, struct evac_error *error)
{
    return !unpacker->fault || FAIL(error, "cannot read %s: %s", unpacker->path, unpacker->fault);
}

/* With the names of the archives around it. NULL outside any archive. */
static const char *member_name(const struct unpacker *unpacker)
{
    const char *name = NULL;
    for (size_t depth = 1; depth <= unpacker->depth; depth++)
        if (unpacker->layers[depth].member_name)
            append_text(&name, ":", "%s", unpacker->layers[depth].member_name);
    return name;
}

/* `cause` is in the library's words, which alone tell a cut from other damage. */
static bool fail_to_unpack(struct layer *layer, const char *cause)
{
    struct unpacker *unpacker = layer->unpacker;
    const char *name = member_name(unpacker), *kind = layer->packing->name;
    cause = trim_spaces(without_controls(or_empty(cause)));
    if (strcasestr(cause, "encrypted") || strcasestr(cause, "passphrase"))
        return unpacker_fail(unpacker, "%s is encrypted; unpack it with its password first",
                             name ? name : "it");
    const char *text = strcasestr(cause, "truncated")
                           ? format_text("unexpected end of file: the %s data is cut short", kind)
                           : format_text("the %s data is damaged or cut short", kind);
    if (*cause && !strcasestr(cause, "truncated"))
        append_text(&text, " ", "(%s)", cause);
    if (name)
        append_text(&text, ", ", "at %s", name);
    uint64_t given = unpacker->bytes_at_depth[unpacker->depth];
    if (given > 0)
        append_text(&text, ". ", "It stopped after %s; unpack it by hand to use what is left",
                    show_quantity((double)given, UNIT_BYTES));
    return unpacker_fail(unpacker, "%s", text);
}

static bool fail_in_library(struct layer *layer)
{
    return fail_to_unpack(layer, archive_error_string(layer->archive));
}

static size_t read_file(struct unpacker *unpacker, char *buffer, size_t bytes)
{
    ssize_t got = unpacker->start < 0 ? read(unpacker->descriptor, buffer, bytes)
                                      : pread(unpacker->descriptor, buffer, bytes,
                                              unpacker->start + unpacker->offset);
    if (got < 0)
        return unpacker_fail(unpacker, "%s", strerror(errno));
    unpacker->offset += got;
    return (size_t)got;
}

static bool is_over_ratio(const struct unpacker *unpacker, uint64_t bytes)
{
    return !unpacker->is_sound && bytes / MOST_RATIO > unpacker->bytes_at_depth[0];
}

/* Adds to the layer's bytes. False at its end. */
static bool fill(struct layer *layer)
{
    struct unpacker *unpacker = layer->unpacker;
    if (layer->has_ended || unpacker->fault)
        return false;
    if (layer->at == layer->end && !layer->keeps_all)
        layer->at = layer->end = 0;
    if (layer->end > MOST_HELD_MIB * MIB)
        return unpacker_fail(unpacker,
                             "an archive from a pipe, or a 7z within another, is held in memory, "
                             "and this one is over the limit of %d MiB; give it as a file",
                             MOST_HELD_MIB);
    if (layer->end == layer->capacity) {
        layer->capacity = layer->capacity ? 2 * layer->capacity : BLOCK_BYTES;
        layer->bytes = reallocate(layer->bytes, layer->capacity, 1);
    }
    char *to = layer->bytes + layer->end;
    size_t room = min_size(layer->capacity - layer->end, BLOCK_BYTES);
    ssize_t got = layer->packing ? archive_read_data(layer->archive, to, room)
                                 : (ssize_t)read_file(unpacker, to, room);
    if (got < 0)
        return fail_in_library(layer);
    layer->end += (size_t)got;
    layer->has_ended = got == 0;
    uint64_t given = unpacker->bytes_at_depth[layer - unpacker->layers] += (uint64_t)got;
    if (given > unpacker->free_bytes && is_over_ratio(unpacker, given))
        return unpacker_fail(unpacker,
                             "it expands past the limit of %s and %d times its size; if that is "
                             "right, unpack it first",
                             show_quantity((double)unpacker->free_bytes, UNIT_BYTES), MOST_RATIO);
    return got > 0;
}

/* Makes the layer seekable. */
static bool hold_in_memory(struct layer *layer)
{
    layer->keeps_all = true;
    while (fill(layer))
        continue;
    return !layer->unpacker->fault;
}

static bool is_held(const struct layer *layer)
{
    return layer->keeps_all && layer->has_ended;
}

static bool is_seekable(const struct layer *layer)
{
    return is_held(layer) || (!layer->packing && layer->unpacker->start >= 0);
}

/* libarchive's callback: gives a layer the next block of the one below. */
static la_ssize_t read_below(struct archive *archive, void *above, const void **block)
{
    (void)archive;
    struct layer *layer = above, *below = layer - 1;
    if (below->at == below->end)
        fill(below);
    size_t bytes = min_size(below->end - below->at, BLOCK_BYTES);
    *block = below->bytes + below->at;
    below->at += bytes;
    const char *damage = layer->gzip_check ? gzip_check(layer->gzip_check, *block, bytes) : NULL;
    if (damage)
        fail_to_unpack(layer, damage);
    return layer->unpacker->fault ? ARCHIVE_FATAL : (la_ssize_t)bytes;
}

static la_int64_t seek_below(struct archive *archive, void *above, la_int64_t offset, int whence)
{
    (void)archive;
    struct layer *below = (struct layer *)above - 1;
    struct unpacker *unpacker = below->unpacker;
    off_t size = is_held(below) ? (off_t)below->end : unpacker->size;
    off_t now = (is_held(below) ? size : unpacker->offset) - (off_t)(below->end - below->at);
    off_t from = whence == SEEK_END ? size : whence == SEEK_CUR ? now : 0;
    if (offset < -from || offset > size - from) {
        fail_to_unpack(above, offset > 0 ? "truncated" : "an offset before its start");
        return ARCHIVE_FATAL;
    }
    if (is_held(below)) {
        below->at = (size_t)(from + offset);
    } else {
        unpacker->offset = from + offset;
        below->at = below->end = 0;
        below->has_ended = false;
    }
    return from + offset;
}

static bool has_magic(const struct layer *layer, size_t offset, const char *magic, size_t bytes)
{
    return layer->end >= offset + bytes && memcmp(layer->bytes + offset, magic, bytes) == 0;
}

/* Of a layer that is still unread. NULL if it is plain. */
static const struct packing *packing_of(struct layer *layer)
{
    enum { TAR_HEADER_BYTES = 512 };
    while (layer->end < TAR_HEADER_BYTES && fill(layer))
        continue;
    for (const struct packing *kind = packings; kind < packings + COUNT_OF(packings); kind++)
        if (has_magic(layer, kind->magic_offset, kind->magic, kind->magic_bytes))
            return kind;
    return NULL;
}

static bool fail_for_depth(struct unpacker *unpacker)
{
    return unpacker_fail(unpacker, "it nests archives and compression past the limit of %d levels",
                         MOST_DEPTH);
}

static bool push_layer(struct unpacker *unpacker, const struct packing *packing)
{
    struct layer *below = &unpacker->layers[unpacker->depth], *layer = below + 1;
    if (unpacker->depth == MOST_DEPTH)
        return fail_for_depth(unpacker);
    if (same_text(packing->name, "7z") && !is_seekable(below) && !hold_in_memory(below))
        return false;
    unpacker->depth++;
    *layer = (struct layer){unpacker, packing, .archive = archive_read_new()};
    require_memory(layer->archive != NULL);
    /* A warning means that it would run a program for this. */
    if (packing->support(layer->archive) != ARCHIVE_OK)
        return unpacker_fail(unpacker, "this system's libarchive was built without %s",
                             packing->name);
    if (packing->suffix) {
        archive_read_support_format_raw(layer->archive);
        archive_read_support_format_empty(layer->archive);
    } else if (is_seekable(below)) {
        archive_read_set_seek_callback(layer->archive, seek_below);
    }
    if (same_text(packing->name, "gzip") && !unpacker->is_sound)
        layer->gzip_check = gzip_check_start();
    if (archive_read_open(layer->archive, layer, NULL, read_below, NULL) != ARCHIVE_OK)
        return fail_in_library(layer);
    if (!packing->suffix)
        return true;
    size_t filters = (size_t)archive_filter_count(layer->archive) - 1; /* it undoes repeats too */
    if (filters == 0)
        return fail_to_unpack(layer, "a bad header");
    if (unpacker->depth - 1 + filters > MOST_DEPTH)
        return fail_for_depth(unpacker);
    struct archive_entry *entry;
    int status = archive_read_next_header(layer->archive, &entry);
    layer->has_ended = status == ARCHIVE_EOF;
    return status >= ARCHIVE_OK || fail_in_library(layer);
}

static void pop_layer(struct unpacker *unpacker)
{
    struct layer *layer = &unpacker->layers[unpacker->depth--];
    archive_read_free(layer->archive);
    gzip_check_free(layer->gzip_check);
    free(layer->bytes);
}

/* Checksums come last, and so does whatever a cut has taken. */
static void read_to_end(struct layer *layer)
{
    do
        layer->at = layer->end;
    while (fill(layer));
    const void *block;
    while (layer->gzip_check && read_below(NULL, layer, &block) > 0)
        continue;
}

/* Fit for a terminal and a result file. */
static const char *name_of_entry(struct archive_entry *entry, size_t number)
{
    const char *name = archive_entry_pathname(entry);
    if (!name || !*name)
        return format_text("member %zu", number);
    name += starts_with(name, "./") && name[2] ? 2 : 0;
    return without_controls(format_text("%.500s", name));
}

/* libarchive converts names to the locale's character set, and drops those that do not fit. */
static int read_header(struct layer *layer, struct archive_entry **entry, const char **name)
{
    static locale_t utf8;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    int status = archive_read_next_header(layer->archive, entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) /* of a name or an attribute */
        *name = name_of_entry(*entry, layer->unpacker->entries + 1);
    uselocale(before);
    return status;
}

/* libarchive takes a tar that is cut between two members for a whole one. */
static bool lacks_end_mark(const struct layer *layer)
{
    return same_text(layer->packing->name, "tar") &&
           archive_filter_bytes(layer->archive, 0) == archive_read_header_position(layer->archive);
}

/* False at the end of the archive. */
static bool next_entry(struct layer *layer, bool *is_file)
{
    struct unpacker *unpacker = layer->unpacker;
    struct archive_entry *entry;
    const char *name = NULL;
    if (read_header(layer, &entry, &name) == ARCHIVE_EOF)
        return lacks_end_mark(layer) && fail_to_unpack(layer, "truncated");
    if (!name)
        return fail_in_library(layer);
    if (++unpacker->entries > MOST_MEMBERS)
        return unpacker_fail(unpacker, "it has more than the limit of %d members", MOST_MEMBERS);
    layer->member_name = name;
    *is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
               !starts_with(name, "__MACOSX/") && !starts_with(basename(name), "._") &&
               !ends_with(name, ".jar");
    layer->at = layer->end = 0;
    layer->keeps_all = layer->has_ended = false;
    return !archive_entry_is_encrypted(entry) || fail_to_unpack(layer, "encrypted");
}

/* Goes to the next entry of the innermost archive that has one. */
static bool leave_member(struct unpacker *unpacker, bool *is_file)
{
    for (; unpacker->depth > 0 && !unpacker->fault; pop_layer(unpacker)) {
        struct layer *layer = &unpacker->layers[unpacker->depth];
        bool is_archive = !layer->packing->suffix;
        if (!unpacker->is_sound && (!is_archive || layer->member_name))
            read_to_end(layer);
        if (is_archive && !unpacker->fault && next_entry(layer, is_file))
            return true;
    }
    return false;
}

/* So that a pipe's bytes do not pile up. */
static void give_up_seeking(struct unpacker *unpacker)
{
    unpacker->layers[0].keeps_all = is_held(&unpacker->layers[0]);
}

bool unpacker_next(struct unpacker *unpacker)
{
    bool is_file = true, is_first = unpacker->members == 0;
    if (!is_first)
        give_up_seeking(unpacker);
    bool has_one = is_first || leave_member(unpacker, &is_file);
    for (const struct packing *packing;
         has_one && is_file && (packing = packing_of(&unpacker->layers[unpacker->depth]));)
        has_one =
            push_layer(unpacker, packing) && (packing->suffix || leave_member(unpacker, &is_file));
    unpacker->members++;
    unpacker->is_member_read = false;
    unpacker->member = (struct member){0};
    if (has_one && !unpacker->fault)
        unpacker->member =
            (struct member){unpacker->members, member_name(unpacker), is_file, unpacker->depth > 0};
    else
        unpacker->is_sound = !unpacker->fault;
    return unpacker->member.number > 0;
}

const struct member *unpacker_member(const struct unpacker *unpacker)
{
    return &unpacker->member;
}

bool unpacker_starts_with(const struct unpacker *unpacker, const char *text)
{
    const struct layer *layer = &unpacker->layers[unpacker->depth];
    size_t at = has_magic(layer, 0, MAGIC(BYTE_ORDER_MARK)) ? strlen(BYTE_ORDER_MARK) : 0;
    while (at < layer->end && isspace((unsigned char)layer->bytes[at]))
        at++;
    return !*text || has_magic(layer, at, text, strlen(text));
}

bool unpacker_seek(struct unpacker *unpacker, size_t number)
{
    struct layer *file = &unpacker->layers[0];
    if (number < unpacker->members || (number == unpacker->members && unpacker->is_member_read)) {
        while (unpacker->depth > 0)
            pop_layer(unpacker);
        if (file->keeps_all)
            hold_in_memory(file);
        else
            unpacker->offset = 0, file->end = 0, file->has_ended = false;
        file->at = unpacker->entries = unpacker->members = 0;
        memset(unpacker->bytes_at_depth, 0, sizeof unpacker->bytes_at_depth);
        unpacker->bytes_at_depth[0] = file->end;
    }
    while (unpacker->members < number)
        if (!unpacker_next(unpacker))
            return unpacker_fail(unpacker, "it has changed while it was read");
    return !unpacker->fault;
}

/* Unpacking alone reaches a limit far sooner than a parser does. */
static void look_ahead(struct unpacker *unpacker)
{
    unpacker->has_looked_ahead = true;
    struct unpacker *scout =
        unpacker_open(dup(unpacker->descriptor), unpacker->path, unpacker->free_bytes);
    while (unpacker_next(scout))
        continue;
    unpacker->fault = scout->fault;
    unpacker_close(scout);
}

size_t unpacker_read(struct unpacker *unpacker, char *buffer, size_t bytes)
{
    struct layer *layer = &unpacker->layers[unpacker->depth];
    uint64_t given = unpacker->bytes_at_depth[unpacker->depth];
    if (given > LOOK_AHEAD_AFTER_BYTES && is_over_ratio(unpacker, given) && unpacker->start >= 0 &&
        !unpacker->has_looked_ahead && !unpacker->fault)
        look_ahead(unpacker);
    give_up_seeking(unpacker);
    unpacker->is_member_read = true;
    size_t done = 0;
    while (done < bytes && !unpacker->fault && (layer->at < layer->end || fill(layer))) {
        size_t here = min_size(bytes - done, layer->end - layer->at);
        memcpy(buffer + done, layer->bytes + layer->at, here);
        layer->at += here;
        done += here;
    }
    return done;
}

struct unpacker *unpacker_open(int descriptor, const char *path, uint64_t free_bytes)
{
    struct unpacker *unpacker = allocate(1, sizeof *unpacker);
    struct stat status = {0};
    bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    off_t start = is_regular ? lseek(descriptor, 0, SEEK_CUR) : -1;
    *unpacker = (struct unpacker){.path = path,
                                  .descriptor = descriptor,
                                  .start = start,
                                  .size = status.st_size - start,
                                  .free_bytes = free_bytes,
                                  .layers = {{unpacker, .keeps_all = start < 0}}};
    return unpacker;
}

void unpacker_close(struct unpacker *unpacker)
{
    while (unpacker->depth > 0)
        pop_layer(unpacker);
    free(unpacker->layers[0].bytes);
    close(unpacker->descriptor);
    free(unpacker);
}

const char *name_when_decompressed(const char *name)
{
    for (const struct packing *kind = packings; kind < packings + COUNT_OF(packings); kind++)
        if (kind->suffix && ends_with(name, kind->suffix) && strlen(name) > strlen(kind->suffix))
            return format_text("%.*s", (int)(strlen(name) - strlen(kind->suffix)), name);
    return name;
}
