#include "base/unpacking/layers.h"

#include "base/units.h"
#include "base/unpacking/gzip_check.h"

#include <archive.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* docs/own-data.md states these limits. gzip shrinks a GC log 10 to 50 times, and one line
 * repeated about 400. */
enum { MOST_RATIO = 200, MOST_HELD_MIB = 256 };
enum { BLOCK_BYTES = 64 * 1024 };

bool layers_fail(struct layers *stack, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!stack->fault)
        stack->fault = format_text_list(format, arguments);
    va_end(arguments);
    return false;
}

const char *layers_member_name(const struct layers *stack)
{
    const char *name = NULL;
    for (size_t depth = 1; depth <= stack->depth; depth++)
        if (stack->all[depth].member_name)
            append_text(&name, ":", "%s", stack->all[depth].member_name);
    return name;
}

bool layer_fail(struct layer *layer, const char *cause)
{
    struct layers *stack = layer->stack;
    const char *name = layers_member_name(stack), *kind = layer->packing->name;
    cause = trim_spaces(without_controls(or_empty(cause)));
    if (strcasestr(cause, "encrypted") || strcasestr(cause, "passphrase"))
        return layers_fail(stack, "%s is encrypted; unpack it with its password first",
                           name ? name : "it");
    const char *text = strcasestr(cause, "truncated")
                           ? format_text("unexpected end of file: the %s data is cut short", kind)
                           : format_text("the %s data is damaged or cut short", kind);
    if (*cause && !strcasestr(cause, "truncated"))
        append_text(&text, " ", "(%s)", cause);
    if (name)
        append_text(&text, ", ", "at %s", name);
    uint64_t given = stack->bytes_at_depth[stack->depth];
    if (given > 0)
        append_text(&text, ". ", "It stopped after %s; unpack it by hand to use what is left",
                    show_quantity((double)given, UNIT_BYTES));
    return layers_fail(stack, "%s", text);
}

bool layer_fail_in_library(struct layer *layer)
{
    return layer_fail(layer, archive_error_string(layer->archive));
}

static size_t read_file(struct layers *stack, char *buffer, size_t bytes)
{
    ssize_t got = stack->start < 0
                      ? read(stack->descriptor, buffer, bytes)
                      : pread(stack->descriptor, buffer, bytes, stack->start + stack->offset);
    if (got < 0)
        return layers_fail(stack, "%s", strerror(errno));
    stack->offset += got;
    return (size_t)got;
}

bool layers_exceed_ratio(const struct layers *stack, uint64_t bytes)
{
    return !stack->is_sound && bytes / MOST_RATIO > stack->bytes_at_depth[0];
}

