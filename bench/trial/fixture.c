#include "trial/fixture.h"

#include "host/turns.h"
#include "scenes/shape.h"
#include "trial/heap_placement.h"
#include "trial/page_census.h"

#include <inttypes.h>

bool fixture_open(struct fixture *fixture, struct trial *trial, struct heap_demand demand,
                  struct evac_error *error)
{
    struct heap_config config = heap_config_for(trial->params, demand, trial->topology);
    *fixture = (struct fixture){.trial = trial, .heap = place_heap(trial, &config, error)};
    if (!fixture->heap)
        return false;
    if (!define_classes(fixture->heap, &fixture->classes))
        return FAIL(error, "out of memory");
    const struct engine_type *engine = engine_of(trial->params);
    if (!engine)
        return true;
    fixture->pins = pins_for(trial->params, fixture->heap);
    struct engine_options options = engine_options_for(trial->params);
    options.lab_bytes = param_count(trial->params, &plab_size_parameter);
    fixture->collector = collector_create(fixture->heap, trial->pool, engine, &options, error);
    if (trial->log)
        phase_log_start(&fixture->log, trial->log, fixture->heap,
                        (unsigned)param_count(trial->params, &jdk_parameter),
                        spell_params(trial->params));
    return fixture->collector != NULL;
}

void fixture_close(struct fixture *fixture)
{
    verifier_release(&fixture->verifier);
    pins_release(&fixture->pins);
    collector_destroy(fixture->collector);
    heap_destroy(fixture->heap);
}

struct builder fixture_builder(const struct fixture *fixture)
{
    return (struct builder){.heap = fixture->heap,
                            .classes = fixture->classes,
                            .roots = root_count(fixture->trial->params),
                            .chains = param_count(fixture->trial->params, &chains_parameter),
                            .array_length =
                                param_count(fixture->trial->params, &array_length_parameter),
                            .random = {param_count(fixture->trial->params, &seed_parameter)}};
}

bool check_ledger(const struct pause_record *record, struct evac_error *error)
{
    return record_ledger_balances(record) ||
           FAIL(error, "verification failed: %" PRIu64 " used bytes are not copies plus waste",
                record->values[METRIC_USED_BYTES]);
}

void warn_of_spills(struct trial *trial, const struct pause_record *record)
{
    if (record_or_zero(record, METRIC_SPILLED_ALLOCATIONS) > 0)
        trial_warn(trial, "copies-spilled",
                   "a node had no free region in some pauses, so copies went to other nodes than "
                   "the engine chose; spilled_allocations counts them");
}

static bool run_pause(struct fixture *fixture, const struct plan *plan, bool is_sample,
                      struct evac_error *error)
{
    const struct pause_record *record = &fixture->collector->record;
    pins_renew(&fixture->pins, fixture->heap);
    trial_begin_interval(fixture->trial, is_sample);
    if (!collector_pause(fixture->collector, plan, error))
        return false;
    trial_end_interval(fixture->trial);
    if (!check_ledger(record, error))
        return false;
    warn_of_spills(fixture->trial, record);
    if (record_allocation_failed(record) && plan->fail_rate == 0 &&
        !has_param(fixture->trial->params, &marked_share_parameter))
        trial_warn(fixture->trial, "evacuation-failed",
                   "the heap ran full in some pauses, which left objects in place; "
                   "a larger --heap avoids that");
    return true;
}

bool fixture_pause(struct fixture *fixture, const struct plan *plan, struct evac_error *error)
{
    return run_pause(fixture, plan, false, error);
}

bool fixture_sample(struct fixture *fixture, const struct plan *plan, enum detail detail,
                    struct evac_error *error)
{
    if (fixture->log.file)
        phase_log_before(&fixture->log, fixture->heap);
    if (!run_pause(fixture, plan, true, error))
        return false;
    sample_add_pause(trial_add_sample(fixture->trial), fixture->collector, detail);
    if (fixture->log.file)
        phase_log_after(&fixture->log, fixture->collector);
    return true;
}

bool fixture_verify_before(struct fixture *fixture, struct evac_error *error)
{
    if (!verifier_before_pause(&fixture->verifier, fixture->heap, error))
        return false;
    fixture->trial->measured->heap_checksum =
        format_text("%016" PRIx64, graph_digest_checksum(&fixture->verifier.graph));
    return true;
}

bool fixture_verify_after(struct fixture *fixture, enum pause_kind kind, const struct plan *plan,
                          struct evac_error *error)
{
    if (is_evacuation(kind))
        locate_pause_memory(fixture->trial->measured->memory, fixture->collector);
    return verifier_after_pause(&fixture->verifier, fixture->collector, kind, plan, error) ||
           (!is_out_of_memory(error) && FAIL(error, "verification failed: %s", error->message));
}

bool fixture_verified_pause(struct fixture *fixture, const struct plan *plan,
                            struct evac_error *error)
{
    return fixture_verify_before(fixture, error) && fixture_pause(fixture, plan, error) &&
           fixture_verify_after(fixture, fixture->collector->record.kind, plan, error);
}

bool fail_heap_full(const struct fixture *fixture, struct evac_error *error)
{
    return FAIL(error, "the heap of %s is full; give a larger --heap",
                show_quantity((double)fixture->heap->view.bytes, UNIT_BYTES));
}

bool fixture_repeat(struct fixture *fixture, const struct repeated_pause *pause,
                    struct evac_error *error)
{
    for (unsigned round = 0;; round++) {
        struct plan plan = plan_for(fixture->trial->params);
        heap_reset(fixture->heap);
        fixture->pins.owed = 0; /* so that every round pins the same regions */
        if (!pause->build(fixture, &plan, pause->context))
            return fail_heap_full(fixture, error);
        /* No check() follows this one: it would write into the last sample. */
        if (round > fixture->trial->samples)
            return fixture_verified_pause(fixture, &plan, error);
        bool done = round == 0 ? fixture_pause(fixture, &plan, error)
                               : fixture_sample(fixture, &plan, pause->detail, error);
        if (!done || !pause->check(fixture, pause->context, error))
            return false;
        yield_turn(); /* here, since building the next heap warms the caches again */
    }
}
