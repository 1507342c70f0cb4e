#include "import/lines/line_prefix.h"

#include "base/text.h"
#include "import/lines/line_start.h"

#include <ctype.h>
#include <strings.h>

#define BLANKS " \t"

enum { MOST_WORDS = 32, MOST_FORMS = 16, LINES_COMPARED = 64 };

struct word {
    const char *start;
    const char *end;
};

/* The first word from `at` on; empty if there is none. Blanks in brackets do not end it. */
static struct word next_word(const char *at, const char *limit)
{
    while (at < limit && isblank((unsigned char)*at))
        at++;
    struct word word = {at, at};
    for (; word.end < limit && !isblank((unsigned char)*word.end); word.end++) {
        const char *close =
            *word.end == '[' ? memchr(word.end, ']', (size_t)(limit - word.end)) : NULL;
        if (close)
            word.end = close;
    }
    return word;
}

static struct prefix_form form_of(const char *line, const char *end)
{
    struct prefix_form form = {0};
    struct word last = {line, line};
    for (struct word word; (word = next_word(last.end, end)).start < end; last = word)
        form.words++;
    if (form.words > 0 && ispunct((unsigned char)last.end[-1]))
        form.mark = last.end[-1];
    for (const char *at = last.start; form.mark && at < last.end; at++)
        form.marks += *at == form.mark;
    return form;
}

static bool same_form(const struct prefix_form *a, const struct prefix_form *b)
{
    return a->words == b->words && a->mark == b->mark && a->marks == b->marks;
}

/* NULL if the line does not begin in this form. No blank need follow a mark, as in grep's "12:". */
static const char *end_of_prefix(const struct prefix_form *form, const char *line)
{
    const char *limit = line + strlen(line);
    struct word word = {line, line};
    for (unsigned i = 0; i < form->words; i++)
        if ((word = next_word(word.end, limit)).start == limit)
            return NULL;
    if (!form->mark)
        return ispunct((unsigned char)word.end[-1]) ? NULL : word.end;
    unsigned marks = 0;
    for (const char *at = word.start; at < word.end; at++)
        if (*at == form->mark && ++marks == form->marks)
            return at + 1;
    return NULL;
}

void add_origin_name(struct origin *origin, const char *name, size_t length)
{
    size_t used = strlen(origin->text);
    if (length == 0 || used + 2 >= sizeof origin->text)
        return;
    if (used > 0)
        origin->text[used++] = ' ';
    length = min_size(length, sizeof origin->text - 1 - used);
    memcpy(origin->text + used, name, length);
    origin->text[used + length] = '\0';
}

