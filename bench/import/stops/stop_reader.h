/*
 * Gathers a log's stops. It sees each line before the parsers of pauses do. They say when an
 * evacuation pause has ended, and give its kind and time; all else about a stop is read here.
 */
#pragma once

#include "import/stops/stamp.h"

struct log_reader;
struct bench_case;

struct stop_reader {
    struct stop stop; /* the one being read, until it is added to its run */
    bool is_added;
    double id;      /* its GC id; NaN if it has none */
    double last_id; /* of the run's latest stop that has an id of its own */

    /* Read since the last stop, and kept for the next one's run: a header precedes its run. */
    struct logged_jvm facts;

    size_t count;
    bool is_of_our_collector;

    /* PrintGCDetails: the brackets that are open, counting the stop's own. */
    unsigned depth;

    /* OpenJ9. */
    bool collects;     /* some collection has started in this stop */
    bool has_ended;    /* the latest has ended */
    double earlier_ns; /* the time of a partial collection before it in the same stop */
};

void stop_reader_start(struct stop_reader *stops);
void read_stop_line(struct log_reader *reader, const char *line);

/* For the sample that the run has just got. */
void add_evacuation_stop(struct log_reader *reader);

/* 0 unless the log is surely G1's or Balanced's: other collectors log full collections alike. */
static inline size_t count_our_stops(const struct stop_reader *stops)
{
    return stops->is_of_our_collector ? stops->count : 0;
}

/* At the end of a run. */
void finish_stops(struct bench_case *run);

/* The rest is for the formats. Each is false for a line that is not in its format. */
bool read_unified_stop(struct log_reader *reader, const char *line);
bool read_balanced_stop(struct log_reader *reader, const char *line);
void read_print_details_stop(struct log_reader *reader, const char *line);

struct stop *begin_stop(struct stop_reader *stops, struct stamp stamp);

/* The one being read, even if it has been added. */
struct stop *current_stop(struct log_reader *reader);

/* Adds one that has no sample. `position` is as in the log reader. */
void add_other_stop(struct log_reader *reader, const char *format, double position);

/* The log shows that the JVM was running at this uptime, which may be NaN. */
void note_uptime(struct log_reader *reader, double uptime_ns);

/* Among the words in parentheses that the text starts with; NULL if none is a cause. */
const char *read_cause(const char *text);

/* "165.7M"; NaN if the text starts with no such size. `end` may be NULL. */
double read_size(const char *text, const char **end);

/* The first "90M->40M(256M)" or "90M(256M)->40M(256M)". Returns its end, or NULL. */
const char *read_heap_sizes(const char *text, struct stop *stop);

/* Keeps the fact as it is if the value is NaN or absurd. */
void learn_fact(double *fact, double value);
