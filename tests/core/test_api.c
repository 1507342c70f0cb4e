/* The public header, and nothing else of the library. */
#include "support/testing.h"

#include "evac/evac.h"

#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20 };
#define LAYOUTS (EVAC_LAYOUT_COMPACT + 1)

static struct evac_heap *open_heap(const char *engine, size_t megabytes)
{
    struct evac_error error;
    struct evac_heap *heap = evac_create(engine, megabytes * MEGABYTE, 2, &error);
    assert_succeeds(heap, error);
    return heap;
}

static struct evac_heap *open_laid_out(const char *engine, enum evac_layout layout,
                                       size_t megabytes)
{
    struct evac_error error;
    struct evac_heap *heap =
        evac_create_with_layout(engine, layout, megabytes * MEGABYTE, 2, &error);
    assert_succeeds(heap, error);
    return heap;
}

static uint64_t metric(const struct evac_heap *heap, const char *name)
{
    uint64_t value = 0;
    assert_true(evac_metric(heap, name, &value));
    return value;
}

/* True if the pause had a full collection. */
static bool run_pause(struct evac_heap *heap)
{
    struct evac_error error;
    assert_succeeds(evac_pause(heap, &error), error);
    uint64_t full_ns = 0;
    bool is_full = evac_metric(heap, "full_collection_ns", &full_ns);
    assert_int_equal(metric(heap, "pause_ns"),
                     metric(heap, "pre_evacuate_ns") + metric(heap, "merge_heap_roots_ns") +
                         metric(heap, "evacuate_ns") + metric(heap, "post_evacuate_ns") +
                         metric(heap, "other_ns") + full_ns);
    return is_full;
}

static void a_list_survives_a_pause(void **state)
{
    struct evac_error error;
    struct evac_heap *heap = evac_create("tuned", 16 << 20, 0, &error);
    assert_succeeds(heap, error);
    int node = evac_define_class(heap, 1, sizeof(long));
    long root = evac_add_root(heap, NULL);
    for (long i = 0; i < 1000; i++) {
        struct evac_object *head = evac_new(heap, node);
        *(long *)evac_payload(heap, head) = i;
        evac_store(heap, head, 0, evac_root(heap, root));
        evac_set_root(heap, root, head);
        assert_non_null(evac_new_byte_array(heap, 100));
        assert_non_null(evac_new_reference_array(heap, 3));
    }
    uint64_t value;
    assert_false(evac_metric(heap, "copied_bytes", &value));

    struct evac_object *before = evac_root(heap, root);
    assert_succeeds(evac_pause(heap, &error), error);
    assert_ptr_not_equal(evac_root(heap, root), before);
    long expected = 1000;
    for (struct evac_object *at = evac_root(heap, root); at; at = evac_load(at, 0))
        assert_int_equal(*(long *)evac_payload(heap, at), --expected);
    assert_int_equal(expected, 0);
    assert_true(evac_metric(heap, "copied_bytes", &value));
    assert_int_equal(value, 1000 * 32);
    assert_false(evac_metric(heap, "optional_object_copy_ns", &value));
    assert_false(evac_metric(heap, "no_such_metric", &value));

    assert_null(evac_new(heap, node + 1));
    assert_null(evac_new_byte_array(heap, 32 << 20));
    evac_destroy(heap);
}

static void each_layout_has_its_sizes_and_its_load(void **state)
{
    for (enum evac_layout layout = 0; layout < LAYOUTS; layout++) {
        struct evac_heap *heap = open_laid_out("g1", layout, 8), *other = open_heap("g1", 4);
        int pair = evac_define_class(heap, 2, 0);
        for (int class_index = -1; class_index < pair; class_index++)
            assert_null(evac_new(heap, class_index));
        long root = evac_add_root(heap, evac_new(heap, pair));
        evac_store(heap, evac_root(heap, root), 0, evac_new_reference_array(heap, 3));
        run_pause(heap);
        assert_int_equal(metric(heap, "copied_bytes"),
                         ((int[]){32 + 40, 24 + 32, 16 + 24}[layout]));

        struct evac_object *node = evac_root(heap, root), *array = evac_heap_load(heap, node, 0);
        struct evac_object *holders[] = {node, array};
        for (uint32_t i = 0; i < 2; i++) {
            uint32_t last = 1 + i;
            evac_store(heap, holders[i], last, node);
            evac_store(heap, holders[i], last + 1, array);
            assert_ptr_equal(evac_heap_load(heap, holders[i], last), node);
            assert_ptr_equal(evac_load(holders[i], last), layout == EVAC_LAYOUT_WIDE ? node : NULL);
            assert_null(evac_heap_load(heap, holders[i], last + 1));
            assert_null(evac_heap_load(other, holders[i], last));
            assert_null(evac_heap_load(NULL, holders[i], last));
        }
        assert_null(evac_heap_load(heap, NULL, 0));
        assert_null(evac_heap_load(heap, evac_new_byte_array(heap, 64), 0));
        evac_destroy(heap);
        evac_destroy(other);
    }
}

