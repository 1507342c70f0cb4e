/*
 * Maps structs to JSON and back. Each type has one function, map_TYPE(place, pointer), which reads
 * or writes as the place says, so the two directions cannot drift apart. Writing never changes the
 * struct. Reading starts from zeros, and treats a value of the wrong type as missing.
 *
 * Private to results/ and the exports.
 */
#pragma once

#include "base/answer.h"
#include "base/text.h"

#include <jansson.h>

/* Where one value lies in a JSON document. */
struct json_place {
    json_t *parent;  /* NULL: there is nothing to read, and what is written is dropped */
    const char *key; /* NULL in an array */
    size_t index;
    bool is_reading;
    bool is_optional; /* null, or an empty list, is left out */
};

/* The root of a document. The first takes over `value`, which may be NULL. */
struct json_place document_to_read(json_t *value);
struct json_place document_to_write(void);
void document_release(struct json_place *root);
#define AUTO_DOCUMENT AUTO_RELEASE(document_release)

/* When writing, these create the object or array. */
struct json_place member(struct json_place object, const char *key);
struct json_place optional(struct json_place object, const char *key);
struct json_place element(struct json_place array, size_t index);

/* The place, but nothing is written there unless `is_written`. */
struct json_place only_if(bool is_written, struct json_place at);

/* The value there, which stays the document's; NULL if there is none. */
json_t *value_at(struct json_place at);

/* Takes over the value, and drops it when reading. */
void write_value(struct json_place at, json_t *value);

/* NULL is null. In text that is not UTF-8, '?' replaces each byte beyond ASCII. */
json_t *json_text(const char *text);

void map_text(struct json_place at, const char **text);          /* NULL if missing */
void map_required_text(struct json_place at, const char **text); /* "" if missing */
void map_texts(struct json_place at, struct texts *texts);
void map_flag(struct json_place at, bool *flag);
void map_answer(struct json_place at, enum answer *answer);
void map_real(struct json_place at, double *number);   /* NaN is null */
void map_number(struct json_place at, double *number); /* the same, but an integer if it is whole */
void map_numbers(struct json_place at, struct numbers *numbers);
void map_count(struct json_place at,
               uint64_t *count); /* unchanged if missing; UINT64_MAX is null */
void map_int(struct json_place at, int *number);

/* Returns the index of the name, which is `missing` if what is read is none of the `count`. */
size_t map_name(struct json_place at, const char *const *names, size_t count, size_t index,
                size_t missing);

/* In the function that maps one entry of MAP_OBJECT: maps its key, and returns its value's place.
 */
struct json_place map_key(struct json_place entry, const char **key);

/* A vector, as an array of its items or as an object with an entry for each. */
#define MAP_ARRAY(at, vector, map_item) MAP_ITEMS(at, JSON_ARRAY, vector, map_item)
#define MAP_OBJECT(at, vector, map_entry) MAP_ITEMS(at, JSON_OBJECT, vector, map_entry)

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression) */
#define MAP_ITEMS(at, type, vector, map_item)                                  \
    do {                                                                       \
        struct json_place item_at = first_item((at), (type), (vector).count);  \
        if (item_at.is_reading && item_at.parent) {                            \
            (vector).count = (vector).capacity = count_items(item_at);         \
            (vector).items = allocate((vector).count, sizeof *(vector).items); \
        }                                                                      \
        for (; item_at.index < (vector).count; item_at = next_item(item_at))   \
            map_item(item_at, &(vector).items[item_at.index]);                 \
    } while (0)

/* A struct that is left out if its pointer is NULL. One that is read is never freed. */
#define MAP_POINTER(at, pointer, map_target)                       \
    do {                                                           \
        if ((at).is_reading && json_object_size(value_at(at)) > 0) \
            (pointer) = allocate_lasting(sizeof *(pointer));       \
        if (pointer)                                               \
            map_target((at), (pointer));                           \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

/* For MAP_ITEMS. */
struct json_place first_item(struct json_place at, json_type type, size_t count);
struct json_place next_item(struct json_place item);
size_t count_items(struct json_place item);
