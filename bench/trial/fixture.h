/* A trial's heap and collector, and the checks that stand behind every sample of a pause. */
#pragma once

#include "pause/verifier.h"
#include "scenes/builder.h"
#include "trial/heap_setup.h"
#include "trial/pause_sample.h"
#include "trial/phase_log.h"
#include "trial/trial.h"

struct fixture {
    struct trial *trial;
    struct heap *heap;
    struct collector *collector; /* NULL if the case has no engine */
    struct classes classes;
    struct verifier verifier;
    struct phase_log log;
    struct pins pins;
};

/* Places and touches the heap, and reports where the kernel says it is. Close it either way. */
bool fixture_open(struct fixture *fixture, struct trial *trial, struct heap_demand demand,
                  struct evac_error *error);
void fixture_close(struct fixture *fixture);
#define AUTO_FIXTURE AUTO_RELEASE(fixture_close)

/* With the case's seed. */
struct builder fixture_builder(const struct fixture *fixture);

/* That the used bytes equal the copied bytes plus all kinds of waste. */
bool check_ledger(const struct pause_record *record, struct evac_error *error);

/* Warns if a full node sent copies to another. */
void warn_of_spills(struct trial *trial, const struct pause_record *record);

/* Runs a pause and checks its ledger. */
bool fixture_pause(struct fixture *fixture, const struct plan *plan, struct evac_error *error);

/* The same, for a pause that becomes a sample and goes into the log. */
bool fixture_sample(struct fixture *fixture, const struct plan *plan, enum detail detail,
                    struct evac_error *error);

/* Runs a pause under the verifier. That leaves the caches cold, so the pause is no sample. */
bool fixture_verified_pause(struct fixture *fixture, const struct plan *plan,
                            struct evac_error *error);

/* The verifier's two steps, for a caller that runs the pause itself. */
bool fixture_verify_before(struct fixture *fixture, struct evac_error *error);
bool fixture_verify_after(struct fixture *fixture, enum pause_kind kind, const struct plan *plan,
                          struct evac_error *error);

/* One pause over and over, on a heap that is built afresh each time, from the same seed. */
struct repeated_pause {
    bool (*build)(struct fixture *fixture, struct plan *plan, void *context);
    bool (*check)(const struct fixture *fixture, void *context, struct evac_error *error);
    void *context;
    enum detail detail;
};

/* Warms up, takes the trial's samples, and verifies one more pause. */
bool fixture_repeat(struct fixture *fixture, const struct repeated_pause *pause,
                    struct evac_error *error);

bool fail_heap_full(const struct fixture *fixture, struct evac_error *error);
