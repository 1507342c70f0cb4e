/* What a JVM says that it has. Vendors backport and remove flags, so its version does not tell. */
#pragma once

#include "base/text.h"
#include "heap/layout.h"

#include <stdio.h>

struct jvm_features {
    unsigned release;              /* 0 if it did not say */
    bool has_class_pointers_flag;  /* UseCompressedClassPointers */
    bool has_compact_headers_flag; /* UseCompactObjectHeaders */
    bool compact_headers_are_experimental;
};

/* The options that make a JVM print its features, ending in NULL. */
extern const char *const feature_options[];

struct jvm_features read_features(FILE *output);

/* Appends every flag that decides the layout, so that none is left to the JVM's defaults. */
void add_layout_flags(struct texts *flags, struct jvm_features features, enum layout_kind layout);
