#include "import/lines/log_lines.h"

#include "import/lines/json_record.h"

#include <ctype.h>

enum {
    /* Lines are read ahead in batches, from which their prefix is learnt. */
    BATCH_LINES = 256,
    BATCH_BYTES = 256 * KIB,
    LONGEST_LINE = 256 * KIB, /* a longer one stays in pieces */
    MOST_SPLIT_LINES = 32,    /* that wait for their ends at one time */
    MOST_WRAPPINGS = 3,
    /* After this many records and no newline, the shipper is taken to strip them. */
    UNENDED_RECORDS = 64,
};

struct characters {
    VECTOR_MEMBERS(char);
};

/* Where a line comes from. */
struct envelope {
    struct origin origin;
    size_t number;
    int wrappings; /* the records around it */
};

/* A line whose end is in a later record. Newlines separate its parts until then. */
struct split_line {
    struct envelope envelope;
    bool is_stderr;
    size_t parts;
    struct characters text;
};

struct batched_line {
    size_t text; /* these two are offsets into the batch's characters */
    size_t origin;
    size_t number;
    bool is_from_record;
};

struct log_lines {
    struct input *input;
    struct characters long_line;
    struct split_line split[MOST_SPLIT_LINES];
    enum { NEWLINES_UNKNOWN, NEWLINES_KEPT, NEWLINES_STRIPPED } newlines; /* in JSON messages */

    struct characters characters;
    VECTOR_OF(struct batched_line) batch;
    size_t taken;
    struct prefix_form prefix;
    struct log_line line;
};

/* Returns where the text went. A NUL follows it, which the count includes only if `ends`. */
static size_t append(struct characters *to, const char *text, size_t length, bool ends)
{
    size_t offset = to->count;
    if (offset + length >= to->capacity) {
        to->capacity = 2 * (offset + length + 1);
        to->items = reallocate(to->items, to->capacity, 1);
    }
    memcpy(to->items + offset, text, length);
    to->items[offset + length] = '\0';
    to->count += length + ends;
    return offset;
}