/* Each object is filled to its last byte, which must harm neither its references nor the next. */
static void payloads_are_zeroed_aligned_and_apart(void **state)
{
    enum { MOST_REFERENCES = 3, MOST_BYTES = 17, ROW = MOST_BYTES + 1 };
    for (enum evac_layout layout = 0; layout < LAYOUTS; layout++) {
        struct evac_heap *heap = open_laid_out("tuned", layout, 8);
        long count = (MOST_REFERENCES + 1) * ROW;
        for (long i = 0; i < count; i++) {
            uint32_t references = i / ROW, bytes = i % ROW;
            struct evac_object *object = evac_new(heap, evac_define_class(heap, references, bytes));
            assert_int_equal(evac_add_root(heap, object), i);
            for (uint32_t slot = 0; slot < references; slot++)
                evac_store(heap, object, slot, object);
            void *payload = evac_payload(heap, object);
            assert_int_equal((uintptr_t)payload % (bytes > 4 ? 8 : 4), 0);
            assert_memory_equal(payload, (char[MOST_BYTES]){0}, bytes);
            memset(payload, 'U', bytes);
        }
        run_pause(heap);
        for (long i = 0; i < count; i++) {
            struct evac_object *object = evac_root(heap, i);
            assert_memory_equal(evac_payload(heap, object), "UUUUUUUUUUUUUUUUU", i % ROW);
            for (uint32_t slot = 0; slot < i / ROW; slot++)
                assert_ptr_equal(evac_heap_load(heap, object, slot), object);
        }
        evac_destroy(heap);
    }
}

static void bad_requests_name_their_cause(void **state)
{
    struct evac_error error;
    assert_null(evac_create("zgc", 16 << 20, 1, &error));
    assert_contains(error.message, "zgc");
    assert_null(evac_create("g1", 1000, 1, &error));
    assert_contains(error.message, "1000 bytes");
    assert_null(evac_create("g1", (size_t)2 << 40, 1, &error));
    assert_contains(error.message, "1 TiB");
    assert_null(evac_create("g1", 16 << 20, 1025, &error));
    assert_contains(error.message, "1024");
    assert_null(evac_create(NULL, 16 << 20, 1, &error));
    assert_contains(error.message, "NULL");
    assert_null(evac_create("g1", SIZE_MAX, UINT_MAX, NULL));
    assert_false(evac_pause(NULL, &error));
    assert_contains(error.message, "NULL");

    assert_null(evac_create_with_layout("g1", (enum evac_layout)LAYOUTS, 16 << 20, 1, &error));
    assert_contains(error.message, "no layout number 3");
    assert_null(evac_create_with_layout("g1", EVAC_LAYOUT_COMPRESSED, (size_t)32 << 30, 1, &error));
    assert_contains(error.message, "too large for 4-byte references");

    size_t too_much = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) * 2;
    assert_null(evac_create("g1", too_much, 1, &error));
    assert_contains(error.message, too_much > (size_t)1 << 40 ? "1 TiB" : "does not fit");
}

