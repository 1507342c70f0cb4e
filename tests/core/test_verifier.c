/* Each test damages a heap in one way that a faulty engine could, and the verifier must name it. */
#include "support/rig.h"
#include "support/testing.h"

struct scene {
    struct rig rig;
    struct verifier verifier;
    struct plan plan;
    struct object *root, *left, *right, *shared, *bytes;
    struct object *moved_from; /* where `shared` was before the pause */
    size_t node_size, live_bytes;
};

static bool verifies(const struct scene *scene, struct evac_error *error)
{
    return verifier_after_pause(&scene->verifier, scene->rig.collector, PAUSE_YOUNG, &scene->plan,
                                error);
}

static void run_pause(struct scene *scene)
{
    struct evac_error error;
    assert_succeeds(verifier_before_pause(&scene->verifier, scene->rig.heap, &error), error);
    assert_succeeds(collector_pause(scene->rig.collector, &scene->plan, &error), error);
    assert_succeeds(verifies(scene, &error), error);
}

/* root -> left, right -> shared -> bytes, once through a pause. */
static int set_up(void **state)
{
    enum layout_kind layout = layout_of_test(state);
    struct scene *scene = *state = calloc(1, sizeof *scene);
    struct rig *rig = &scene->rig;
    *rig = rig_open((struct rig_config){.heap.layout = layout});
    scene->plan = young_plan();
    scene->node_size = (size_t[]){32, 24, 16}[layout];
    scene->live_bytes = 4 * scene->node_size + (size_t[]){120, 120, 112}[layout];
    struct object *shared = rig_node(rig, rig_new(rig, CLASS_BYTE_ARRAY, 100), NULL);
    object_set_hash(shared, 1234);
    rig_add_root(rig, rig_node(rig, rig_node(rig, shared, NULL), rig_node(rig, NULL, shared)));
    run_pause(scene);

    scene->moved_from = shared;
    scene->root = rig_root(rig, 0);
    scene->left = rig_load(&scene->rig, scene->root, 0);
    scene->right = rig_load(&scene->rig, scene->root, 1);
    scene->shared = rig_load(&scene->rig, scene->left, 0);
    scene->bytes = rig_load(&scene->rig, scene->shared, 0);
    return 0;
}

static int tear_down(void **state)
{
    struct scene *scene = *state;
    verifier_release(&scene->verifier);
    rig_close(&scene->rig);
    free(scene);
    return 0;
}

static void assert_caught(struct scene *scene, const char *diagnosis)
{
    struct evac_error error;
    assert_false(verifies(scene, &error));
    assert_contains(error.message, diagnosis);
}

static size_t offset_of(const struct scene *scene, const struct object *object)
{
    return heap_offset(scene->rig.heap, object);
}

