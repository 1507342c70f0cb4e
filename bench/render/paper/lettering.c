#include "render/paper/lettering.h"

#include "render/figures/gnuplot_panel.h"

size_t decode_character(const char *text, unsigned *code)
{
    unsigned char lead = (unsigned char)*text;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0x80 ? 2 : 1;
    *code = length == 1 ? lead : lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        *code = *code << 6 | ((unsigned char)text[i] & 0x3fU);
    return length;
}

/* Latin, Greek, Cyrillic and common punctuation. */
static bool is_in_usual_fonts(unsigned code)
{
    return code < 0x80 || (code >= 0xa0 && code < 0x250) || (code >= 0x3a3 && code < 0x500) ||
           (code >= 0x384 && code < 0x3a2) || (code >= 0x1e00 && code < 0x1efa) ||
           (code >= 0x2010 && code < 0x2027);
}

/* With codes for other characters: gnuplot draws one that no font has across the whole figure. */
static const char *drawable(const char *text)
{
    const char *result = "", *kept = as_utf8(or_empty(text));
    for (text = kept; *text;) {
        unsigned code;
        size_t length = decode_character(text, &code);
        if (!is_in_usual_fonts(code)) {
            append_text(&result, "", "%.*s[U+%04X]", (int)(text - kept), kept, code);
            kept = text + length;
        }
        text += length;
    }
    return format_text("%s%s", result, kept);
}

/* A UTF-8 character's first byte takes all of its width. */
static double byte_width(char text_byte)
{
    unsigned char byte = (unsigned char)text_byte;
    if ((byte & 0xc0) == 0x80)
        return 0;
    if (strchr("mwMW%@", byte))
        return FONT_SIZE;
    if (strchr(" ijlftr.,:;'-()/|!I", byte))
        return 0.35 * FONT_SIZE;
    return (byte >= 'A' && byte <= 'Z' ? 0.72 : 0.63) * FONT_SIZE;
}

double printed_width(const char *text)
{
    double width = 0;
    for (text = drawable(text); *text; text++)
        width += byte_width(*text);
    return width;
}

/* In bytes. It holds at least one character. */
static size_t first_line_length(const char *text, double width)
{
    size_t length = 0, last_space = 0;
    for (double used = 0; text[length]; length++) {
        if (text[length] == ' ')
            last_space = length;
        double advance = byte_width(text[length]);
        used += advance;
        if (used > width && length > 0 && advance > 0)
            return last_space > 0 ? last_space : length;
    }
    return length;
}

struct texts break_into_lines(const char *text, double width)
{
    struct texts lines = {0};
    for (text = drawable(text); *(text += strspn(text, " "));) {
        size_t length = first_line_length(text, width);
        APPEND(lines, format_text("%.*s", (int)length, text));
        text += length;
    }
    return lines;
}

double wrapped_height(const char *text, double width)
{
    AUTO_FREE struct texts lines = break_into_lines(text, width);
    return LINE_HEIGHT * (double)lines.count;
}

const char *on_screen(struct spot place)
{
    return format_text("screen %.1f / W, screen %.1f / H", place.x, place.y);
}

void write_label(FILE *file, const char *text, struct spot place, const char *options)
{
    fputs("set label ", file);
    write_quoted(file, drawable(text));
    fprintf(file, " at %s %s front\n", on_screen(place), options);
}

void write_lines(FILE *file, const char *text, struct spot top, double width, const char *options)
{
    AUTO_FREE struct texts lines = break_into_lines(text, width);
    for (size_t i = 0; i < lines.count; i++)
        write_label(file, lines.items[i],
                    (struct spot){top.x, top.y - LINE_HEIGHT * ((double)i + 0.5)}, options);
}
