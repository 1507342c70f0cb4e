/* Text for the terminal. */
#pragma once

#include "model/finding.h"

enum { TERMINAL_COLUMNS = 100 };

/* In columns, at one for each character. */
int text_width(const char *text);

/* The text in lines of at most `width` columns, broken at spaces where it has any. */
struct texts wrap_text(const char *text, int width);

/* Control characters, which could drive a terminal, become spaces. */
void print_plain_text(FILE *file, const char *text);

/* Wrapped to the terminal's columns. Further lines are indented as far as `lead` is wide. */
void print_wrapped(FILE *file, const char *lead, const char *text);

/* A shell command, continued with backslashes so that it can be pasted. No word is broken. */
void print_command(FILE *file, const char *lead, const char *command);

/* As a list, and then an empty line. Prints nothing if there are none. */
void print_findings(FILE *file, const struct findings *findings);