static PRINTF_LIKE(2, 3) void assert_named(struct scene *scene, const char *format, ...)
{
    char names[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(names, sizeof names, format, arguments);
    va_end(arguments);
    assert_caught(scene, names);
}

static void the_digest_counts_what_is_reachable(void **state)
{
    struct scene *scene = *state;
    assert_int_equal(scene->verifier.graph.object_count, 5);
}

static void catches_a_lost_object(void **state)
{
    struct scene *scene = *state;
    rig_store_raw(&scene->rig, scene->shared, 0, NULL);
    assert_caught(scene, "lost object");
    assert_named(scene, "slot 0 of the object at %#zx is null, but referred to the object then at",
                 offset_of(scene, scene->shared));
}

static void catches_a_duplicated_object(void **state)
{
    struct scene *scene = *state;
    struct object *twin = rig_node(&scene->rig, scene->bytes, NULL);
    object_set_hash(twin, 1234);
    rig_store_raw(&scene->rig, scene->right, 1, twin);
    assert_caught(scene, "duplicated object");
    assert_named(
        scene,
        "slot 1 of the object at %#zx refers to %#zx, but referred to the object then at %#zx",
        offset_of(scene, scene->right), offset_of(scene, twin),
        offset_of(scene, scene->moved_from));
}

static void catches_a_stale_pointer(void **state)
{
    struct scene *scene = *state;
    rig_store_raw(&scene->rig, scene->right, 1, scene->moved_from);
    assert_caught(scene, "in a freed region");

    const struct heap *heap = scene->rig.heap;
    char names[100];
    snprintf(names, sizeof names, "slot 1 of the object at %#zx refers to %#zx",
             heap_offset(heap, scene->right), heap_offset(heap, scene->moved_from));
    assert_caught(scene, names);
}

static void catches_a_stale_pointer_in_a_dead_object(void **state)
{
    struct scene *scene = *state;
    struct object *inside = scene->shared + 1;
    rig_store_raw(&scene->rig, rig_old_node(&scene->rig, NULL, NULL), 0, inside);
    assert_caught(scene, "not the start of an object");
}

static void catches_a_stale_root(void **state)
{
    struct scene *scene = *state;
    assert_true(root_set_add(&scene->rig.heap->weak_roots, scene->moved_from));
    assert_caught(scene, "stale pointer: slot 0 of the weak roots");
}

static void catches_a_changed_payload(void **state)
{
    struct scene *scene = *state;
    char *payload = object_payload(&scene->rig.heap->view, scene->bytes);
    for (size_t i = 0; i < 100; i++) {
        payload[i] ^= 1;
        assert_caught(scene, "changed payload");
        payload[i] ^= 1;
    }
    payload[99] ^= 1;

    const struct heap *heap = scene->rig.heap;
    char names[100];
    snprintf(names, sizeof names, "the object at %#zx (in slot 0 of the object at %#zx)",
             heap_offset(heap, scene->bytes), heap_offset(heap, scene->shared));
    assert_caught(scene, names);
}

static void catches_a_lost_hash(void **state)
{
    struct scene *scene = *state;
    object_set_hash(scene->shared, 0);
    assert_caught(scene, "changed payload or header");
}

static void catches_a_rewired_graph(void **state)
{
    struct scene *scene = *state;
    rig_store_raw(&scene->rig, scene->right, 1, scene->left);
    assert_caught(scene, "changed structure");
    assert_named(
        scene,
        "slot 1 of the object at %#zx refers to %#zx, but referred to the object then at %#zx",
        offset_of(scene, scene->right), offset_of(scene, scene->left),
        offset_of(scene, scene->moved_from));
}

static void names_a_changed_root_of_each_kind(void **state)
{
    struct scene *scene = *state;
    struct heap *heap = scene->rig.heap;
    rig_add_root(&scene->rig, scene->left);
    assert_true(root_set_add(&heap->weak_roots, scene->left));
    assert_true(heap_add_code(heap, (struct object *[]){scene->root, scene->left}, 2));
    run_pause(scene);

    struct object *root = rig_root(&scene->rig, 0), *left = rig_root(&scene->rig, 1);
    struct slot *slots[] = {root_slot(&heap->roots, 1), root_slot(&heap->weak_roots, 0),
                            code_slot(heap->view.layout, heap->code_blobs.items[0], 1)};
    const char *places[] = {"slot 1 of the roots", "slot 0 of the weak roots",
                            "slot 1 of code blob 0"};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        slot_store(heap->view.layout, slots[i], root);
        assert_named(scene, "%s refers to %#zx, but referred to the object then at %#zx", places[i],
                     offset_of(scene, root), offset_of(scene, scene->left));
        slot_store(heap->view.layout, slots[i], left);
    }
    object_set_hash(root, 77);
    assert_named(scene, "the object at %#zx (in slot 0 of the roots)", offset_of(scene, root));
}

