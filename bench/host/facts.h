/* The host and the build as people read them, under the keys that a result file has. */
#pragma once

#include "base/answer.h"
#include "base/text.h"

struct fact {
    const char *key;
    const char *text;  /* "-" if it is unknown */
    const char *exact; /* for comparing, where `text` is rounded */
    bool is_text;      /* in a result file too */
};

struct facts {
    VECTOR_MEMBERS(struct fact);
};

/* For the lists of members in host.h and build.h: adds record->NAME to `facts`. */
#define ADD_FACT(type, name) APPEND(*facts, type##_fact(#name, record->name));

struct fact text_fact(const char *key, const char *text);
struct fact texts_fact(const char *key, struct texts texts);
struct fact number_fact(const char *key, double number);
struct fact answer_fact(const char *key, enum answer answer);
struct fact flag_fact(const char *key, bool flag);
#define required_text_fact text_fact
#define real_fact number_fact
#define optional_number_fact number_fact
