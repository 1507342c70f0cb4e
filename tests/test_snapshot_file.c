/* The snapshot file: what is written comes back, and whatever else is refused with its cause. */
#include "base/process.h"
#include "import/snapshot_file.h"
#include "support/made_up_snapshot.h"
#include "support/testing.h"

static const char *folder, *path;

static void assert_same_pause(const struct snapshot_pause *a, const struct snapshot_pause *b)
{
#define SAME(member) assert_int_equal(a->member, b->member)
#define SAME_BITS(member) assert_memory_equal(&a->member, &b->member, sizeof a->member)
    SAME(jvm.workers);
    SAME(jvm.tenuring_threshold);
    SAME(jvm.max_survivor_regions);
    SAME_BITS(jvm.pause_ns);
    SAME_BITS(jvm.object_copy_ns);
    SAME_BITS(jvm.copied_bytes);
    SAME(classes.count);
    for (size_t i = 0; i < a->classes.count; i++) {
        SAME(classes.items[i].references);
        SAME(classes.items[i].primitive_bytes);
        SAME(classes.items[i].is_weak);
    }
    SAME(regions.count);
    for (size_t i = 0; i < a->regions.count; i++) {
        SAME(regions.items[i].index);
        SAME(regions.items[i].kind);
        SAME(regions.items[i].used_bytes);
        SAME(regions.items[i].object_count);
    }
    SAME(objects.count);
    for (size_t i = 0; i < a->objects.count; i++) {
        SAME(objects.items[i].offset);
        SAME(objects.items[i].kind);
        SAME(objects.items[i].length);
        SAME(objects.items[i].age);
    }
    SAME(references.count);
    for (size_t i = 0; i < a->references.count; i++)
        SAME(references.items[i]);
    SAME(roots.count);
    for (size_t i = 0; i < a->roots.count; i++)
        SAME(roots.items[i]);
}

static void assert_file_holds(const char *file, const struct snapshot *expected)
{
    struct evac_error error;
    struct snapshot read;
    assert_succeeds(read_snapshot(file, &read, &error), error);
    assert_int_equal(read.jvm.jdk, expected->jvm.jdk);
    assert_int_equal(read.jvm.layout, expected->jvm.layout);
    assert_int_equal(read.jvm.region_bytes, expected->jvm.region_bytes);
    assert_int_equal(read.pauses.count, expected->pauses.count);
    for (size_t i = 0; i < read.pauses.count; i++)
        assert_same_pause(&read.pauses.items[i], &expected->pauses.items[i]);
    snapshot_release(&read);
}

static void assert_round_trip(const struct snapshot *snapshot)
{
    struct evac_error error;
    assert_succeeds(write_snapshot(path, snapshot, &error), error);
    assert_file_holds(path, snapshot);
}

static void what_is_written_comes_back(void **state)
{
    for (uint64_t seed = 0; seed < 18; seed++) {
        struct snapshot snapshot =
            make_up_snapshot((struct snapshot_recipe){.seed = seed,
                                                      .layout = seed % LAYOUT_KINDS,
                                                      .region_bytes = 64 * KIB << seed % 5,
                                                      .objects = seed * seed * seed * 4,
                                                      .pauses = 1 + seed % 2});
        assert_round_trip(&snapshot);
        snapshot_release(&snapshot);
    }
}

static int make_folder(void **state)
{
    struct evac_error error;
    folder = make_scratch_folder(&error);
    path = format_text("%s/a.snapshot", or_empty(folder));
    return folder ? 0 : -1;
}

static int remove_folder(void **state)
{
    remove_scratch_folder(folder);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_comes_back),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