static void names_a_cleared_reference_to_a_live_object(void **state)
{
    struct scene *scene = *state;
    struct rig *rig = &scene->rig;
    struct object *reference = rig_new(rig, CLASS_WEAK_REFERENCE, 0);
    rig_store_raw(rig, reference, 0, scene->shared);
    rig_add_root(rig, reference);
    run_pause(scene);
    rig_store_raw(rig, rig_root(rig, 1), 0, NULL);
    assert_named(scene,
                 "slot 0 of the object at %#zx is null, but referred to the object then at %#zx",
                 offset_of(scene, rig_root(rig, 1)), offset_of(scene, scene->shared));
}

static void catches_a_forwarded_mark(void **state)
{
    struct scene *scene = *state;
    uint64_t mark = object_mark(scene->left);
    object_set_mark(scene->left, mark | MARK_SELF_FORWARDED);
    assert_caught(scene, "forwarded");
    object_set_mark(scene->left, (uintptr_t)scene->left | MARK_FORWARDED);
    assert_caught(scene, "forwarded");
}

static void catches_changed_class_bits(void **state)
{
    struct scene *scene = *state;
    object_set_mark(scene->left, object_mark(scene->left) ^ UINT64_C(1) << 63);
    bool is_compact = scene->rig.heap->view.layout.kind == LAYOUT_COMPACT;
    assert_caught(scene, is_compact ? "not walkable" : "broken mark");
}

static void catches_an_unwalkable_region(void **state)
{
    struct scene *scene = *state;
    *array_length_field(scene->rig.heap->view.layout, scene->bytes) = 1 << 20;
    assert_caught(scene, "not walkable");
}

static void catches_a_reference_without_a_card(void **state)
{
    struct scene *scene = *state;
    rig_store_raw(&scene->rig, rig_old_node(&scene->rig, NULL, NULL), 0, scene->shared);
    assert_caught(scene, "no card and no remembered-set entry");
}

static void catches_a_lost_remembered_set(void **state)
{
    struct scene *scene = *state;
    struct evac_error error;
    rig_old_node(&scene->rig, scene->shared, NULL);
    heap_refine(scene->rig.heap, 0);
    assert_succeeds(heap_verify_structure(scene->rig.heap, &error), error);
    remembered_set_release(&region_of(scene->rig.heap, scene->shared)->remembered);
    assert_caught(scene, "no card and no remembered-set entry");
}

static void catches_a_dirty_card_that_is_not_logged(void **state)
{
    struct scene *scene = *state;
    rig_old_node(&scene->rig, scene->shared, NULL);
    card_log_release(&scene->rig.heap->dirty_cards);
    assert_caught(scene, "no logged old card");
}

static void catches_a_wrong_block_offset(void **state)
{
    struct scene *scene = *state;
    struct heap *heap = scene->rig.heap;
    struct object *old = heap_allocate_old(heap, CLASS_BYTE_ARRAY, 2000);
    heap->block_offsets[card_of(heap, old) + 2]--;
    assert_caught(scene, "block-offset table");
}

static void catches_a_wrong_age(void **state)
{
    struct scene *scene = *state;
    object_set_mark(scene->left, object_mark(scene->left) + MARK_AGE_ONE);
    assert_caught(scene, "wrong age");
}

static void catches_what_would_harm_the_next_pause(void **state)
{
    struct scene *scene = *state;
    struct heap *heap = scene->rig.heap;
    heap->young_regions.count--;
    assert_caught(scene, "young list");
    heap->young_regions.count++;
    view_summary(&heap->view, scene->root)->role = ROLE_EVACUATED;
    assert_caught(scene, "tables disagree");
    view_summary(&heap->view, scene->root)->role = ROLE_NONE;
    set_marked(heap, scene->root);
    assert_caught(scene, "mark bit");
    clear_marked(heap, scene->root);
    region_of(heap, scene->root)->is_flagged = true;
    assert_caught(scene, "a flag of region");
    region_of(heap, scene->root)->is_flagged = false;
    rig_node(&scene->rig, NULL, NULL);
    assert_caught(scene, "eden region");
}

