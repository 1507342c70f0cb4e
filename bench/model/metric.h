/*
 * A metric is a number that a sample holds, that is derived from a sample, or that summarises a
 * case. The file that measures it defines it. Code names it by that definition, never by its key.
 */
#pragma once

#include "base/names.h"
#include "base/units.h"
#include "record/record.h"

struct sample;

struct metric {
    const char *key; /* "g1.array_chunks" is stored as a member of the sample's object "g1" */
    const char *help;
    enum unit unit; /* needed only where the key's ending lacks it */
    bool is_real;   /* stored as a real even when whole, as fractions and ratios always are */

    /* A derived metric is one stored metric over another, or else has a function. */
    const struct metric *quotient[2];
    double (*derive)(const struct sample *sample);
};

/* Defines NAME_metric, whose key is NAME. The arguments are its help and further members. */
#define DEFINE_METRIC(name, ...)                                             \
    const struct metric name##_metric = {.key = #name, .help = __VA_ARGS__}; \
    static __attribute__((constructor)) void register_##name##_metric(void)  \
    {                                                                        \
        register_metric(&name##_metric);                                     \
    }                                                                        \
    _Static_assert(1, "takes the semicolon")

/* Those of the pause record: PAUSE_METRIC(COPIED_BYTES). */
extern const struct metric pause_metrics[METRIC_COUNT];
#define PAUSE_METRIC(id) (&pause_metrics[METRIC_##id])

/* METRIC_COUNT for any other. */
enum metric_id pause_metric_id(const struct metric *metric);

/* Makes it known by its key. No two may share one. */
void register_metric(const struct metric *metric);

/* Those that are known so far. */
extern const struct choices metric_choices;

/* For a key that a file or the user gives. One that this build lacks gets a stand-in. */
const struct metric *metric_named(const char *key);

/* One of a family that a table names, such as an engine's counters: "FAMILY.MEMBER". */
const struct metric *member_metric(const char *family, const char *member);

enum unit metric_unit(const struct metric *metric);
