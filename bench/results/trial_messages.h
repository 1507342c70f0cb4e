/* What a run and its trial processes send each other: a request, and then a reply. */
#pragma once

#include "model/result.h"

/* Asks for one fork of one case. */
struct trial_request {
    const struct benchmark *benchmark; /* when read, NULL if this build has no such benchmark */
    struct params params;
    uint64_t samples;
    uint64_t fork;
    struct params given; /* those that the user named, each with its comma list as text */
    const char *log;     /* "phases", "decisions" or NULL */
    const char *folder;  /* the benchmark's scratch folder, or NULL */
    const char *profile; /* the file for perf's data, or NULL */
};

/* All zeros is an empty reply. Pass `result` and `measured` to warn() and result_add_fork(). */
struct trial_reply {
    struct result result;       /* only its warnings are sent */
    struct bench_case measured; /* what trials tell of a case: no benchmark, params or summary */
    const char *log;            /* for standard output, or NULL */
    const char *error;          /* why the trial failed, or NULL */
};

/* The writers flush the file, and are false if writing failed. */
bool trial_request_write(FILE *file, const struct trial_request *request);
bool trial_reply_write(FILE *file, const struct trial_reply *reply);

/* The readers are false, and leave all zeros, unless they read a whole message. */
bool trial_request_read(FILE *file, struct trial_request *request);
bool trial_reply_read(FILE *file, struct trial_reply *reply);

/* Frees its vectors and the samples that are still in it. What its pointers point to must be
 * lasting, as case_add_fork() keeps that. */
void trial_reply_release(struct trial_reply *reply);

/* One of a series of samples in a scratch file. Reading is false at the end of the file. */
void sample_write(FILE *file, const struct sample *sample);
bool sample_read(FILE *file, struct sample *sample);