static void catches_a_cleared_reference_that_is_not_enqueued(void **state)
{
    struct scene *scene = *state;
    struct rig *rig = &scene->rig;
    struct object *reference = rig_new(rig, CLASS_WEAK_REFERENCE, 0);
    rig_store_raw(&scene->rig, reference, 0, rig_node(rig, NULL, NULL));
    rig_add_root(rig, reference);
    run_pause(scene);
    rig->heap->cleared_references.count = 0;
    assert_caught(scene, "not enqueued");
    assert_named(scene, "slot 0 of the object at %#zx is null", offset_of(scene, rig_root(rig, 1)));
}

/* The pause follows one plan, and the verifier is told another. */
static void catches_tenuring_against_the_plan(void **state)
{
    struct scene *scene = *state;
    scene->plan.tenuring_threshold = 0;
    assert_caught(scene, "was not promoted");
    scene->plan.tenuring_threshold = 1;
    run_pause(scene);
    scene->plan.tenuring_threshold = 2;
    assert_caught(scene, "promoted early");
}

static void allows_early_promotion_only_when_survivor_space_runs_out(void **state)
{
    struct scene *scene = *state;
    scene->plan.max_survivor_regions = 0;
    assert_caught(scene, "the plan allows 0");

    rig_add_root(&scene->rig, rig_list(&scene->rig, 96000 / scene->node_size)); /* 1.5 regions */
    scene->plan.max_survivor_regions = 1;
    run_pause(scene);
    assert_true(scene->rig.collector->record.values[METRIC_PROMOTED_BYTES] > 0);
    scene->plan.max_survivor_regions = 2;
    assert_caught(scene, "promoted early");
}

static void catches_a_needless_evacuation_failure(void **state)
{
    struct scene *scene = *state;
    scene->plan.fail_rate = 1;
    assert_caught(scene, "the plan fails every copy");
    run_pause(scene);
    scene->plan.fail_rate = 0;
    assert_caught(scene, "5 objects were left in place");
}

static void catches_each_wrong_total(void **state)
{
    static const enum metric_id totals[] = {
        METRIC_COPIED_OBJECTS, METRIC_COPIED_BYTES,          METRIC_PROMOTED_BYTES,
        METRIC_SCANNED_SLOTS,  METRIC_FAILED_OBJECTS,        METRIC_FAILED_BYTES,
        METRIC_USED_BYTES,     METRIC_HEAP_USED_AFTER_BYTES,
    };
    struct scene *scene = *state;
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        scene->rig.collector->record.values[totals[i]]++;
        assert_caught(scene, metric_infos[totals[i]].key);
        scene->rig.collector->record.values[totals[i]]--;
    }
}

static void catches_a_wrong_age_table(void **state)
{
    struct scene *scene = *state;
    scene->rig.collector->merge.sums.age_bytes[1] -= scene->node_size;
    scene->rig.collector->merge.sums.age_bytes[2] += scene->node_size;
    char message[100];
    snprintf(message, sizeof message, "the age table has %zu bytes of age 1, but the heap has %zu",
             scene->live_bytes - scene->node_size, scene->live_bytes);
    assert_caught(scene, message);
}

/* A dead old object keeps two young ones alive. They lie in eden, and the live in a survivor
 * region. */
static void counts_floating_garbage_exactly(void **state)
{
    struct scene *scene = *state;
    struct rig *rig = &scene->rig;
    struct object *holder = rig_old_node(rig, rig_list(rig, 2), NULL);
    run_pause(scene);
    struct region_survival *survival = rig->collector->survival;
    assert_int_equal(survival[0].bytes, scene->live_bytes);
    assert_int_equal(survival[1].bytes, 2 * scene->node_size);

    survival[1].bytes -= scene->node_size;
    char message[100];
    snprintf(message, sizeof message, "are %zu in the record, but %zu in the heap",
             scene->node_size, 2 * scene->node_size);
    assert_caught(scene, message);
    survival[1].bytes += scene->node_size;

    struct object *floating = rig_load(&scene->rig, holder, 0);
    object_set_mark(floating, object_mark(floating) + MARK_AGE_ONE);
    rig->collector->merge.sums.age_bytes[1] -= scene->node_size;
    rig->collector->merge.sums.age_bytes[2] += scene->node_size;
    assert_caught(scene, "wrong tenuring of floating garbage");

    rig_store_raw(&scene->rig, holder, 0, NULL);
    assert_caught(scene, "nothing keeps it alive");
}