/* Words that change from line to line of one writer. */
static bool is_commonplace(const char *word, size_t length)
{
    static const char words[] =
        "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun am pm utc gmt "
        "stdout stderr out err f p trace debug info notice warn warning error severe ";
    for (const char *at = words; *at; at = strchr(at, ' ') + 1)
        if (strncasecmp(at, word, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static size_t count_of(char wanted, const char *text, size_t length)
{
    size_t count = 0;
    while (length-- > 0)
        count += text[length] == wanted;
    return count;
}

#define TIME_CHARACTERS "0123456789:.,+-/TZ"

/* A number is a name only where it can be no part of a date: in brackets, or as the only word. */
static void add_word(struct origin *origin, struct word word, bool is_only_word)
{
    enum { PID_DIGITS = 7, ADDRESS_DOTS = 3 };
    char kept[ORIGIN_BYTES];
    size_t length = 0;
    for (const char *at = word.start; at < word.end && length < sizeof kept - 1;) {
        size_t run = isdigit((unsigned char)*at) ? strspn(at, TIME_CHARACTERS) : 0;
        run = min_size(run, (size_t)(word.end - at));
        if (run >= strlen("0:00:00") && count_of(':', at, run - 1) >= 2)
            at += run;
        else
            kept[length++] = *at++;
    }
    while (length > 0 && !isalnum((unsigned char)kept[length - 1]) &&
           !(kept[length - 1] == ']' && kept[0] != '['))
        length--;
    kept[length] = '\0';
    const char *name = kept + strspn(kept, "[(<|" BLANKS);
    length = strlen(name);
    bool is_name =
        strspn(name, "0123456789") == length
            ? length <= PID_DIGITS && (is_only_word || kept[0] == '[')
        : strspn(name, TIME_CHARACTERS "ms ") == length && strpbrk(name, "0123456789")
            ? count_of('.', name, length) == ADDRESS_DOTS || isalpha((unsigned char)*name)
            : !is_commonplace(name, length);
    if (is_name)
        add_origin_name(origin, name, length);
}

static void add_words(struct origin *origin, const char *line, const char *end, uint32_t ignored)
{
    struct word word = next_word(line, end);
    for (unsigned i = 0; word.start < end && i < MOST_WORDS; i++) {
        struct word next = next_word(word.end, end);
        if (!(ignored >> i & 1))
            add_word(origin, word, i == 0 && next.start == end);
        word = next;
    }
}

void add_prefix_names(struct origin *origin, const char *prefix, size_t length)
{
    add_words(origin, prefix, prefix + length, 0);
}

/* Whether this word of the prefix hardly ever repeats, as a line's number or a record's id. */
static bool is_serial(const struct prefix_form *form, unsigned word, char *const *lines,
                      size_t count)
{
    uint64_t hashes[LINES_COMPARED];
    size_t compared = 0, repeats = 0;
    for (size_t i = 0; i < count && compared < LINES_COMPARED; i++) {
        const char *end = end_of_prefix(form, lines[i]);
        if (!end)
            continue;
        struct origin name = {""};
        add_words(&name, lines[i], end, ~(UINT32_C(1) << word));
        hashes[compared] = hash_text(0, name.text);
        size_t first = 0;
        while (hashes[first] != hashes[compared])
            first++;
        repeats += first < compared++;
    }
    return 8 * repeats + 2 < compared;
}

static void measure_form(struct prefix_form *form, char *const *lines, size_t count)
{
    form->gap = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        struct line_start start;
        const char *end = end_of_prefix(form, lines[i]);
        if (end && find_line_start(lines[i], &start) && end <= start.event)
            form->gap = min_size(form->gap, strspn(end, BLANKS));
    }
    for (unsigned word = 0; word < form->words; word++)
        form->serials |= (uint32_t)is_serial(form, word, lines, count) << word;
}

void learn_prefix(struct prefix_form *form, char *const *lines, size_t count)
{
    enum { CONFIRMING_VOTES = 16 };
    struct prefix_form forms[MOST_FORMS] = {*form};
    size_t votes[MOST_FORMS] = {0}, form_count = 1, best = 0;
    for (size_t i = 0; i < count && (form_count > 1 || votes[0] < CONFIRMING_VOTES); i++) {
        struct line_start start;
        if (!find_line_start(lines[i], &start))
            continue;
        struct prefix_form seen = form_of(lines[i], start.stamps);
        size_t which = 0;
        while (which < form_count && !same_form(&forms[which], &seen))
            which++;
        if (which == MOST_FORMS || seen.words > MOST_WORDS)
            continue;
        if (which == form_count)
            forms[form_count++] = seen;
        if (++votes[which] > votes[best])
            best = which;
    }
    if (best == 0 || votes[best] == votes[0])
        return;
    *form = forms[best];
    if (form->words > 0)
        measure_form(form, lines, count);
}

char *remove_prefix(const struct prefix_form *form, char *line, struct origin *origin)
{
    if (form->words == 0)
        return line;
    struct line_start start;
    bool is_a_jvms = find_line_start(line, &start);
    const char *end = end_of_prefix(form, line);
    if (is_a_jvms && (!end || end > start.event)) /* its prefix is of another form, or absent */
        for (end = start.stamps; end > line && isblank((unsigned char)end[-1]);)
            end--;
    if (!end || end == line)
        return line;
    add_words(origin, line, end, form->serials);
    size_t blanks = strspn(end, BLANKS);
    struct decorations decorations;
    bool is_indented = !read_decorations(end + blanks, &decorations);
    return line + (end - line) + (is_indented ? min_size(blanks, form->gap) : blanks);
}
