#include "base/text.h"

#include "platform/random.h"

#include <errno.h>
#include <iconv.h>
#include <search.h>

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* The tree's element that equals `key`, which is added if there is none. */
static void *find_or_add(void *key, void **tree, int (*compare)(const void *, const void *))
{
    void **node;
    while (!(node = tsearch(key, tree, compare)))
        should_retry(ENOMEM);
    return *node;
}

const char *format_text_list(const char *format, va_list arguments)
{
    static void *interned;
    char *text;
    for (;; should_retry(ENOMEM)) {
        va_list copy;
        va_copy(copy, arguments);
        int length = vasprintf(&text, format, copy);
        va_end(copy);
        if (length >= 0)
            break;
    }
    const char *kept = find_or_add(text, &interned, compare_texts);
    if (kept != text)
        free(text);
    return kept;
}

const char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text_list(format, arguments);
    va_end(arguments);
    return text;
}

const char *keep_text(const char *text)
{
    return text ? format_text("%s", text) : NULL;
}

void append_text(const char **text, const char *separator, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *tail = format_text_list(format, arguments);
    va_end(arguments);
    *text = *text && **text ? format_text("%s%s%s", *text, separator, tail) : tail;
}

const char *replace_character(const char *text, char from, char to)
{
    AUTO_FREE char *copy = allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++)
        copy[i] = (char)(text[i] == from ? to : text[i]);
    return keep_text(copy);
}

const char *trim_spaces(const char *text)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return format_text("%.*s", (int)length, text);
}

const char *quote_for_shell(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/%=";
    if (*word && word[strspn(word, plain)] == '\0')
        return word;
    const char *escaped = "";
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        append_text(&escaped, "", "%.*s'\\''", (int)(quote - word), word);
    return format_text("'%s%s'", escaped, word);
}

bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    return length >= strlen(ending) && same_text(text + length - strlen(ending), ending);
}

const char *without_controls(const char *text)
{
    AUTO_FREE char *copy = allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++)
        copy[i] = (char)((unsigned char)text[i] < ' ' || text[i] == '\x7f' ? ' ' : text[i]);
    return as_utf8(copy);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = mix_bits(hash + (unsigned char)*text);
    return hash;
}

bool is_utf8(const char *text)
{
    size_t left = strlen(text), room = left * sizeof(wchar_t);
    AUTO_FREE char *wide = allocate(room, 1);
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    require_memory(decoder != (iconv_t)-1);
    iconv(decoder, &(char *){(char *)text}, &left, &(char *){wide}, &room);
    iconv_close(decoder);
    return left == 0;
}

const char *ascii_only(const char *text)
{
    AUTO_FREE char *copy = allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++)
        copy[i] = (char)((unsigned char)text[i] > 127 ? '?' : text[i]);
    return keep_text(copy);
}

const char *as_utf8(const char *text)
{
    return !text || is_utf8(text) ? keep_text(text) : ascii_only(text);
}

size_t texts_find(const struct texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++)
        if (same_text(texts->items[i], text))
            return i;
    return SIZE_MAX;
}

size_t texts_include(struct texts *texts, const char *text)
{
    if (!texts_contain(texts, text))
        APPEND(*texts, text);
    return texts_find(texts, text);
}

const char *join_texts(const struct texts *texts, const char *separator)
{
    size_t length = 1;
    FOR_EACH_VALUE (text, *texts)
        length += strlen(separator) + strlen(text);
    AUTO_FREE char *joined = allocate(length, 1);
    char *end = joined;
    for (size_t i = 0; i < texts->count; i++)
        end = stpcpy(stpcpy(end, i > 0 ? separator : ""), texts->items[i]);
    return keep_text(joined);
}

struct texts split_text(const char *text, const char *separators)
{
    struct texts pieces = {0};
    for (;; text++) {
        size_t length = strcspn(text, separators);
        APPEND(pieces, format_text("%.*s", (int)length, text));
        text += length;
        if (*text == '\0')
            return pieces;
    }
}

struct numbered_text {
    const char *text;
    size_t number;
};

static int compare_numbered(const void *left, const void *right)
{
    const struct numbered_text *a = left, *b = right;
    return strcmp(a->text, b->text);
}

size_t find_text_number(const struct text_numbering *numbering, const char *text)
{
    struct numbered_text **node =
        tfind(&(struct numbered_text){text, 0}, &numbering->tree, compare_numbered);
    return node ? (*node)->number : SIZE_MAX;
}

size_t text_number(struct text_numbering *numbering, const char *text)
{
    size_t number = find_text_number(numbering, text);
    if (number != SIZE_MAX)
        return number;
    struct numbered_text *entry = allocate(1, sizeof *entry);
    *entry = (struct numbered_text){text, numbering->count};
    find_or_add(entry, &numbering->tree, compare_numbered);
    return numbering->count++;
}

void text_numbering_release(struct text_numbering *numbering)
{
    tdestroy(numbering->tree, free);
}