static void catches_old_bytes_counted_as_young_in_a_mixed_pause(void **state)
{
    struct scene *scene = *state;
    struct rig *rig = &scene->rig;
    rig_old_node(rig, rig_list(rig, 2), NULL); /* dead, so its list is not copied either */
    struct region *old =
        region_of(rig->heap, rig_root(rig, rig_add_root(rig, rig_old_node(rig, NULL, NULL))));
    heap_track_regions(rig->heap, &old, 1);
    scene->plan.old_regions = &old;
    scene->plan.initial_count = 1;
    run_pause(scene);
    rig->collector->survival[1].bytes += scene->node_size;
    assert_caught(scene, "include old objects");
    rig->collector->survival[1].bytes += 2 * scene->node_size;
    char message[100];
    snprintf(message, sizeof message, "at most %zu", 2 * scene->node_size);
    assert_caught(scene, message);
}

static void poisons_what_earlier_pauses_left(void **state)
{
    struct scene *scene = *state;
    struct heap *heap = scene->rig.heap;
    struct evac_error error;
    const struct slot *slot = object_slot(
        heap->view.layout, &heap->view.classes[scene->rig.node_class], scene->moved_from, 0);
    assert_true(view_contains(&heap->view, slot_load(heap->view.layout, slot)));
    heap->block_offsets[card_of(heap, scene->moved_from)] = 0;
    assert_succeeds(verifier_before_pause(&scene->verifier, heap, &error), error);
    assert_true(object_class_index(heap->view.layout, scene->moved_from) >= heap->class_count);
    assert_false(view_contains(&heap->view, slot_load(heap->view.layout, slot)));
    assert_true(heap->block_offsets[card_of(heap, scene->moved_from)] > heap->region_bytes);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_digest_counts_what_is_reachable),
        TEST(catches_a_lost_object),
        TEST(catches_a_duplicated_object),
        TEST(catches_a_stale_pointer),
        TEST(catches_a_stale_pointer_in_a_dead_object),
        TEST(catches_a_stale_root),
        TEST(catches_a_changed_payload),
        TEST(catches_a_lost_hash),
        TEST(catches_a_rewired_graph),
        TEST(names_a_changed_root_of_each_kind),
        TEST(names_a_cleared_reference_to_a_live_object),
        TEST(catches_a_forwarded_mark),
        TEST(catches_changed_class_bits),
        TEST(catches_an_unwalkable_region),
        TEST(catches_a_reference_without_a_card),
        TEST(catches_a_lost_remembered_set),
        TEST(catches_a_dirty_card_that_is_not_logged),
        TEST(catches_a_wrong_block_offset),
        TEST(catches_a_wrong_age),
        TEST(catches_what_would_harm_the_next_pause),
        TEST(catches_a_cleared_reference_that_is_not_enqueued),
        TEST(catches_tenuring_against_the_plan),
        TEST(allows_early_promotion_only_when_survivor_space_runs_out),
        TEST(catches_a_needless_evacuation_failure),
        TEST(catches_each_wrong_total),
        TEST(catches_a_wrong_age_table),
        TEST(counts_floating_garbage_exactly),
        TEST(catches_old_bytes_counted_as_young_in_a_mixed_pause),
        TEST(poisons_what_earlier_pauses_left),
    };
    return run_tests_in_each_layout(tests);
}
