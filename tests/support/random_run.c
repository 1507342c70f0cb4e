#include "support/random_run.h"

#include "support/testing.h"

#include "cycle/compaction.h"
#include "platform/random.h"

enum { ROOTS = 24, MAX_KNOWN = 8192, CLASSES = 8 };

struct run {
    struct rig rig;
    struct random random;
    struct marking marking;
    uint32_t classes[CLASSES];
    struct object *known[MAX_KNOWN]; /* what the mutator can name until the next pause */
    size_t known_count;
    bool pins;
};

static uint64_t below(struct run *run, uint64_t bound)
{
    return random_below(&run->random, bound);
}

static bool one_in(struct run *run, uint64_t odds)
{
    return below(run, odds) == 0;
}

/* Those that need work announced suit no engine. */
static const struct terminator_type *any_terminator(struct run *run)
{
    size_t count = 0;
    while (terminator_at(count))
        count++;
    const struct terminator_type *terminator;
    do
        terminator = terminator_at(below(run, count));
    while (terminator->announce);
    return terminator;
}

/* Numbers are mostly left unset. Set ones are near their minimum, which makes rare paths common. */
static double any_value(struct run *run, const struct engine_setting *setting)
{
    size_t choices = 0;
    while (setting->choices && setting->choices[choices].name)
        choices++;
    if (choices > 0)
        return (double)below(run, choices);
    if (!one_in(run, 3))
        return 0;
    double value = setting->min + (setting->is_fraction ? 0.4 : (double)below(run, 2));
    return value < setting->max ? value : setting->max;
}

static void open_run(struct run *run, const struct run_recipe *recipe)
{
    static const unsigned workers[] = {1, 2, 2, 3, 4, 8};
    const struct engine_type *engine = recipe->engine;
    static const size_t labs[] = {0, 0, 64, 256, 1024, 8192, 32768};
    struct rig_config config = {.engine = engine,
                                .workers = workers[below(run, COUNT_OF(workers))]};
    if (recipe->workers)
        config.workers = recipe->workers;
    config.heap.bytes = (24 + below(run, 80)) * 64 * KIB;
    config.heap.layout = below(run, LAYOUT_KINDS);
    config.heap.initial_bytes = one_in(run, 3) ? 512 * KIB : 0;
    config.heap.card_buffer_capacity = one_in(run, 2) ? 1 + below(run, 4) : 0;
    config.heap.two_card_tables = recipe->seed % 5 < 2;
    config.heap.shares_young_card_set = recipe->seed % 5 % 2 == 0;
    config.options.lab_bytes = labs[below(run, COUNT_OF(labs))];
    config.options.deque_cells = (size_t)4 << below(run, 8);
    config.options.terminator = any_terminator(run);
    for (size_t i = 0; i < MAX_SETTINGS && engine->settings[i].key; i++)
        config.options.settings[i] = any_value(run, &engine->settings[i]);
    config.options.tactics_off = one_in(run, 2) ? below(run, 1 << MAX_TACTICS) : 0;
    if (one_in(run, 3)) {
        config.synthetic_topology = "package:2 numa:2 core:2 pu:1";
        config.placement = PLACEMENT_SCATTER;
        config.heap.bytes += 4 * MIB;
        config.heap.old_bytes = one_in(run, 2) ? 2 * MIB : 0;
    }
    run->rig = rig_open(config);
    if (one_in(run, 2))
        run->rig.collector->items_per_worker = 1;
    run->pins = engine->honours_pins && one_in(run, 3);
    run->marking.heap = run->rig.heap;
    for (size_t i = 0; i < CLASSES; i++) {
        /* Class 1 is a bare header, the smallest object. Others often have few primitives too. */
        uint32_t slots = i == 0 ? 200 : i == 1 ? 0 : below(run, 6);
        uint32_t primitive_bytes = i == 1 ? 0 : below(run, one_in(run, 2) ? 6 : 64);
        run->classes[i] = heap_define_instance_class(run->rig.heap, slots, primitive_bytes);
        assert_has_memory(run->classes[i]);
    }
    for (size_t i = 0; i < ROOTS; i++)
        rig_add_root(&run->rig, NULL);
}

static void know(struct run *run, struct object *object)
{
    if (object && run->known_count < MAX_KNOWN)
        run->known[run->known_count++] = object;
}

static struct object *any_known(struct run *run)
{
    if (run->known_count == 0)
        return NULL;
    size_t recent = one_in(run, 2) ? min_size(run->known_count, 4) : run->known_count;
    return run->known[run->known_count - 1 - below(run, recent)];
}

