/*
 * Strings. Those made here are interned: each distinct one is stored once, and lasts until the
 * program exits. So no one owns or frees them. Only the main thread may make them.
 */
#pragma once

#include "base/vector.h"
#include "platform/error.h"

#include <stdarg.h>

const char *format_text(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
const char *format_text_list(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* A lasting copy; NULL for NULL. */
const char *keep_text(const char *text);

/* Appends to `*text`, which may be NULL, after `separator` if there was text already. */
void append_text(const char **text, const char *separator, const char *format, ...)
    PRINTF_LIKE(3, 4);

const char *replace_character(const char *text, char from, char to);
const char *trim_spaces(const char *text);

/* For a command that the user is to paste. */
const char *quote_for_shell(const char *word);

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* False if either is NULL. */
static inline bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static inline bool same_or_both_null(const char *a, const char *b)
{
    return a == b || same_text(a, b);
}

static inline bool starts_with(const char *text, const char *start)
{
    for (; *start; text++, start++)
        if (*text != *start)
            return false;
    return true;
}

/* As strstr(), for a `wanted` whose first character is rare. In a short text it is several times
 * as fast, as it builds no table. */
static inline const char *find_text(const char *text, const char *wanted)
{
    while ((text = strchr(text, *wanted)) && !starts_with(text, wanted))
        text++;
    return text;
}

bool ends_with(const char *text, const char *ending);
bool is_utf8(const char *text);

/* With '?' for each byte beyond ASCII. */
const char *ascii_only(const char *text);

/* A lasting copy that a result file can hold: ascii_only(), unless it is UTF-8. NULL for NULL. */
const char *as_utf8(const char *text);

/* as_utf8(), with a space for each control character: for quoting an input in a message. */
const char *without_controls(const char *text);

/* Continues `hash`, which starts at 0, over the text. */
uint64_t hash_text(uint64_t hash, const char *text);

struct texts {
    VECTOR_MEMBERS(const char *);
};

/* The position of the text, or SIZE_MAX. */
size_t texts_find(const struct texts *texts, const char *text);

static inline bool texts_contain(const struct texts *texts, const char *text)
{
    return texts_find(texts, text) != SIZE_MAX;
}

/* Appends the text unless it is there. Returns its position. */
size_t texts_include(struct texts *texts, const char *text);

const char *join_texts(const struct texts *texts, const char *separator);
struct texts split_text(const char *text, const char *separators);

/* Numbers distinct texts from 0, in order of first appearance. For more than a list can search. */
struct text_numbering {
    void *tree;
    size_t count;
};

/* A new text gets the next number. It must outlive the numbering. */
size_t text_number(struct text_numbering *numbering, const char *text);
/* SIZE_MAX if it has none. */
size_t find_text_number(const struct text_numbering *numbering, const char *text);
void text_numbering_release(struct text_numbering *numbering);
