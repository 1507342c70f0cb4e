/* A trial's heap and collector, and the checks that stand behind every sample of a pause. */
#pragma once

#include "model/samples.h"
#include "pause/verifier.h"
#include "scenes/builder.h"
#include "trial/heap_setup.h"
#include "trial/phase_log.h"
#include "trial/trial.h"

struct testbed {
    struct trial *trial;
    struct heap *heap;
    struct collector *collector; /* NULL if the case has no engine */
    struct classes classes;
    struct verifier verifier;
    struct phase_log log;
};

/* Places and touches the heap, and reports where the kernel says it is. Close it either way. */
bool testbed_open(struct testbed *testbed, struct trial *trial, struct heap_demand demand,
                  struct evac_error *error);
void testbed_close(struct testbed *testbed);

/* With the case's seed. */
struct builder testbed_builder(const struct testbed *testbed);

bool check_ledger(const struct pause_record *record, struct evac_error *error);

/* Runs a pause and checks its ledger. */
bool testbed_pause(struct testbed *testbed, const struct plan *plan, struct evac_error *error);

/* The same, for a pause that becomes a sample and goes into the log. */
bool testbed_sample(struct testbed *testbed, const struct plan *plan, enum detail detail,
                    struct evac_error *error);

/* Runs a pause under the verifier. That leaves the caches cold, so the pause is no sample. */
bool testbed_verified_pause(struct testbed *testbed, const struct plan *plan,
                            struct evac_error *error);

/* The verifier's two steps, for a caller that runs the pause itself. */
bool testbed_verify_before(struct testbed *testbed, struct evac_error *error);
bool testbed_verify_after(struct testbed *testbed, enum pause_kind kind, const struct plan *plan,
                          struct evac_error *error);

/* One pause over and over, on a heap that is built afresh each time, from the same seed. */
struct repeated_pause {
    bool (*build)(struct testbed *testbed, struct plan *plan, void *context);
    bool (*check)(const struct testbed *testbed, void *context, struct evac_error *error);
    void *context;
    enum detail detail;
};

/* Warms up, takes the trial's samples, and verifies one more pause. */
bool testbed_repeat(struct testbed *testbed, const struct repeated_pause *pause,
                    struct evac_error *error);

bool fail_heap_full(const struct testbed *testbed, struct evac_error *error);