bool layer_fill(struct layer *layer)
{
    struct layers *stack = layer->stack;
    if (layer->has_ended || stack->fault)
        return false;
    if (layer->at == layer->end && !layer->keeps_all)
        layer->at = layer->end = 0;
    if (layer->end > MOST_HELD_MIB * MIB)
        return layers_fail(stack,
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
                                 : (ssize_t)read_file(stack, to, room);
    if (got < 0)
        return layer_fail_in_library(layer);
    layer->end += (size_t)got;
    layer->has_ended = got == 0;
    uint64_t given = stack->bytes_at_depth[layer - stack->all] += (uint64_t)got;
    if (given > stack->free_bytes && layers_exceed_ratio(stack, given))
        return layers_fail(stack,
                           "it expands past the limit of %s and %d times its size; if that is "
                           "right, unpack it first",
                           show_quantity((double)stack->free_bytes, UNIT_BYTES), MOST_RATIO);
    return got > 0;
}

/* Makes the layer seekable. */
static bool hold_in_memory(struct layer *layer)
{
    layer->keeps_all = true;
    while (layer_fill(layer))
        continue;
    return !layer->stack->fault;
}

static bool is_held(const struct layer *layer)
{
    return layer->keeps_all && layer->has_ended;
}

static bool is_seekable(const struct layer *layer)
{
    return is_held(layer) || (!layer->packing && layer->stack->start >= 0);
}

/* libarchive's callback: gives a layer the next block of the one below. */
static la_ssize_t read_below(struct archive *archive, void *above, const void **block)
{
    (void)archive;
    struct layer *layer = above, *below = layer - 1;
    if (below->at == below->end)
        layer_fill(below);
    size_t bytes = min_size(below->end - below->at, BLOCK_BYTES);
    *block = below->bytes + below->at;
    below->at += bytes;
    const char *damage = layer->gzip_check ? gzip_check(layer->gzip_check, *block, bytes) : NULL;
    if (damage)
        layer_fail(layer, damage);
    return layer->stack->fault ? ARCHIVE_FATAL : (la_ssize_t)bytes;
}

static la_int64_t seek_below(struct archive *archive, void *above, la_int64_t offset, int whence)
{
    (void)archive;
    struct layer *below = (struct layer *)above - 1;
    struct layers *stack = below->stack;
    off_t size = is_held(below) ? (off_t)below->end : stack->size;
    off_t now = (is_held(below) ? size : stack->offset) - (off_t)(below->end - below->at);
    off_t from = whence == SEEK_END ? size : whence == SEEK_CUR ? now : 0;
    if (offset < -from || offset > size - from) {
        layer_fail(above, offset > 0 ? "truncated" : "an offset before its start");
        return ARCHIVE_FATAL;
    }
    if (is_held(below)) {
        below->at = (size_t)(from + offset);
    } else {
        stack->offset = from + offset;
        below->at = below->end = 0;
        below->has_ended = false;
    }
    return from + offset;
}

const struct packing *layer_packing(struct layer *layer)
{
    while (layer->end < PACKING_HEAD_BYTES && layer_fill(layer))
        continue;
    return packing_of(layer->bytes, layer->end);
}

static bool fail_for_depth(struct layers *stack)
{
    return layers_fail(stack, "it nests archives and compression past the limit of %d levels",
                       MOST_DEPTH);
}

bool layers_push(struct layers *stack, const struct packing *packing)
{
    struct layer *below = &stack->all[stack->depth], *layer = below + 1;
    if (stack->depth == MOST_DEPTH)
        return fail_for_depth(stack);
    if (same_text(packing->name, "7z") && !is_seekable(below) && !hold_in_memory(below))
        return false;
    stack->depth++;
    *layer = (struct layer){stack, packing, .archive = archive_read_new()};
    require_memory(layer->archive != NULL);
    /* A warning means that it would run a program for this. */
    if (packing->support(layer->archive) != ARCHIVE_OK)
        return layers_fail(stack, "this system's libarchive was built without %s", packing->name);
    if (packing->suffix) {
        archive_read_support_format_raw(layer->archive);
        archive_read_support_format_empty(layer->archive);
    } else if (is_seekable(below)) {
        archive_read_set_seek_callback(layer->archive, seek_below);
    }
    if (same_text(packing->name, "gzip") && !stack->is_sound)
        layer->gzip_check = gzip_check_start();
    if (archive_read_open(layer->archive, layer, NULL, read_below, NULL) != ARCHIVE_OK)
        return layer_fail_in_library(layer);
    if (!packing->suffix)
        return true;
    size_t filters = (size_t)archive_filter_count(layer->archive) - 1; /* it undoes repeats too */
    if (filters == 0)
        return layer_fail(layer, "a bad header");
    if (stack->depth - 1 + filters > MOST_DEPTH)
        return fail_for_depth(stack);
    struct archive_entry *entry;
    int status = archive_read_next_header(layer->archive, &entry);
    layer->has_ended = status == ARCHIVE_EOF;
    return status >= ARCHIVE_OK || layer_fail_in_library(layer);
}

void layers_pop(struct layers *stack)
{
    struct layer *layer = &stack->all[stack->depth--];
    archive_read_free(layer->archive);
    gzip_check_free(layer->gzip_check);
    free(layer->bytes);
}

void layer_read_to_end(struct layer *layer)
{
    do
        layer->at = layer->end;
    while (layer_fill(layer));
    const void *block;
    while (layer->gzip_check && read_below(NULL, layer, &block) > 0)
        continue;
}

void layers_give_up_seeking(struct layers *stack)
{
    stack->all[0].keeps_all = is_held(&stack->all[0]);
}

void layers_rewind(struct layers *stack)
{
    struct layer *file = &stack->all[0];
    while (stack->depth > 0)
        layers_pop(stack);
    if (file->keeps_all)
        hold_in_memory(file);
    else
        stack->offset = 0, file->end = 0, file->has_ended = false;
    file->at = 0;
    memset(stack->bytes_at_depth, 0, sizeof stack->bytes_at_depth);
    stack->bytes_at_depth[0] = file->end;
}

void layers_open(struct layers *stack, int descriptor, uint64_t free_bytes)
{
    struct stat status = {0};
    bool is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    off_t start = is_regular ? lseek(descriptor, 0, SEEK_CUR) : -1;
    *stack = (struct layers){.descriptor = descriptor,
                             .start = start,
                             .size = status.st_size - start,
                             .free_bytes = free_bytes,
                             .all = {{stack, .keeps_all = start < 0}}};
}

void layers_close(struct layers *stack)
{
    while (stack->depth > 0)
        layers_pop(stack);
    free(stack->all[0].bytes);
    close(stack->descriptor);
}
