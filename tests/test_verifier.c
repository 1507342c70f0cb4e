/* Each test damages a heap in one way that a faulty engine could, and the verifier must name it. */
#include "support/rig.h"
#include "support/testing.h"

struct scene {
    struct rig rig;
    struct verifier verifier;
    struct plan plan;
    struct object *root, *left, *right, *shared, *bytes;
    struct object *moved_from; /* where `shared` was before the pause */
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
    struct scene *scene = *state = calloc(1, sizeof *scene);
    struct rig *rig = &scene->rig;
    *rig = rig_open((struct rig_config){0});
    scene->plan = young_plan();
    struct object *shared = rig_node(rig, rig_new(rig, CLASS_BYTE_ARRAY, 100), NULL);
    object_set_hash(shared, 1234);
    rig_add_root(rig, rig_node(rig, rig_node(rig, shared, NULL), rig_node(rig, NULL, shared)));
    run_pause(scene);

    scene->moved_from = shared;
    scene->root = rig_root(rig, 0);
    scene->left = slot_load(&scene->root->slots[0]);
    scene->right = slot_load(&scene->root->slots[1]);
    scene->shared = slot_load(&scene->left->slots[0]);
    scene->bytes = slot_load(&scene->shared->slots[0]);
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

static void the_digest_counts_what_is_reachable(void **state)
{
    struct scene *scene = *state;
    assert_int_equal(scene->verifier.graph.object_count, 5);
}

static void catches_a_lost_object(void **state)
{
    struct scene *scene = *state;
    slot_store(&scene->shared->slots[0], NULL);
    assert_caught(scene, "lost object");
}

static void catches_a_duplicated_object(void **state)
{
    struct scene *scene = *state;
    struct object *twin = rig_node(&scene->rig, scene->bytes, NULL);
    object_set_hash(twin, 1234);
    slot_store(&scene->right->slots[1], twin);
    assert_caught(scene, "duplicated object");
}

static void catches_a_stale_pointer(void **state)
{
    struct scene *scene = *state;
    slot_store(&scene->right->slots[1], scene->moved_from);
    assert_caught(scene, "in a freed region");
}

static void catches_a_stale_pointer_in_a_dead_object(void **state)
{
    struct scene *scene = *state;
    struct object *inside = (struct object *)&scene->shared->slots[0];
    slot_store(&rig_old_node(&scene->rig, NULL, NULL)->slots[0], inside);
    assert_caught(scene, "not the start of an object");
}

static void catches_a_stale_root(void **state)
{
    struct scene *scene = *state;
    assert_true(root_set_add(&scene->rig.heap->weak_roots, scene->moved_from));
    assert_caught(scene, "stale pointer");
}

static void catches_a_changed_payload(void **state)
{
    struct scene *scene = *state;
    ((char *)scene->bytes->slots)[99] ^= 1;
    assert_caught(scene, "changed payload");
}

static void catches_a_lost_hash(void **state)
{
    struct scene *scene = *state;
    object_set_mark(scene->shared, MARK_UNLOCKED);
    assert_caught(scene, "changed payload or header");
}

static void catches_a_rewired_graph(void **state)
{
    struct scene *scene = *state;
    slot_store(&scene->right->slots[1], scene->left);
    assert_caught(scene, "changed structure");
}

static void catches_a_forwarded_mark(void **state)
{
    struct scene *scene = *state;
    object_set_mark(scene->left, (uintptr_t)scene->left | MARK_FORWARDED);
    assert_caught(scene, "forwarded");
}

static void catches_an_unwalkable_region(void **state)
{
    struct scene *scene = *state;
    scene->bytes->length = 1 << 20;
    assert_caught(scene, "not walkable");
}

static void catches_a_reference_without_a_card(void **state)
{
    struct scene *scene = *state;
    slot_store(&rig_old_node(&scene->rig, NULL, NULL)->slots[0], scene->shared);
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
    rig_node(&scene->rig, NULL, NULL);
    assert_caught(scene, "eden region");
}

static void catches_a_cleared_reference_that_is_not_enqueued(void **state)
{
    struct scene *scene = *state;
    struct rig *rig = &scene->rig;
    struct object *reference = rig_new(rig, CLASS_WEAK_REFERENCE, 0);
    slot_store(&reference->slots[0], rig_node(rig, NULL, NULL));
    rig_add_root(rig, reference);
    run_pause(scene);
    rig->heap->cleared_references.count = 0;
    assert_caught(scene, "not enqueued");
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
        TEST(catches_a_forwarded_mark),
        TEST(catches_an_unwalkable_region),
        TEST(catches_a_reference_without_a_card),
        TEST(catches_a_lost_remembered_set),
        TEST(catches_a_dirty_card_that_is_not_logged),
        TEST(catches_a_wrong_block_offset),
        TEST(catches_a_wrong_age),
        TEST(catches_what_would_harm_the_next_pause),
        TEST(catches_a_cleared_reference_that_is_not_enqueued),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
