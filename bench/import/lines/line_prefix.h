/*
 * The prefix that a container runtime, a journal or a logger puts on every line. Its form is learnt
 * from lines in which the JVM's text is unmistakable, and then serves for all the others.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ORIGIN_BYTES = 256 };

/* The names that a line's wrapping gives its writer, such as a pod's, or a host's and a pid. */
struct origin {
    char text[ORIGIN_BYTES];
};

/* All zeros is no prefix. */
struct prefix_form {
    unsigned words;
    char mark;        /* the punctuation that ends it; 0 if a letter or a digit does */
    unsigned marks;   /* how many of those its last word has */
    size_t gap;       /* the blanks after it that are not the JVM's indentation */
    uint32_t serials; /* a bit for each word that differs on every line, and so names nothing */
};

/* Takes the form that most of these lines have. Keeps the old one if they do not tell. */
void learn_prefix(struct prefix_form *form, char *const *lines, size_t count);

/* Returns the line without its prefix, whose names it adds to `origin`. */
char *remove_prefix(const struct prefix_form *form, char *line, struct origin *origin);

/* Adds the words of a prefix, less its times, levels and the like. */
void add_prefix_names(struct origin *origin, const char *prefix, size_t length);

void add_origin_name(struct origin *origin, const char *name, size_t length);
