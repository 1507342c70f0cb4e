#include "base/input.h"

#include "base/console.h"
#include "base/path.h"
#include "base/unpacking/unpacker.h"

#include <errno.h>
#include <sys/stat.h>

enum { MOST_PACKED_LINE_MIB = 64 };

/* A heap can be mostly zeros, which shrink without bound. */
const struct input_kind heap_dump_input = {"heap dump", "JAVA PROFILE", 8192 * (uint64_t)MIB};
const struct input_kind result_input = {"result file", "{", 256 * MIB};
static const struct input_kind any_input = {"file", "", 256 * MIB};

/* The archive that input_list() has named the members of. */
static struct listing {
    struct unpacker *unpacker;
    struct text_numbering paths; /* of all its members, in order */
} listing;

bool input_refill(struct input *input)
{
    size_t kept = (size_t)(input->end - input->unread), room = sizeof input->buffer - 1 - kept;
    memmove(input->buffer, input->unread, kept);
    size_t got = input->has_ended ? 0 : unpacker_read(input->unpacker, input->buffer + kept, room);
    input->has_ended |= got < room;
    input->unread = input->buffer;
    input->end = input->buffer + kept + got;
    *input->end = '\0';
    return got > 0;
}

/* Stops at the next member of the kind. A file outside an archive is left for its reader to judge.
 */
static bool find_member(struct input *input)
{
    const struct member *member = unpacker_member(input->unpacker);
    for (; member->number > 0; unpacker_next(input->unpacker)) {
        if (!member->name ||
            (member->is_file && unpacker_starts_with(input->unpacker, input->kind->start)))
            return true;
        APPEND(input->passed_over, member->name);
    }
    return false;
}

static bool release(struct input *input, struct evac_error *error)
{
    bool is_sound = unpacker_check(input->unpacker, error);
    free(input->passed_over.items);
    if (input->is_listed)
        return is_sound;
    if (listing.unpacker == input->unpacker) {
        text_numbering_release(&listing.paths);
        listing = (struct listing){0};
    }
    unpacker_close(input->unpacker);
    return is_sound;
}

static bool open_input(struct input *input, const char *path, const struct input_kind *kind,
                       bool may_be_archive, struct evac_error *error)
{
    size_t listed = find_text_number(&listing.paths, path);
    *input = (struct input){.path = path, .kind = kind, .is_listed = listed != SIZE_MAX};
    input->unread = input->end = input->buffer;
    input->line_end = '\n';
    if (input->is_listed) {
        input->unpacker = listing.unpacker;
        if (!unpacker_seek(input->unpacker, listed + 1))
            return release(input, error);
    } else {
        int descriptor = open_for_reading(path);
        if (descriptor < 0)
            return FAIL(error, "cannot read %s: %s", path, strerror(errno));
        input->unpacker = unpacker_open(descriptor, path, kind->free_bytes);
        unpacker_next(input->unpacker);
        const struct member *member = unpacker_member(input->unpacker);
        input->is_archive = may_be_archive && member->name;
        if (input->is_archive)
            return true;
        if (!find_member(input)) {
            unpacker_fail(input->unpacker, "the archive holds no %s", kind->name);
            return release(input, error);
        }
        input->taken = member->name;
    }
    input_refill(input);
    if (starts_with(input->unread, BYTE_ORDER_MARK))
        input->unread += strlen(BYTE_ORDER_MARK);
    return true;
}

bool input_open(struct input *input, const char *path, struct evac_error *error)
{
    return open_input(input, path, &any_input, false, error);
}

bool input_open_kind(struct input *input, const char *path, const struct input_kind *kind,
                     struct evac_error *error)
{
    return open_input(input, path, kind, false, error);
}

bool input_open_any(struct input *input, const char *path, struct evac_error *error)
{
    return open_input(input, path, &any_input, true, error);
}

bool input_list(struct input *archive, struct texts *files, struct evac_error *error)
{
    struct unpacker *unpacker = listing.unpacker = archive->unpacker;
    const struct member *member = unpacker_member(unpacker);
    for (unpacker_seek(unpacker, 0); unpacker_next(unpacker);) {
        const char *path = format_text("%s:%s", archive->path, member->name);
        while (text_number(&listing.paths, path) != member->number - 1) /* tar can repeat a name */
            path = format_text("%s (member %zu)", path, member->number);
        if (member->is_file && !unpacker_starts_with(unpacker, heap_dump_input.start))
            APPEND(*files, path);
        else
            APPEND(archive->passed_over, member->name);
    }
    return unpacker_check(unpacker, error);
}

const char *input_passed_over(const struct input *archive)
{
    enum { MOST_NAMED = 8 };
    struct texts named = archive->passed_over;
    if (named.count == 0)
        return NULL;
    named.count = min_size(named.count, MOST_NAMED);
    const char *text =
        format_text("passed over in %s: %s", archive->path, join_texts(&named, ", "));
    if (named.count < archive->passed_over.count)
        append_text(&text, " ", "and %zu more", archive->passed_over.count - named.count);
    return text;
}

bool can_be_read_twice(const char *path)
{
    struct stat status;
    return find_text_number(&listing.paths, path) != SIZE_MAX ||
           (stat(path, &status) == 0 && S_ISREG(status.st_mode));
}

const char *input_start(const struct input *input)
{
    return input->unread + strspn(input->unread, " \t\n\v\f\r");
}

int input_peek(struct input *input)
{
    const char *start = input_start(input);
    return start < input->end ? (unsigned char)*start : -1;
}

static void count_piece_of_line(struct input *input, size_t bytes)
{
    input->line_bytes += bytes;
    if (input->line_bytes > MOST_PACKED_LINE_MIB * MIB &&
        unpacker_member(input->unpacker)->is_packed)
        unpacker_fail(input->unpacker, "it expands to a line past the limit of %d MiB",
                      MOST_PACKED_LINE_MIB);
}

char *input_line(struct input *input)
{
    /* logrotate's copytruncate leaves a hole of zeros as long as the old log. */
    while (*input->unread == '\0' && (input->unread < input->end || input_refill(input)))
        input->unread += *input->unread == '\0';
    size_t length = strcspn(input->unread, "\r\n");
    if (input->unread + length == input->end && input_refill(input))
        length = strcspn(input->unread, "\r\n");
    if (input->unread == input->end)
        return NULL;
    char *line = input->unread;
    bool is_whole = line + length < input->end;
    input->line_number += input->line_end == '\n' || (input->line_end == '\r' && *line != '\n');
    input->line_end = line[length];
    input->line_goes_on = !is_whole;
    if (is_whole)
        input->line_bytes = 0;
    else
        count_piece_of_line(input, length);
    line[length] = '\0';
    input->unread += length + is_whole;
    return line;
}

/* What follows the member that was read: the checksums, and maybe a second of its kind. */
static void read_rest_of_archive(struct input *input)
{
    unpacker_next(input->unpacker);
    if (find_member(input))
        unpacker_fail(input->unpacker, "it holds more than one %s: %s and %s", input->kind->name,
                      input->taken, unpacker_member(input->unpacker)->name);
    else if (input->passed_over.count > 0 && input->kind != &any_input)
        print_warning(input_passed_over(input));
}

bool input_close(struct input *input, struct evac_error *error)
{
    if (input->has_ended && !input->is_listed)
        read_rest_of_archive(input);
    return release(input, error);
}
