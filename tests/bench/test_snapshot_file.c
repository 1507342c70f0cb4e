/* The snapshot file: what is written comes back, and whatever else is refused with its cause. */
#include "base/process.h"
#include "import/snapshot_columns.h"
#include "import/snapshot_file.h"
#include "platform/random.h"
#include "support/made_up_snapshot.h"
#include "support/testing.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zstd.h>

#define FIXTURE "tests/fixtures/format-1/small.snapshot"
#define MAGIC "evacbench snapshot\n"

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

#define FILL(vector, ...)                                        \
    do {                                                         \
        const __typeof__(*(vector).items) all[] = {__VA_ARGS__}; \
        for (size_t i = 0; i < COUNT_OF(all); i++)               \
            APPEND(vector, all[i]);                              \
    } while (0)

/* What the fixture holds. */
static struct snapshot small_snapshot(void)
{
    struct snapshot_pause pause = {.jvm = {2, 7, 13, 2.5e6, 1.25e6, 184}};
    FILL(pause.classes, {2, 4, false}, {1, 8, true}, {0, 300, false});
    FILL(pause.regions, {4096, 1, 2, SNAPSHOT_OLD}, {3 * GIB + 16, 2, 1, SNAPSHOT_HUMONGOUS},
         {256, 3075, 2, SNAPSHOT_SURVIVOR}, {512, 3076, 0, SNAPSHOT_EDEN},
         {MIB, 4000, 4, SNAPSHOT_EDEN});
    FILL(pause.objects, {64, 0, 2, 0}, {4080, SNAPSHOT_ADDRESS_ONLY, 0, 0},
         {0, SNAPSHOT_PRIMITIVE_ARRAY, 3 * GIB, 0}, {0, 1, 1, 15}, {24, 0, 2, 1},
         {16, SNAPSHOT_REFERENCE_ARRAY, 5, 0}, {56, SNAPSHOT_PRIMITIVE_ARRAY, 27, 0},
         {2000, 0, 2, 0}, {MIB - 24, 0, 2, 0});
    FILL(pause.references, 6, 2, 7, 4, 2, 9, 8, 0, 7, 5, 3, 2, 0, 9);
    FILL(pause.roots, 6, 3, 6);
    struct snapshot snapshot = {.jvm = {17, LAYOUT_COMPRESSED, MIB}};
    FILL(snapshot.pauses, pause, {.jvm = {1, 16, UINT32_MAX, 1e5, NAN, 0}});
    return snapshot;
}

/* What the other fixture holds: fields that share entries of the table of recent targets. */
static struct snapshot many_fields_snapshot(void)
{
    enum { FIELDS = 40, BYTES = 16 + 8 * FIELDS };
    static const uint32_t kinds[] = {0, 1, 2, 1770, 1771, 1772};
    struct snapshot_pause pause = {0};
    for (size_t i = 0; i < 1800; i++)
        APPEND(pause.classes, {FIELDS, 0, false});
    FILL(pause.regions, {COUNT_OF(kinds) * BYTES, 0, COUNT_OF(kinds), SNAPSHOT_EDEN});
    for (uint32_t i = 0; i < COUNT_OF(kinds); i++) {
        APPEND(pause.objects, {i * BYTES, kinds[i], FIELDS, 0});
        for (uint32_t field = 0; field < FIELDS; field++)
            APPEND(pause.references, 1 + field % COUNT_OF(kinds));
    }
    struct snapshot snapshot = {.jvm = {21, LAYOUT_WIDE, 32 * MIB}};
    APPEND(snapshot.pauses, pause);
    return snapshot;
}

static void format_1_still_opens(void **state)
{
    AUTO_RELEASE(snapshot_release) struct snapshot small = small_snapshot();
    assert_file_holds(FIXTURE, &small);
    AUTO_RELEASE(snapshot_release) struct snapshot many_fields = many_fields_snapshot();
    assert_file_holds("tests/fixtures/format-1/many-fields.snapshot", &many_fields);
}

static void an_array_of_nulls_comes_back_though_it_packs_too_well(void **state)
{
    enum { LENGTH = 2000000 };
    struct snapshot_pause pause = {.references = {allocate(LENGTH, 4), LENGTH, LENGTH}};
    FILL(pause.regions, {16 + 4 * LENGTH, 0, 1, SNAPSHOT_HUMONGOUS});
    FILL(pause.objects, {0, SNAPSHOT_REFERENCE_ARRAY, LENGTH, 0});
    AUTO_RELEASE(snapshot_release) struct snapshot snapshot = {.jvm = {17, LAYOUT_COMPRESSED, MIB}};
    APPEND(snapshot.pauses, pause);
    assert_round_trip(&snapshot);
}