static struct slot *any_slot(struct run *run, struct object *object)
{
    size_t slots = object ? object_slots(&run->rig.heap->view, object) : 0;
    return slots ? rig_slot(&run->rig, object, below(run, slots)) : NULL;
}

static struct object *allocate_any(struct run *run)
{
    uint32_t class = run->classes[one_in(run, 100) ? 0 : 1 + below(run, CLASSES - 1)], length = 0;
    uint64_t kind = below(run, 1000);
    if (kind < 100) {
        class = CLASS_BYTE_ARRAY;
        length = below(run, kind < 3 ? 150000 : kind < 12 ? 8000 : kind < 40 ? 6 : 100);
    } else if (kind < 160) {
        class = CLASS_REFERENCE_ARRAY;
        size_t humongous = 96000 / slot_bytes(run->rig.heap->view.layout);
        length = below(run, kind < 101 ? humongous : kind < 110 ? 700 : 12);
    } else if (kind < 220) {
        class = CLASS_WEAK_REFERENCE;
    }
    return one_in(run, 8) ? heap_allocate_old(run->rig.heap, class, length)
                          : heap_allocate(run->rig.heap, class, length);
}

static void fill(struct run *run, struct object *object)
{
    struct heap *heap = run->rig.heap;
    for (size_t i = 0; i < object_slots(&heap->view, object); i++)
        if (!one_in(run, 4))
            rig_store(&run->rig, object, i, any_known(run));
    uint32_t *end = (uint32_t *)((char *)object + object_bytes(&heap->view, object));
    for (uint32_t *field = object_payload(&heap->view, object); field < end; field++)
        *field = (uint32_t)random_next(&run->random);
    if (one_in(run, 5))
        object_set_hash(object, (uint32_t)random_next(&run->random));
}

static void mutate_once(struct run *run)
{
    struct heap *heap = run->rig.heap;
    uint64_t action = below(run, 1000);
    struct object *holder = any_known(run);
    struct slot *slot = any_slot(run, holder);
    if (action < 600) {
        struct object *object = allocate_any(run);
        if (object)
            fill(run, object);
        know(run, object);
    } else if (action < 780 && slot) {
        heap_store(heap, slot, one_in(run, 5) ? NULL : any_known(run));
    } else if (action < 970 && slot) {
        if (class_of(&heap->view, holder)->is_weak && slot == rig_slot(&run->rig, holder, 0))
            satb_enqueue(heap, slot_load(heap->view.layout, slot));
        know(run, slot_load(heap->view.layout, slot));
    } else if (action < 990) {
        root_store(&heap->roots, below(run, ROOTS), any_known(run));
    } else if (action < 996) {
        assert_has_memory(root_set_add(&heap->weak_roots, any_known(run)));
    } else if (action < 997) {
        struct object *targets[] = {any_known(run), NULL, any_known(run), any_known(run)};
        assert_has_memory(heap_add_code(heap, targets, COUNT_OF(targets)));
    } else {
        heap_refine(heap, below(run, 20));
    }
}

/* Releases some pins, and pins some arrays. An array may die while its region is still pinned. */
static void pin_at_random(struct run *run)
{
    struct heap *heap = run->rig.heap;
    for (size_t i = 0; i < heap->region_count; i++)
        if (heap->regions[i].pin_count > 0 && one_in(run, 2))
            region_unpin(heap, &heap->regions[i]);
    for (int tries = 0; tries < 16 && run->known_count > 0; tries++) {
        const struct object *object = run->known[below(run, run->known_count)];
        if (class_is_primitive_array(class_of(&heap->view, object)))
            region_pin(heap, region_of(heap, object));
    }
}

static void mutate(struct run *run, unsigned most_steps)
{
    run->known_count = 0;
    if (one_in(run, 2))
        run->rig.heap->cleared_references.count = 0;
    for (size_t i = 0; i < ROOTS; i++)
        know(run, rig_root(&run->rig, i));
    for (uint64_t steps = below(run, most_steps); steps > 0; steps--)
        mutate_once(run);
    if (run->pins)
        pin_at_random(run);
}

static size_t grant_at_random(void *run, size_t done, uint64_t elapsed_ns)
{
    return one_in(run, 6) ? 0 : 1 + below(run, 3);
}