static void a_null_heap_gets_each_calls_error_value(void **state)
{
    struct evac_heap *heap = open_heap("g1", 4);
    struct evac_object *array = evac_new_reference_array(heap, 1);
    uint64_t value = 7;
    assert_int_equal(evac_define_class(NULL, 1, 1), -1);
    assert_null(evac_new(NULL, evac_define_class(heap, 1, 1)));
    assert_null(evac_new_reference_array(NULL, 1));
    assert_null(evac_new_byte_array(NULL, 1));
    evac_store(NULL, array, 0, array);
    assert_null(evac_load(array, 0));
    assert_null(evac_payload(NULL, array));
    assert_int_equal(evac_add_root(NULL, NULL), -1);
    assert_null(evac_root(NULL, 0));
    evac_set_root(NULL, 0, NULL);
    assert_false(evac_pause(NULL, NULL));
    assert_false(evac_metric(NULL, "pause_ns", &value));
    assert_int_equal(value, 7);
    evac_destroy(NULL);
    evac_destroy(heap);
}

static void misuse_changes_nothing(void **state)
{
    struct evac_heap *heap = evac_create("g1", 8 << 20, 1, NULL), *other = open_heap("g1", 4);
    assert_non_null(heap);
    assert_int_equal(evac_define_class(heap, UINT32_MAX, 0), -1);
    assert_int_equal(evac_define_class(heap, 0, UINT32_MAX), -1);
    int pair = evac_define_class(heap, 2, 8);
    const int unknown_classes[] = {INT_MIN, -1, 0, pair - 1, pair + 1, INT_MAX};
    for (size_t i = 0; i < sizeof unknown_classes / sizeof(int); i++)
        assert_null(evac_new(heap, unknown_classes[i]));
    assert_null(evac_new_reference_array(heap, UINT32_MAX));
    assert_null(evac_new_byte_array(heap, UINT32_MAX));

    assert_null(evac_root(heap, 0));
    struct evac_object *stale = evac_new(heap, pair);
    long root = evac_add_root(heap, stale);
    assert_false(run_pause(heap)); /* requests that could never fit have not made it a full one */
    struct evac_object *node = evac_root(heap, root);
    evac_store(heap, node, 1, node);
    memset(evac_payload(heap, node), 0x55, 8);

    const long unknown_roots[] = {LONG_MIN, -1, root + 1, LONG_MAX};
    for (size_t i = 0; i < sizeof unknown_roots / sizeof(long); i++) {
        evac_set_root(heap, unknown_roots[i], node);
        assert_null(evac_root(heap, unknown_roots[i]));
    }
    struct evac_object *strangers[] = {stale, evac_new_reference_array(other, 2), (void *)&pair,
                                       (void *)((char *)node + 1)};
    for (size_t i = 0; i < sizeof strangers / sizeof(void *); i++) {
        assert_int_equal(evac_add_root(heap, strangers[i]), -1);
        assert_null(evac_payload(heap, strangers[i]));
        evac_set_root(heap, root, strangers[i]);
        evac_store(heap, node, 1, strangers[i]);
        evac_store(heap, strangers[i], 0, node);
    }
    assert_null(evac_load(strangers[1], 0));
    assert_null(evac_payload(heap, NULL));

    /* Each holder's first index out of range lies on bytes that are not zero. */
    struct evac_object *array = evac_new_reference_array(heap, 3);
    struct evac_object *bytes = evac_new_byte_array(heap, 8);
    memset(evac_payload(heap, bytes), 0x55, 8);
    struct evac_object *holders[] = {bytes, NULL, node, array};
    for (uint32_t index = 0; index < 4; index++) {
        evac_store(heap, holders[index], index, node);
        evac_store(heap, holders[index], UINT32_MAX, node);
        assert_null(evac_load(holders[index], index));
        assert_null(evac_load(holders[index], UINT32_MAX));
    }
    assert_memory_equal(evac_payload(heap, bytes), "UUUUUUUU", 8);

    uint64_t value;
    assert_true(evac_pause(heap, NULL));
    assert_false(evac_metric(heap, NULL, &value));
    assert_false(evac_metric(heap, "pause_ns", NULL));
    assert_int_equal(metric(heap, "copied_objects"), 1);
    node = evac_root(heap, root);
    assert_ptr_equal(evac_load(node, 1), node);
    assert_memory_equal(evac_payload(heap, node), "UUUUUUUU", 8);
    evac_destroy(heap);
    evac_destroy(other);
}