static struct bytes load(const char *file)
{
    AUTO_CLOSE FILE *stream = fopen(file, "r");
    assert_non_null(stream);
    struct bytes bytes = {0};
    for (int byte; (byte = getc(stream)) != EOF;)
        APPEND(bytes, (uint8_t)byte);
    return bytes;
}

static void save(const void *bytes, size_t count)
{
    unlink(path); /* rewriting a file in place makes some file systems wait for the disk */
    AUTO_CLOSE FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, count, stream), count);
}

static struct bytes load_unpacked(const char *file)
{
    AUTO_FREE struct bytes frame = load(file);
    struct bytes content = {.items = allocate(MIB, 1), .capacity = MIB};
    content.count = ZSTD_decompress(content.items, MIB, frame.items, frame.count);
    assert_false(ZSTD_isError(content.count));
    return content;
}

static void save_packed(const void *content, size_t count, bool has_checksum)
{
    size_t room = ZSTD_compressBound(count);
    AUTO_FREE void *frame = allocate(room, 1);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, has_checksum);
    save(frame, ZSTD_compress2(context, frame, room, content, count));
    ZSTD_freeCCtx(context);
}

static void assert_refused(const char *file, const char *cause)
{
    struct evac_error error;
    struct snapshot snapshot;
    assert_false(read_snapshot(file, &snapshot, &error));
    assert_contains(error.message, file);
    assert_contains(error.message, cause);
    assert_null(snapshot.pauses.items);
}