/* Drops a terminal's escape sequences, and the no-break spaces of a web page or a ticket. */
static void make_plain(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        if (starts_with(from, "\033[")) {
            from += 2 + strspn(from + 2, "0123456789;:?");
            from += *from != '\0';
        } else if (starts_with(from, "\033(B")) {
            from += 3;
        } else if (starts_with(from, "\xc2\xa0")) {
            *to++ = ' ';
            from += 2;
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

static size_t length_without_blanks(const char *text, size_t length)
{
    while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return length;
}

static void add_to_batch(struct log_lines *lines, const char *text, size_t length,
                         const struct envelope *envelope)
{
    const char *origin = envelope->origin.text;
    struct batched_line line = {.number = envelope->number,
                                .is_from_record = envelope->wrappings > 0};
    line.text = append(&lines->characters, text, length, true);
    line.origin =
        *origin ? append(&lines->characters, origin, strlen(origin), true) : line.text + length;
    APPEND(lines->batch, line);
}

/* NOLINTBEGIN(misc-no-recursion): a record may hold another, up to MOST_WRAPPINGS */

static void unwrap(struct log_lines *lines, char *text, const struct envelope *envelope);

static void unwrap_each_line(struct log_lines *lines, char *text, const struct envelope *envelope)
{
    for (char *line; (line = strsep(&text, "\r\n"));)
        unwrap(lines, line, envelope);
}

/* The parts are one line if its end has come. Otherwise nothing says that they belong together. */
static void release_split_line(struct log_lines *lines, struct split_line *slot, const char *end)
{
    struct split_line split = *slot;
    *slot = (struct split_line){0};
    if (end) {
        size_t length = 0;
        for (size_t i = 0; i < split.text.count; i++)
            if (split.text.items[i] != '\n')
                split.text.items[length++] = split.text.items[i];
        split.text.count = length;
        append(&split.text, end, strlen(end), false);
    }
    char *rest = split.text.items;
    for (char *line; (line = strsep(&rest, "\r\n")); split.envelope.number += !end)
        unwrap(lines, line, &split.envelope);
    free(split.text.items);
}

static struct split_line *find_split_line(struct log_lines *lines, const struct envelope *envelope,
                                          bool is_stderr)
{
    for (struct split_line *split = lines->split; split < lines->split + MOST_SPLIT_LINES; split++)
        if (split->parts > 0 && split->is_stderr == is_stderr &&
            split->envelope.wrappings == envelope->wrappings &&
            same_text(split->envelope.origin.text, envelope->origin.text))
            return split;
    return NULL;
}

/* NULL if too many lines wait already. */
static struct split_line *start_split_line(struct log_lines *lines, const struct envelope *envelope,
                                           bool is_stderr)
{
    for (struct split_line *split = lines->split; split < lines->split + MOST_SPLIT_LINES; split++)
        if (split->parts == 0) {
            *split = (struct split_line){.envelope = *envelope, .is_stderr = is_stderr};
            return split;
        }
    return NULL;
}

static void release_split_lines(struct log_lines *lines)
{
    for (int pass = 0; pass <= MOST_WRAPPINGS; pass++) /* one may hold a part of another */
        for (size_t i = 0; i < MOST_SPLIT_LINES; i++)
            if (lines->split[i].parts > 0)
                release_split_line(lines, &lines->split[i], NULL);
}

/* Takes the text of one record, which ends its line unless it `is_partial`. */
static void take_part(struct log_lines *lines, char *text, const struct envelope *envelope,
                      bool is_stderr, bool is_partial)
{
    struct split_line *split = find_split_line(lines, envelope, is_stderr);
    if (!split && is_partial)
        split = start_split_line(lines, envelope, is_stderr);
    if (!split) {
        unwrap_each_line(lines, text, envelope);
    } else if (!is_partial || split->text.count > LONGEST_LINE) {
        release_split_line(lines, split, text);
    } else {
        append(&split->text, text, strlen(text), false);
        append(&split->text, "\n", 1, false);
        if (++split->parts == UNENDED_RECORDS && lines->newlines == NEWLINES_UNKNOWN) {
            lines->newlines = NEWLINES_STRIPPED;
            release_split_lines(lines);
        }
    }
}

static bool unwrap_json(struct log_lines *lines, const char *text, const struct envelope *outer)
{
    const char *brace = strchr(text, '{');
    struct envelope envelope = *outer;
    struct json_record record;
    if (!brace || brace[1 + strspn(brace + 1, " ")] != '"')
        return false;
    add_prefix_names(&envelope.origin, text, (size_t)(brace - text));
    if (!read_json_record(brace, &record, &envelope.origin))
        return false;
    envelope.wrappings++;
    char *message = record.message, *newline = strrchr(message, '\n');
    if (record.is_dockers && newline && !newline[1])
        lines->newlines = NEWLINES_KEPT;
    bool goes_on = record.is_partial || (record.is_dockers && lines->newlines != NEWLINES_STRIPPED);
    if (newline) {
        *newline = '\0';
        take_part(lines, message, &envelope, record.is_stderr, false);
        message = newline + 1;
    }
    if (*message || !newline)
        take_part(lines, message, &envelope, record.is_stderr, goes_on);
    free(record.message);
    return true;
}

/* A CRI runtime writes "TIME stdout F text", with P for F where the line goes on. */
static bool unwrap_cri(struct log_lines *lines, char *text, const struct envelope *outer)
{
    char *stream = strchr(text, ':');
    while (stream && !(isdigit((unsigned char)stream[1]) && isdigit((unsigned char)stream[2])))
        stream = strchr(stream + 1, ':');
    stream = stream ? strchr(stream, ' ') : NULL; /* the word after the time */
    if (!stream || !(starts_with(stream, " stdout ") || starts_with(stream, " stderr ")))
        return false;
    char *tag = stream + strlen(" stdout ");
    if ((*tag != 'P' && *tag != 'F') || (tag[1] != ' ' && tag[1] != '\0') || stream == text ||
        !(stream[-1] == 'Z' || isdigit((unsigned char)stream[-1])))
        return false;
    struct envelope envelope = *outer;
    add_prefix_names(&envelope.origin, text, (size_t)(stream - text));
    envelope.wrappings++;
    if (*tag == 'F' && lines->newlines == NEWLINES_UNKNOWN)
        lines->newlines = NEWLINES_KEPT;
    take_part(lines, tag + 1 + (tag[1] == ' '), &envelope, starts_with(stream, " stderr"),
              *tag == 'P');
    return true;
}

static void unwrap(struct log_lines *lines, char *text, const struct envelope *envelope)
{
    if (strchr(text, '\033') || strchr(text, '\xc2'))
        make_plain(text);
    size_t length = length_without_blanks(text, strlen(text));
    if (length == 0)
        return;
    bool may_be_json =
        text[length - 1] == '}' || (length > 1 && starts_with(text + length - 2, "},"));
    /* A record's start says which of the two is outermost. */
    if (envelope->wrappings < MOST_WRAPPINGS &&
        ((*text != '{' && unwrap_cri(lines, text, envelope)) ||
         (may_be_json && unwrap_json(lines, text, envelope))))
        return;
    add_to_batch(lines, text, length, envelope);
}

/* NOLINTEND(misc-no-recursion) */

/* The input gives a long line in pieces, and JSON can be parsed only whole. */
static char *next_whole_line(struct log_lines *lines)
{
    char *piece = input_line(lines->input);
    if (!piece || !lines->input->line_goes_on)
        return piece;
    lines->long_line.count = 0;
    do
        append(&lines->long_line, piece, strlen(piece), false);
    while (lines->input->line_goes_on && lines->long_line.count < LONGEST_LINE &&
           (piece = input_line(lines->input)));
    return lines->long_line.items;
}

static void read_batch(struct log_lines *lines)
{
    lines->characters.count = lines->batch.count = lines->taken = 0;
    struct envelope envelope = {0};
    while (lines->batch.count < BATCH_LINES && lines->characters.count < BATCH_BYTES) {
        char *text = next_whole_line(lines);
        if (!text) {
            release_split_lines(lines);
            break;
        }
        envelope.number = lines->input->line_number;
        unwrap(lines, text, &envelope);
    }
    char *texts[BATCH_LINES];
    size_t count = min_size(lines->batch.count, BATCH_LINES);
    for (size_t i = 0; i < count; i++)
        texts[i] = lines->characters.items + lines->batch.items[i].text;
    learn_prefix(&lines->prefix, texts, count);
}

struct log_lines *log_lines_open(struct input *input)
{
    struct log_lines *lines = allocate(1, sizeof *lines);
    lines->input = input;
    return lines;
}

const struct log_line *log_lines_next(struct log_lines *lines)
{
    struct log_line *line = &lines->line;
    do {
        if (lines->taken == lines->batch.count)
            read_batch(lines);
        if (lines->batch.count == 0)
            return NULL;
        const struct batched_line *next = &lines->batch.items[lines->taken++];
        const char *origin = lines->characters.items + next->origin;
        memcpy(line->origin.text, origin, strlen(origin) + 1);
        line->number = next->number;
        line->is_from_record = next->is_from_record;
        line->text =
            remove_prefix(&lines->prefix, lines->characters.items + next->text, &line->origin);
    } while (*line->text == '\0');
    return line;
}

void log_lines_close(struct log_lines *lines)
{
    for (size_t i = 0; i < MOST_SPLIT_LINES; i++)
        free(lines->split[i].text.items);
    free(lines->long_line.items);
    free(lines->characters.items);
    free(lines->batch.items);
    free(lines);
}
