/* Text in a paper's figure. Lengths are in points, and places count from the bottom left corner. */
#pragma once

#include "base/text.h"

enum { FONT_SIZE = 7, LINE_HEIGHT = 9 };

struct spot {
    double x;
    double y;
};

/* Decodes the first character of valid UTF-8, and returns its length. */
size_t decode_character(const char *text, unsigned *code);

/* An estimate for DejaVu Sans, which is the widest of the usual sans-serif fonts. */
double printed_width(const char *text);

/* Broken at spaces, and within a word that is too long. Blank text has no line. */
struct texts break_into_lines(const char *text, double width);

double wrapped_height(const char *text, double width);

/* As gnuplot coordinates. The script defines W and H, the figure's size. */
const char *on_screen(struct spot place);

/* `options` are those of gnuplot's `set label`. The place is halfway up the line. */
void write_label(FILE *file, const char *text, struct spot place, const char *options);

/* Wrapped, and hanging from `top`. */
void write_lines(FILE *file, const char *text, struct spot top, double width, const char *options);
