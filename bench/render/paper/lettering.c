#include "render/paper/lettering.h"

#include "render/figures/gnuplot_panel.h"

/* A UTF-8 character's first byte takes all of its width. From U+3000 on, characters are square. */
static double byte_width(char text_byte)
{
    unsigned char byte = (unsigned char)text_byte;
    if ((byte & 0xc0) == 0x80)
        return 0;
    if (byte >= 0xe3 || strchr("mwMW%@", byte))
        return FONT_SIZE;
    if (strchr(" ijlftr.,:;'-()/|!I", byte))
        return 0.35 * FONT_SIZE;
    return (byte >= 'A' && byte <= 'Z' ? 0.72 : 0.63) * FONT_SIZE;
}

double printed_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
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
    for (text = or_empty(text); *(text += strspn(text, " "));) {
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
    write_quoted(file, text);
    fprintf(file, " at %s %s front\n", on_screen(place), options);
}

void write_lines(FILE *file, const char *text, struct spot top, double width, const char *options)
{
    AUTO_FREE struct texts lines = break_into_lines(text, width);
    for (size_t i = 0; i < lines.count; i++)
        write_label(file, lines.items[i],
                    (struct spot){top.x, top.y - LINE_HEIGHT * ((double)i + 0.5)}, options);
}