static struct plan random_plan(struct run *run, struct region **chosen)
{
    struct heap *heap = run->rig.heap;
    struct plan plan = {
        .old_regions = chosen,
        .grant = grant_at_random,
        .grant_context = run,
        .tenuring_threshold = one_in(run, 4) ? MAX_AGE : below(run, 4),
        .max_survivor_regions = one_in(run, 4) ? below(run, 3) : UINT32_MAX,
        .merge = (enum merge_mode)below(run, 3),
        .redirty = one_in(run, 2) ? REDIRTY_SERIAL : REDIRTY_PARALLEL,
        .fail_rate = one_in(run, 5) ? pow(10, -(double)below(run, 5)) : 0,
        .fail_seed = random_next(&run->random),
        .on_failure = {.forwards_by_bit = one_in(run, 2),
                       .cleans_up_in_chunks = one_in(run, 2),
                       .retains_regions = one_in(run, 2)},
    };
    if (one_in(run, 3))
        return plan;

    /* Regions that an earlier plan left behind rely on the remembered sets kept up since. */
    size_t count = 0;
    for (size_t i = 0; i < heap->region_count; i++) {
        struct region *region = &heap->regions[i];
        if (heap->marking_phase != MARKING_IDLE && !region->is_retained)
            continue;
        if (region->kind == REGION_OLD && !summary_of(heap, region)->tracked && one_in(run, 6))
            heap_track_regions(heap, &region, 1);
        if (region->kind == REGION_OLD && summary_of(heap, region)->tracked && !one_in(run, 4))
            chosen[count++] = region;
    }
    plan.initial_count = below(run, count + 1);
    plan.optional_count = count - plan.initial_count;
    return plan;
}

static void pause_in_place(struct run *run, enum pause_kind kind)
{
    struct heap *heap = run->rig.heap;
    struct evac_error error;
    struct verifier verifier = {0};
    assert_succeeds(verifier_before_pause(&verifier, heap, &error), error);
    if (kind == PAUSE_REMARK) {
        assert_has_memory(marking_finish(&run->marking));
        for (struct region *region = heap->regions; region < heap->regions + heap->region_count;
             region++)
            summary_of(heap, region)->tracked |= region->kind == REGION_OLD && one_in(run, 2);
    } else if (kind == PAUSE_CLEANUP) {
        marking_free_dead_regions(&run->marking);
        marking_end(&run->marking);
        assert_has_memory(heap_is_intact(heap));
    } else {
        assert_has_memory(compact_heap(&run->marking));
    }
    assert_succeeds(verifier_after_pause(&verifier, run->rig.collector, kind, NULL, &error), error);
    verifier_release(&verifier);
}

/* Takes whatever cycle is under way some of its way, and counts the pauses that it needs. */
static void work_on_cycle(struct run *run, uint64_t *pauses)
{
    enum marking_phase phase = run->rig.heap->marking_phase;
    enum pause_kind kind = one_in(run, 24)           ? PAUSE_FULL
                           : phase == MARKING_TRACES ? PAUSE_REMARK
                                                     : PAUSE_CLEANUP;
    if (kind == PAUSE_FULL ||
        (phase == MARKING_TRACES && marking_trace(&run->marking, 1 << below(run, 22))) ||
        (phase == MARKING_SCRUBS && marking_scrub(&run->marking, 1 << (14 + below(run, 8))))) {
        pause_in_place(run, kind);
        pauses[kind]++;
    }
}

static void count_pause(const struct collector *collector, struct run_totals *totals)
{
    const struct pause_record *record = &collector->record;
    totals->pauses[record->kind]++;
    totals->failed_pauses += record->evacuation_failed;
    totals->optional_pauses += record_has(record, METRIC_EVACUATE_OPTIONAL_NS);
    totals->most_workers = max_size(totals->most_workers, collector->pool->size);
    for (size_t i = 0; i < MAX_ENGINE_COUNTERS; i++)
        totals->counters[i] |= collector->engine_counters[i];
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        totals->metrics[metric] += record_or_zero(record, metric);
}

void random_run(const struct run_recipe *recipe, struct run_totals *totals)
{
    struct run *run = &(struct run){.random = {mix_bits(recipe->seed)}};
    open_run(run, recipe);
    totals->runs_by_layout[run->rig.heap->view.layout.kind]++;
    struct region **chosen = calloc(run->rig.heap->region_count, sizeof(struct region *));
    assert_has_memory(chosen);
    for (unsigned pause = 0; pause < recipe->pauses; pause++) {
        for (int part = 0; part < 2; part++) {
            mutate(run, recipe->most_steps);
            work_on_cycle(run, totals->pauses);
        }
        marking_scan_survivors(&run->marking);
        struct plan plan = random_plan(run, chosen);
        rig_pause(&run->rig, &plan);
        if (run->rig.heap->marking_phase == MARKING_IDLE && one_in(run, 4))
            marking_start(&run->marking, MARK_OLD);
        count_pause(run->rig.collector, totals);
    }
    free(chosen);
    marking_end(&run->marking);
    rig_close(&run->rig);
}
