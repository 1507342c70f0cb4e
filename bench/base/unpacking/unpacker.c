/* Walks the members of nested archives. layers.h supplies their bytes. */
#include "base/unpacking/unpacker.h"

#include "base/unpacking/layers.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <locale.h>
#include <unistd.h>

enum { MOST_MEMBERS = 10000 }; /* docs/own-data.md states this limit */
enum { LOOK_AHEAD_AFTER_BYTES = 1024 * 1024 };

struct unpacker {
    const char *path;
    struct layers stack;
    size_t entries;
    size_t members;
    struct member member;
    bool is_member_read;
    bool has_looked_ahead;
};

static struct layer *top_layer(struct unpacker *unpacker)
{
    return &unpacker->stack.all[unpacker->stack.depth];
}

bool unpacker_fail(struct unpacker *unpacker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *fault = format_text_list(format, arguments);
    va_end(arguments);
    return layers_fail(&unpacker->stack, "%s", fault);
}

bool unpacker_check(const struct unpacker *unpacker, struct evac_error *error)
{
    return !unpacker->stack.fault ||
           FAIL(error, "cannot read %s: %s", unpacker->path, unpacker->stack.fault);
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
static int read_header(struct layer *layer, size_t number, struct archive_entry **entry,
                       const char **name)
{
    static locale_t utf8;
    utf8 = utf8 ? utf8 : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    int status = archive_read_next_header(layer->archive, entry);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) /* of a name or an attribute */
        *name = name_of_entry(*entry, number);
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
static bool next_entry(struct unpacker *unpacker, struct layer *layer, bool *is_file)
{
    struct archive_entry *entry;
    const char *name = NULL;
    if (read_header(layer, unpacker->entries + 1, &entry, &name) == ARCHIVE_EOF)
        return lacks_end_mark(layer) && layer_fail(layer, "truncated");
    if (!name)
        return layer_fail_in_library(layer);
    if (++unpacker->entries > MOST_MEMBERS)
        return unpacker_fail(unpacker, "it has more than the limit of %d members", MOST_MEMBERS);
    layer->member_name = name;
    *is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
               !starts_with(name, "__MACOSX/") && !starts_with(basename(name), "._") &&
               !ends_with(name, ".jar");
    layer->at = layer->end = 0;
    layer->keeps_all = layer->has_ended = false;
    return !archive_entry_is_encrypted(entry) || layer_fail(layer, "encrypted");
}

/* Goes to the next entry of the innermost archive that has one. */
static bool leave_member(struct unpacker *unpacker, bool *is_file)
{
    for (; unpacker->stack.depth > 0 && !unpacker->stack.fault; layers_pop(&unpacker->stack)) {
        struct layer *layer = top_layer(unpacker);
        bool is_archive = !layer->packing->suffix;
        if (!unpacker->stack.is_sound && (!is_archive || layer->member_name))
            layer_read_to_end(layer);
        if (is_archive && !unpacker->stack.fault && next_entry(unpacker, layer, is_file))
            return true;
    }
    return false;
}

bool unpacker_next(struct unpacker *unpacker)
{
    bool is_file = true, is_first = unpacker->members == 0;
    if (!is_first)
        layers_give_up_seeking(&unpacker->stack);
    bool has_one = is_first || leave_member(unpacker, &is_file);
    for (const struct packing *packing;
         has_one && is_file && (packing = layer_packing(top_layer(unpacker)));)
        has_one = layers_push(&unpacker->stack, packing) &&
                  (packing->suffix || leave_member(unpacker, &is_file));
    unpacker->members++;
    unpacker->is_member_read = false;
    unpacker->member = (struct member){0};
    if (has_one && !unpacker->stack.fault)
        unpacker->member = (struct member){unpacker->members, layers_member_name(&unpacker->stack),
                                           is_file, unpacker->stack.depth > 0};
    else
        unpacker->stack.is_sound = !unpacker->stack.fault;
    return unpacker->member.number > 0;
}

const struct member *unpacker_member(const struct unpacker *unpacker)
{
    return &unpacker->member;
}

static bool has_text(const struct layer *layer, size_t at, const char *text)
{
    return layer->end >= at + strlen(text) && memcmp(layer->bytes + at, text, strlen(text)) == 0;
}

bool unpacker_starts_with(const struct unpacker *unpacker, const char *text)
{
    const struct layer *layer = &unpacker->stack.all[unpacker->stack.depth];
    size_t at = has_text(layer, 0, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    while (at < layer->end && isspace((unsigned char)layer->bytes[at]))
        at++;
    return !*text || has_text(layer, at, text);
}

bool unpacker_seek(struct unpacker *unpacker, size_t number)
{
    if (number < unpacker->members || (number == unpacker->members && unpacker->is_member_read)) {
        layers_rewind(&unpacker->stack);
        unpacker->entries = unpacker->members = 0;
    }
    while (unpacker->members < number)
        if (!unpacker_next(unpacker))
            return unpacker_fail(unpacker, "it has changed while it was read");
    return !unpacker->stack.fault;
}

/* Unpacking alone reaches a limit far sooner than a parser does. */
static void look_ahead(struct unpacker *unpacker)
{
    unpacker->has_looked_ahead = true;
    struct unpacker *scout =
        unpacker_open(dup(unpacker->stack.descriptor), unpacker->path, unpacker->stack.free_bytes);
    while (unpacker_next(scout))
        continue;
    unpacker->stack.fault = scout->stack.fault;
    unpacker_close(scout);
}

size_t unpacker_read(struct unpacker *unpacker, char *buffer, size_t bytes)
{
    struct layer *layer = top_layer(unpacker);
    uint64_t given = unpacker->stack.bytes_at_depth[unpacker->stack.depth];
    if (given > LOOK_AHEAD_AFTER_BYTES && layers_exceed_ratio(&unpacker->stack, given) &&
        unpacker->stack.start >= 0 && !unpacker->has_looked_ahead && !unpacker->stack.fault)
        look_ahead(unpacker);
    layers_give_up_seeking(&unpacker->stack);
    unpacker->is_member_read = true;
    size_t done = 0;
    while (done < bytes && !unpacker->stack.fault &&
           (layer->at < layer->end || layer_fill(layer))) {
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
    unpacker->path = path;
    layers_open(&unpacker->stack, descriptor, free_bytes);
    return unpacker;
}

void unpacker_close(struct unpacker *unpacker)
{
    layers_close(&unpacker->stack);
    free(unpacker);
}
