#include "render/terminal.h"

#include <ctype.h>

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80; /* not a UTF-8 continuation byte */
}

int text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

/* For a space: whether it stands between a number and its unit. */
static bool is_within_quantity(const char *space)
{
    static const char *const units[] = {"ns", "us", "ms", "KiB", "MiB", "GiB"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (isdigit((unsigned char)space[-1]) && starts_with(space + 1, units[i]))
            return true;
    return false;
}

/* Where the first line ends. */
static const char *line_end(const char *text, int width)
{
    const char *at = text, *last_space = NULL;
    for (int used = 0; *at; at++) {
        if (*at == ' ' && at > text && at[-1] != ' ' && !is_within_quantity(at))
            last_space = at;
        if (starts_character(*at) && ++used > width && at > text)
            return last_space ? last_space : at;
    }
    return at;
}

struct texts wrap_text(const char *text, int width)
{
    struct texts lines = {0};
    while (*text) {
        const char *end = line_end(text, width);
        APPEND(lines, format_text("%.*s", (int)(end - text), text));
        text = end + strspn(end, " ");
    }
    return lines;
}

void print_plain_text(FILE *file, const char *text)
{
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
}

void print_wrapped(FILE *file, const char *lead, const char *text)
{
    int indent = text_width(lead);
    AUTO_FREE struct texts lines = wrap_text(text, TERMINAL_COLUMNS - indent);
    for (size_t i = 0; i < lines.count; i++) {
        fprintf(file, "%*s", i == 0 ? 0 : indent, i == 0 ? lead : "");
        print_plain_text(file, lines.items[i]);
        fputc('\n', file);
    }
}

void print_findings(FILE *file, const struct findings *findings)
{
    FOR_EACH (finding, *findings)
        print_wrapped(file, "- ", finding->text);
    if (findings->count > 0)
        fputc('\n', file);
}

/* The next space that the shell would take to end a word, or the end of the command. */
static const char *shell_word_end(const char *at)
{
    for (bool is_quoted = false; *at && (is_quoted || *at != ' '); at++) {
        if (*at == '\\' && !is_quoted && at[1])
            at++;
        else if (*at == '\'')
            is_quoted = !is_quoted;
    }
    return at;
}

void print_command(FILE *file, const char *lead, const char *command)
{
    enum { INDENT = 4, CONTINUATION = 2 };
    int column = fprintf(file, "%s", lead);
    for (const char *at = command; *at;) {
        const char *end = shell_word_end(at + 1);
        if (starts_with(at, " --") && *end && !starts_with(end, " -"))
            end = shell_word_end(end + 1); /* an option stays with its value */
        const char *words = format_text("%.*s", (int)(end - at), at);
        if (at > command && column + text_width(words) + CONTINUATION > TERMINAL_COLUMNS) {
            column = text_width(lead) + INDENT - 1;
            fprintf(file, " \\\n%*s", column, "");
        }
        print_plain_text(file, words);
        column += text_width(words);
        at = end;
    }
    fputc('\n', file);
}