static void a_forked_child_cannot_pause_but_does_not_hang(void **state)
{
    struct evac_heap *heap = open_heap("copy-forward", 4);
    long root = evac_add_root(heap, evac_new_byte_array(heap, 8));
    run_pause(heap);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        struct evac_error error;
        bool is_right =
            !evac_pause(heap, &error) && strstr(error.message, "fork") && evac_root(heap, root);
        evac_destroy(heap);
        _exit(is_right ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    run_pause(heap);
    assert_int_equal(metric(heap, "copied_objects"), 1);
    evac_destroy(heap);
}

/* Each array lives for 20 pauses, so it dies old. Their total is four times the heap. */
static void dead_old_objects_are_reclaimed_before_an_allocation_fails(void **state)
{
    enum { PAUSES = 640, LIVE = 20, BYTES = 50 << 10 };
    struct evac_heap *heap = open_heap("tuned", 8);
    long ring = evac_add_root(heap, evac_new_reference_array(heap, LIVE));
    unsigned full_collections = 0;
    for (unsigned i = 0; i < PAUSES; i++) {
        struct evac_object *array = evac_new_byte_array(heap, BYTES);
        assert_non_null(array);
        evac_store(heap, evac_root(heap, ring), i % LIVE, array);
        if (run_pause(heap)) {
            full_collections++;
            assert_int_equal(metric(heap, "heap_used_after_bytes"),
                             16 + 8 * LIVE + LIVE * (16 + BYTES));
        }
    }
    assert_in_range(full_collections, 3, PAUSES / 20);
    evac_destroy(heap);
}

static void dead_humongous_reference_arrays_are_reclaimed(void **state)
{
    struct evac_heap *heap = open_heap("g1", 16);
    long root = evac_add_root(heap, NULL);
    for (int i = 0; i < 20; i++) {
        struct evac_object *array = evac_new_reference_array(heap, 5 * MEGABYTE / 2 / 8);
        assert_non_null(array);
        evac_set_root(heap, root, array);
        run_pause(heap);
    }
    evac_destroy(heap);
}

static void a_refused_allocation_fits_after_one_pause(void **state)
{
    struct evac_heap *heap = open_heap("g1", 16);
    assert_non_null(evac_new_reference_array(heap, 15 * MEGABYTE / 2 / 8));
    long root = evac_add_root(heap, evac_new_byte_array(heap, 1)); /* in the middle of the heap */
    *(char *)evac_payload(heap, evac_root(heap, root)) = 'x';

    uint32_t all_but_one_region = 15 * MEGABYTE - 16;
    assert_null(evac_new_byte_array(heap, all_but_one_region));
    assert_true(run_pause(heap));
    assert_non_null(evac_new_byte_array(heap, all_but_one_region));
    assert_int_equal(*(char *)evac_payload(heap, evac_root(heap, root)), 'x');
    evac_destroy(heap);
}

static void a_heap_full_of_live_objects_recovers_when_they_die(void **state)
{
    struct evac_heap *heap = open_heap("g1", 4);
    int node = evac_define_class(heap, 1, 1000);
    long root = evac_add_root(heap, NULL);
    for (struct evac_object *head; (head = evac_new(heap, node));) {
        evac_store(heap, head, 0, evac_root(heap, root));
        evac_set_root(heap, root, head);
    }
    assert_true(run_pause(heap));
    assert_null(evac_new(heap, node));
    evac_set_root(heap, root, NULL);
    assert_true(run_pause(heap));
    assert_int_equal(metric(heap, "heap_used_after_bytes"), 0);
    assert_non_null(evac_new(heap, node));
    evac_destroy(heap);
}

static void a_mostly_live_heap_is_not_compacted_in_every_pause(void **state)
{
    struct evac_heap *heap = open_heap("g1", 20);
    evac_add_root(heap, evac_new_byte_array(heap, 18 * MEGABYTE - 16));
    run_pause(heap);
    for (int i = 0; i < 5; i++) {
        assert_non_null(evac_new_byte_array(heap, 100));
        assert_false(run_pause(heap));
    }
    evac_destroy(heap);
}

/* A random program does everything twice: in the heap, and to shadow objects that never move. */
enum { ROOTS = 32, SLOTS = 3, STEPS = 60000, MOST_LIVE_BYTES = 3 * MEGABYTE };

struct shadow {
    uint32_t slot_count;    /* at most SLOTS are used, spread over the object */
    uint32_t payload_bytes; /* each is the low byte of the shadow's index */
    struct shadow *targets[SLOTS];
    unsigned checked_in; /* the last pause after which it was reached, and where it was */
    struct evac_object *address;
};

struct program {
    struct evac_heap *heap;
    unsigned short random[3];
    enum evac_layout layout;
    int node_class;
    struct shadow *shadows, *roots[ROOTS];
    size_t count;
    unsigned pauses, full_collections, retries;
};

static uint32_t below(struct program *program, uint32_t bound)
{
    return (uint32_t)nrand48(program->random) % bound;
}

static uint32_t reference_bytes(const struct program *program)
{
    return program->layout == EVAC_LAYOUT_WIDE ? 8 : 4;
}

/* evac_load() must agree in a wide heap, and refuse in any other, whatever the object has been
 * through. */
static struct evac_object *load(struct program *program, struct evac_object *holder, uint32_t index)
{
    struct evac_object *target = evac_heap_load(program->heap, holder, index);
    assert_ptr_equal(evac_load(holder, index), program->layout == EVAC_LAYOUT_WIDE ? target : NULL);
    return target;
}

static uint32_t index_of(const struct shadow *holder, unsigned slot)
{
    return (holder->slot_count - 1) * slot / (SLOTS - 1);
}

/* Compares all that is reachable from an object with its shadow. Returns the bytes first met. */
static size_t compare(struct program *program, struct shadow *shadow, struct evac_object *object)
{
    struct pair {
        struct shadow *shadow;
        struct evac_object *object;
    };
    static struct pair stack[SLOTS * STEPS];
    size_t bytes = 0, depth = 0;
    for (stack[depth++] = (struct pair){shadow, object}; depth > 0;) {
        struct pair at = stack[--depth];
        if (!at.shadow || at.shadow->checked_in == program->pauses) {
            assert_ptr_equal(at.object, at.shadow ? at.shadow->address : NULL);
            continue;
        }
        at.shadow->checked_in = program->pauses;
        at.shadow->address = at.object;
        bytes += 16 + reference_bytes(program) * at.shadow->slot_count + at.shadow->payload_bytes;
        const uint8_t *payload = evac_payload(program->heap, at.object);
        assert_non_null(payload);
        if (at.shadow->payload_bytes > 0) {
            assert_int_equal(payload[0], (uint8_t)(at.shadow - program->shadows));
            assert_true(memcmp(payload, payload + 1, at.shadow->payload_bytes - 1) == 0);
        }
        for (unsigned slot = 0; at.shadow->slot_count > 0 && slot < SLOTS; slot++)
            stack[depth++] = (struct pair){at.shadow->targets[slot],
                                           load(program, at.object, index_of(at.shadow, slot))};
    }
    return bytes;
}

/* Then drops roots until the live objects are few enough that any request must fit. */
static void pause_and_compare(struct program *program)
{
    program->full_collections += run_pause(program->heap);
    program->pauses++;
    size_t live_bytes = 0;
    for (long i = 0, first = below(program, ROOTS); i < ROOTS; i++) {
        long root = (first + i) % ROOTS;
        live_bytes += compare(program, program->roots[root], evac_root(program->heap, root));
        if (live_bytes > MOST_LIVE_BYTES) {
            evac_set_root(program->heap, root, NULL);
            program->roots[root] = NULL;
        }
    }
}

static struct evac_object *new_like(struct program *program, const struct shadow *shadow)
{
    if (shadow->slot_count == 0)
        return evac_new_byte_array(program->heap, shadow->payload_bytes);
    if (shadow->payload_bytes == 0)
        return evac_new_reference_array(program->heap, shadow->slot_count);
    return evac_new(program->heap, program->node_class);
}

static struct evac_object *new_at_random(struct program *program, struct shadow *shadow)
{
    uint32_t kind = below(program, 2000), most_bytes = kind < 4 ? 2 * MEGABYTE : 4000;
    if (kind >= 600)
        *shadow = (struct shadow){SLOTS, 24};
    else if (kind % 2)
        *shadow = (struct shadow){0, 1 + below(program, most_bytes)};
    else
        *shadow = (struct shadow){SLOTS + below(program, most_bytes / reference_bytes(program)), 0};
    struct evac_object *object = new_like(program, shadow);
    if (!object) {
        program->retries++;
        pause_and_compare(program);
        object = new_like(program, shadow);
    }
    assert_non_null(object);
    memset(evac_payload(program->heap, object), (uint8_t)(shadow - program->shadows),
           shadow->payload_bytes);
    return object;
}

/* A short random walk from a root. */
static struct evac_object *any_object(struct program *program, struct shadow **shadow)
{
    long root = below(program, ROOTS);
    struct evac_object *object = evac_root(program->heap, root);
    *shadow = program->roots[root];
    for (uint32_t steps = below(program, 8); steps > 0 && *shadow; steps--) {
        unsigned slot = below(program, SLOTS);
        if ((*shadow)->targets[slot]) {
            object = load(program, object, index_of(*shadow, slot));
            *shadow = (*shadow)->targets[slot];
        }
    }
    return object;
}

static void store_both(struct program *program, struct evac_object *holder,
                       struct shadow *holder_shadow, struct evac_object *target,
                       struct shadow *target_shadow)
{
    if (!holder_shadow || holder_shadow->slot_count == 0)
        return;
    unsigned slot = below(program, SLOTS);
    evac_store(program->heap, holder, index_of(holder_shadow, slot), target);
    holder_shadow->targets[slot] = target_shadow;
}

static void take_step(struct program *program)
{
    struct shadow *shadow = &program->shadows[program->count++], *other_shadow;
    struct evac_object *object = new_at_random(program, shadow);
    struct evac_object *other = any_object(program, &other_shadow);
    store_both(program, object, shadow, other, other_shadow);
    if (below(program, 20) == 0) {
        long root = below(program, ROOTS);
        evac_set_root(program->heap, root, object);
        program->roots[root] = shadow;
    } else {
        other = any_object(program, &other_shadow);
        store_both(program, other, other_shadow, object, shadow);
    }
}

static void a_random_program_matches_its_shadow(void **state)
{
    static const struct {
        const char *engine;
        enum evac_layout layout;
    } runs[] = {{"g1"},
                {"copy-forward"},
                {"tuned"},
                {"g1", EVAC_LAYOUT_COMPRESSED},
                {"tuned", EVAC_LAYOUT_COMPACT}};
    for (size_t seed = 0; seed < sizeof runs / sizeof *runs; seed++) {
        enum evac_layout layout = runs[seed].layout;
        struct program program = {open_laid_out(runs[seed].engine, layout, 24),
                                  {seed, seed, seed},
                                  layout,
                                  .shadows = calloc(STEPS, sizeof(struct shadow))};
        assert_has_memory(program.shadows);
        program.node_class = evac_define_class(program.heap, SLOTS, 24);
        for (long root = 0; root < ROOTS; root++)
            assert_int_equal(evac_add_root(program.heap, NULL), root);
        /* In the first third it pauses often, and after that only when the heap is full. */
        while (program.count < STEPS) {
            take_step(&program);
            if (program.count < STEPS / 3 && below(&program, 200) == 0)
                pause_and_compare(&program);
        }
        pause_and_compare(&program);
        assert_true(program.retries > 0);
        assert_in_range(program.full_collections, 2, program.pauses / 4);
        evac_destroy(program.heap);
        free(program.shadows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_survives_a_pause),
        cmocka_unit_test(each_layout_has_its_sizes_and_its_load),
        cmocka_unit_test(payloads_are_zeroed_aligned_and_apart),
        cmocka_unit_test(bad_requests_name_their_cause),
        cmocka_unit_test(a_null_heap_gets_each_calls_error_value),
        cmocka_unit_test(misuse_changes_nothing),
        cmocka_unit_test(a_forked_child_cannot_pause_but_does_not_hang),
        cmocka_unit_test(dead_old_objects_are_reclaimed_before_an_allocation_fails),
        cmocka_unit_test(dead_humongous_reference_arrays_are_reclaimed),
        cmocka_unit_test(a_refused_allocation_fits_after_one_pause),
        cmocka_unit_test(a_heap_full_of_live_objects_recovers_when_they_die),
        cmocka_unit_test(a_mostly_live_heap_is_not_compacted_in_every_pause),
        cmocka_unit_test(a_random_program_matches_its_shadow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