static void other_files_are_named(void **state)
{
    static const char *const others[][2] = {
        {"", "not a snapshot: it is empty"},
        {"JAVA PROFILE 1.0.2", "HPROF"},
        {"{\n \"format\": 1}", "result file"},
        {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
        {MAGIC "\1", "unpacked"},
        {"[0.004s][info][gc] Using G1\n", "not a snapshot"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        save(others[i][0], strlen(others[i][0]));
        assert_refused(path, others[i][1]);
    }
    save_packed(others[1][0], strlen(others[1][0]), true);
    assert_refused(path, "HPROF");
    assert_refused("tests/fixtures/format-1/copy.json.gz", "result file");
    assert_refused(folder, "it is a folder");
    assert_refused("/dev/zero", "not a snapshot");
    assert_refused(format_text("%s/absent", folder), "No such file");
}

static void a_wrong_version_or_frame_is_named(void **state)
{
    AUTO_FREE struct bytes content = load_unpacked(FIXTURE);
    save_packed(content.items, content.count, false);
    assert_refused(path, "no checksum");
    save_packed(content.items, content.count + 1, true);
    assert_refused(path, "bytes follow its last pause");
    content.items[strlen(MAGIC)] = 2;
    save_packed(content.items, content.count, true);
    assert_refused(path, "too new: it has snapshot format 2");
    save_packed(content.items, MIB, true);
    assert_refused(path, "expands over 1024 times");

    AUTO_FREE struct bytes frame = load(FIXTURE);
    APPEND(frame, 0);
    save(frame.items, frame.count);
    assert_refused(path, "bytes follow its end");
}

static void counts_ask_for_no_more_memory_than_the_bytes_bear_out(void **state)
{
#define ONE_PAUSE                 \
    MAGIC "\1\21\1\x80\x80\x40\1" \
          "\0\0\0\0\0\0"
#define MOST "\xff\xff\xff\xff\x0f"
#define ASSERT_TOO_MANY(columns)                                         \
    save_packed(ONE_PAUSE columns, sizeof(ONE_PAUSE columns) - 1, true); \
    assert_refused(path, "a count is larger than its column")
    ASSERT_TOO_MANY(MOST);                           /* classes */
    ASSERT_TOO_MANY("\0" MOST);                      /* regions */
    ASSERT_TOO_MANY("\0\1\0\0\0" MOST);              /* objects */
    ASSERT_TOO_MANY("\0\1\0\0\0\1\0" MOST "\0\0\0"); /* references */
    ASSERT_TOO_MANY("\0\0" MOST);                    /* roots */
}

static void every_truncation_is_refused(void **state)
{
    AUTO_FREE struct bytes frame = load(FIXTURE);
    for (size_t count = 1; count < frame.count; count++) {
        save(frame.items, count);
        assert_refused(path, "is cut short");
    }
    AUTO_FREE struct bytes content = load_unpacked(FIXTURE);
    for (size_t count = 0; count < content.count; count++) {
        save_packed(content.items, count, true);
        assert_refused(path, count < strlen(MAGIC) ? "not a snapshot" : "is damaged");
    }
}

static void a_flipped_bit_is_refused_or_changes_nothing(void **state)
{
    AUTO_RELEASE(snapshot_release) struct snapshot small = small_snapshot();
    AUTO_FREE struct bytes frame = load(FIXTURE);
    for (size_t bit = 0; bit < 8 * frame.count; bit++) {
        frame.items[bit / 8] ^= 1 << bit % 8;
        save(frame.items, frame.count);
        frame.items[bit / 8] ^= 1 << bit % 8;
        struct evac_error error;
        AUTO_RELEASE(snapshot_release) struct snapshot read;
        if (read_snapshot(path, &read, &error))
            assert_file_holds(path, &small);
    }
}

/* Uses every index as the rebuilding does. */
static void assert_sound(const struct snapshot *snapshot)
{
    struct layout layout = {.kind = snapshot->jvm.layout};
    FOR_EACH (pause, snapshot->pauses) {
        size_t index = 0, slots = 0;
        FOR_EACH (region, pause->regions)
            for (size_t i = 0, end = 0; i < region->object_count; i++) {
                assert_true(index < pause->objects.count);
                const struct snapshot_object *object = &pause->objects.items[index++];
                assert_true(object->kind >= SNAPSHOT_REFERENCE_ARRAY ||
                            object->kind < pause->classes.count);
                assert_true(object->offset >= end && object->age <= 15);
                end = object->offset + snapshot_object_bytes(layout, pause, object);
                assert_true(end <= region->used_bytes);
                slots += snapshot_slots(object);
            }
        assert_int_equal(slots, pause->references.count);
        FOR_EACH_VALUE (reference, pause->references)
            assert_in_range(reference, 0, index);
        FOR_EACH_VALUE (root, pause->roots)
            assert_in_range(root, 1, index);
    }
}

static void changed_content_is_refused_or_sound(void **state)
{
    enum { TRIES = 3000 };
    struct random random = {1};
    AUTO_FREE struct bytes content = load_unpacked(FIXTURE);
    AUTO_FREE uint8_t *changed = allocate(content.count, 1);
    size_t accepted = 0;
    for (int i = 0; i < TRIES; i++) {
        memcpy(changed, content.items, content.count);
        for (int changes = 0; changes <= i % 3; changes++)
            changed[random_below(&random, content.count)] ^=
                i % 2 ? random_next(&random) : 1U << random_below(&random, 8);
        save_packed(changed, content.count, true);
        struct evac_error error;
        AUTO_RELEASE(snapshot_release) struct snapshot read;
        if (read_snapshot(path, &read, &error)) {
            assert_sound(&read);
            accepted++;
        }
    }
    assert_in_range(accepted, TRIES / 100, TRIES / 2);
}

static void assert_not_written(const struct snapshot *snapshot, const char *cause)
{
    struct evac_error error;
    save("old", 3);
    assert_false(write_snapshot(path, snapshot, &error));
    assert_contains(error.message, cause);
    AUTO_FREE struct bytes kept = load(path);
    assert_int_equal(kept.count, 3);
}

static void each_fault_is_named(void **state)
{
#define ASSERT_FAULT(change, cause)                                                 \
    do {                                                                            \
        AUTO_RELEASE(snapshot_release) struct snapshot snapshot = small_snapshot(); \
        struct snapshot_pause *pause = snapshot.pauses.items;                       \
        (void)pause;                                                                \
        change;                                                                     \
        assert_not_written(&snapshot, cause);                                       \
    } while (0)
    ASSERT_FAULT(snapshot_pause_release(pause); snapshot.pauses.count = 0, "no pause");
    ASSERT_FAULT(snapshot.jvm.jdk = 0, "no JDK 0");
    ASSERT_FAULT(snapshot.jvm.layout = LAYOUT_KINDS, "no layout");
    ASSERT_FAULT(snapshot.jvm.region_bytes = 3 * MIB, "a region cannot have");
    ASSERT_FAULT(snapshot.jvm.region_bytes = 32 * KIB, "a region cannot have");
    ASSERT_FAULT(snapshot.jvm.region_bytes = GIB, "a region cannot have");
    ASSERT_FAULT(pause[1].jvm.workers = 100000, "in pause 2, the JVM cannot have had");
    ASSERT_FAULT(pause->jvm.tenuring_threshold = 17, "tenuring threshold");
    ASSERT_FAULT(pause->jvm.pause_ns = -1, "out of range");
    ASSERT_FAULT(pause->jvm.object_copy_ns = 1e30, "out of range");
    ASSERT_FAULT(pause->jvm.copied_bytes = INFINITY, "out of range");
    ASSERT_FAULT(pause->classes.items[2].is_weak = true, "weak but has no reference");
    ASSERT_FAULT(pause->classes.items[2].references = UINT32_MAX, "too many fields");
    ASSERT_FAULT(pause->classes.items[2].primitive_bytes = UINT32_MAX, "too many fields");
    ASSERT_FAULT(pause->regions.items[0].kind = SNAPSHOT_REGION_KINDS, "no known kind");
    ASSERT_FAULT(pause->regions.items[0].used_bytes = MIB + 8, "bytes in use");
    ASSERT_FAULT(pause->regions.items[0].used_bytes = 4100, "bytes in use");
    ASSERT_FAULT(pause->regions.items[1].used_bytes = UINT64_MAX - 7, "bytes in use");
    ASSERT_FAULT(pause->regions.items[1].object_count = 2, "several objects");
    ASSERT_FAULT(pause->regions.items[2].index = 3074, "not above");
    ASSERT_FAULT(pause->regions.items[3].index = 3075, "not above");
    ASSERT_FAULT(pause->regions.items[4].index = UINT32_MAX, "beyond any heap");
    ASSERT_FAULT(pause->regions.items[4].object_count = 5, "hold 10 objects, not 9");
    ASSERT_FAULT(pause->regions.items[0].kind = SNAPSHOT_EDEN, "young but only an address");
    ASSERT_FAULT(pause->objects.items[1].length = 1, "has a length");
    ASSERT_FAULT(pause->objects.items[2].offset = 8, "not at its region's bottom");
    ASSERT_FAULT(pause->objects.items[3].age = 16, "age over 15");
    ASSERT_FAULT(pause->objects.items[4].kind = 3, "has no class");
    ASSERT_FAULT(pause->objects.items[4].kind = UINT32_MAX, "has no class");
    ASSERT_FAULT(pause->objects.items[4].length = 3, "other references than its class");
    ASSERT_FAULT(pause->objects.items[4].offset = 16, "object 4, at 16 in region 3075, overlaps");
    ASSERT_FAULT(pause->objects.items[4].offset = 28, "not aligned");
    ASSERT_FAULT(pause->objects.items[5].length = UINT32_MAX, "longer than any array");
    ASSERT_FAULT(pause->objects.items[8].offset += 8, "ends beyond");
    ASSERT_FAULT(pause->references.count--, "14 references, not 13");
    ASSERT_FAULT(pause->references.items[3] = 10, "reference 3 is to no object");
    ASSERT_FAULT(pause->roots.items[1] = 0, "root 1 is to no object");
    ASSERT_FAULT(pause->roots.items[2] = 10, "root 2 is to no object");
}

static void a_failed_write_is_reported_and_keeps_the_old_file(void **state)
{
    AUTO_RELEASE(snapshot_release)
    struct snapshot large = make_up_snapshot((struct snapshot_recipe){.objects = 10000});
    struct evac_error error;
    assert_false(write_snapshot("/dev/full", &large, &error));
    assert_contains(error.message, "No space left");

    AUTO_RELEASE(snapshot_release) struct snapshot small = small_snapshot();
    assert_round_trip(&small);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    bool is_written = write_snapshot(path, &large, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(is_written);
    assert_contains(error.message, "File too large");
    assert_file_holds(path, &small);
    glob_t others;
    assert_int_equal(glob(format_text("%s?*", path), 0, NULL, &others), GLOB_NOMATCH);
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
        cmocka_unit_test(format_1_still_opens),
        cmocka_unit_test(an_array_of_nulls_comes_back_though_it_packs_too_well),
        cmocka_unit_test(other_files_are_named),
        cmocka_unit_test(a_wrong_version_or_frame_is_named),
        cmocka_unit_test(counts_ask_for_no_more_memory_than_the_bytes_bear_out),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_flipped_bit_is_refused_or_changes_nothing),
        cmocka_unit_test(changed_content_is_refused_or_sound),
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(a_failed_write_is_reported_and_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
