/* A small heap in the compressed layout, written out as a JVM would, with answers worked by hand.
 */
#include "support/testing.h"

#include "import/snapshot_check.h"
#include "import/stopped_heap.h"

#include <inttypes.h>
#include <unistd.h>

#define AT(region, offset) (4 * GIB + (region)*MIB + (offset))

/* Addresses. An instance of a class with two references and an int has 24 bytes. */
#define OLD(offset) AT(0, offset)
#define HUMONGOUS AT(1, 0)
#define UNREFERENCED_HUMONGOUS AT(3, 0)
#define SURVIVOR(offset) AT(5, offset)
#define EDEN(offset) AT(6, offset)
#define CLASS(name) AT(7, 128 * (uint64_t)(name))
#define YOUNG_CLASS EDEN(400)

/* A class's number is also its name's. */
enum name {
    CLASS_CLASS = 1,
    REFERENCE,
    WEAK,
    SOFT,
    NODE,
    PADDED,
    CACHE,
    REFERENT,
    CONSTANTS,
    OTHER
};
enum { OBJECT_FIELD = 2, BYTE_FIELD = 8, INT_FIELD = 10, ARRAY_SLOTS = 400, SURVIVOR_BYTES = 72 };

static const char regions_text[] =
    "Heap Regions: E=young(eden), S=young(survivor)\n"
    "|   0|0x0000000100000000, 0x0000000100002000, 0x0000000100100000|  0%| O|  |TAMS 0x1, 0x1| "
    "Untracked\n"
    "|   1|0x0000000100100000, 0x0000000100200000, 0x0000000100200000|100%|HS|  |TAMS 0x1| PB 0x1| "
    "Complete\n"
    "|   2|0x0000000100200000, 0x0000000100300000, 0x0000000100300000|100%|HC|  |TAMS 0x1| PB 0x1| "
    "Complete\n"
    "|   3|0x0000000100300000, 0x0000000100400000, 0x0000000100400000|100%|HS|  |TAMS 0x1| PB 0x1| "
    "Complete\n"
    "|   4|0x0000000100400000, 0x0000000100400000, 0x0000000100500000|  0%| F|  |TAMS 0x1| PB 0x1| "
    "Untracked |  0\n"
    "|   5|0x0000000100500000, 0x0000000100500048, 0x0000000100600000|  0%| S|CS|TAMS 0x1| PB 0x1| "
    "Complete |  0\n"
    "|   6|0x0000000100600000, 0x0000000100600208, 0x0000000100700000|  0%| E|  |TAMS 0x1| PB 0x1| "
    "Complete |  0\n"
    "|   7|0x0000000100700000, 0x0000000100700400, 0x0000000100800000|  0%|CA|  |TAMS 0x1, 0x1| "
    "Untracked\n";

#define LINE(text) "[1.5s][info][gc] GC(3) " text "\n"
#define PAUSE_START LINE("Pause Young (Normal) (G1 Evacuation Pause)")
#define PAUSE_BODY                                                                     \
    LINE("Using 2 workers of 4 for evacuation")                                        \
    LINE("Desired survivor size 2621440 bytes, new threshold 3 (max threshold 15)")    \
    LINE("  Evacuate Collection Set: 2.0ms")                                           \
    LINE("    Object Copy (ms):   Min: 1.0, Avg: 1.5, Max: 2.0, Sum: 3.0, Workers: 2") \
    LINE("  Post Evacuate Collection Set: 0.2ms")                                      \
    LINE("    Post Evacuate Cleanup 1: 0.1ms")                                         \
    LINE("      Merge Per-Thread State (ms): Min: 0.0, Avg: 0.0, Max: 0.0, Sum: 0.0")  \
    LINE("        Copied Bytes:  Min: 100, Avg: 250.0, Max: 400, Sum: 500, Workers: 2")
#define PAUSE_END(kind) \
    LINE("Survivor regions: 1->2(5)") LINE("Pause Young " kind " 41M->6M(256M) 2.500ms")
#define YOUNG_PAUSE PAUSE_START PAUSE_BODY PAUSE_END("(Normal) (G1 Evacuation Pause)")

struct writer {
    FILE *file;
    bool is_backwards; /* lists a class's fields as JDK 17 does */
};

static void put(struct writer *out, int bytes, uint64_t number)
{
    while (bytes-- > 0)
        fputc(bytes < 8 ? (int)(number >> 8 * bytes & 0xff) : 0, out->file);
}

static void put_record(struct writer *out, int tag, size_t length)
{
    put(out, 1, (uint64_t)tag);
    put(out, 8, length);
}

static void put_names(struct writer *out)
{
    static const char *const names[] = {[CLASS_CLASS] = "java/lang/Class",
                                        [REFERENCE] = "java/lang/ref/Reference",
                                        [WEAK] = "java/lang/ref/WeakReference",
                                        [SOFT] = "java/lang/ref/SoftReference",
                                        [NODE] = "Node",
                                        [PADDED] = "Padded",
                                        [CACHE] = "java/lang/Class$ReflectionData",
                                        [REFERENT] = "referent",
                                        [CONSTANTS] = "<resolved_references>"};
    for (size_t name = CLASS_CLASS; name < COUNT_OF(names); name++) {
        put_record(out, 0x01, 8 + strlen(names[name]));
        put(out, 8, name);
        fputs(names[name], out->file);
        if (name <= CACHE) {
            put_record(out, 0x02, 24);
            put(out, 12, CLASS(name));
            put(out, 12, name);
        }
    }
}

static void start_object(struct writer *out, int tag, uint64_t address)
{
    put(out, 1, (uint64_t)tag);
    put(out, 8, address);
    put(out, 4, 0);
}

struct class_dump {
    uint64_t address, superclass, static_reference, constants;
    int references;
    bool has_int;
};

static void put_class(struct writer *out, struct class_dump class)
{
    start_object(out, 0x20, class.address);
    put(out, 8, class.superclass);
    put(out, 5 * 8 + 4 + 2, 0);
    put(out, 2, 2);
    for (int i = 0; i < 2; i++) {
        put(out, 8, i ? CONSTANTS : OTHER);
        put(out, 1, OBJECT_FIELD);
        put(out, 8, i ? class.constants : class.static_reference);
    }
    put(out, 2, (uint64_t) class.references + class.has_int);
    for (int i = 0; i < class.references + class.has_int; i++) {
        bool is_first = i == (out->is_backwards ? class.references - 1 : 0);
        put(out, 8, is_first && class.address == CLASS(REFERENCE) ? REFERENT : OTHER);
        put(out, 1, i < class.references ? OBJECT_FIELD : INT_FIELD);
    }
}

/* PADDED extends NODE with a third reference. CACHE has NODE's fields. */
static void put_instance(struct writer *out, uint64_t address, enum name class, uint64_t first,
                         uint64_t second)
{
    start_object(out, 0x21, address);
    put(out, 8, CLASS(class));
    put(out, 4, class == PADDED ? 28 : 20);
    if (class == PADDED)
        put(out, 8, HUMONGOUS);
    put(out, 8, out->is_backwards ? second : first);
    put(out, 8, out->is_backwards ? first : second);
    put(out, 4, 0);
}

static void put_bytes(struct writer *out, uint64_t address, int length)
{
    start_object(out, 0x23, address);
    put(out, 4, (uint64_t)length);
    put(out, 1, BYTE_FIELD);
    put(out, length, 0);
}

static void put_classes(struct writer *out)
{
    const struct class_dump classes[] = {
        {CLASS(CLASS_CLASS), .references = 5},
        {CLASS(REFERENCE), .references = 2, .has_int = true},
        {CLASS(WEAK), .superclass = CLASS(REFERENCE)},
        {CLASS(SOFT), .superclass = CLASS(REFERENCE)},
        {CLASS(NODE), .static_reference = EDEN(304), .constants = EDEN(328), .references = 2,
         .has_int = true},
        {CLASS(PADDED), CLASS(NODE), .references = 1},
        {CLASS(CACHE), .superclass = CLASS(NODE)},
        {YOUNG_CLASS, .static_reference = OLD(6000)},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        put_class(out, classes[i]);
}

static void put_old_objects(struct writer *out)
{
    put_instance(out, OLD(488), NODE, OLD(7000), 0);  /* on a clean card */
    put_instance(out, OLD(512), WEAK, EDEN(160), 0);  /* dead */
    put_instance(out, OLD(1016), NODE, OLD(6024), 0); /* starts on that one's card */
    start_object(out, 0x22, OLD(2048));               /* slots 124 to 251 are on its second card */
    put(out, 4, ARRAY_SLOTS);
    put(out, 8, 0);
    for (int slot = 0; slot < ARRAY_SLOTS; slot++)
        put(out, 8,
            slot == 200                  ? EDEN(184)
            : slot == 124 || slot == 251 ? OLD(6000)
            : slot == 123 || slot == 252 ? OLD(7000)
                                         : 0);
    put_instance(out, OLD(6000), NODE, OLD(7000), 0);
    put_instance(out, OLD(6024), NODE, 0, 0);
    put_instance(out, OLD(7000), NODE, 0, 0);
    put_bytes(out, HUMONGOUS, MIB + 8);
    put_bytes(out, UNREFERENCED_HUMONGOUS, MIB / 2);
}

static void put_young_objects(struct writer *out)
{
    put_instance(out, SURVIVOR(0), WEAK, EDEN(88), SURVIVOR(24));   /* age 2 */
    put_instance(out, SURVIVOR(24), WEAK, EDEN(112), SURVIVOR(48)); /* age 3, so promoted */
    put_instance(out, SURVIVOR(48), SOFT, EDEN(136), EDEN(208));    /* locked */
    put_instance(out, EDEN(0), PADDED, SURVIVOR(0), EDEN(0));       /* 32 bytes of fields in 64 */
    put_instance(out, EDEN(64), NODE, EDEN(88), OLD(7000));         /* dead */
    for (uint64_t offset = 88; offset <= 184; offset += 24)
        put_instance(out, EDEN(offset), NODE, 0, 0);
    put_instance(out, EDEN(208), WEAK, EDEN(0), 0);
    put_instance(out, EDEN(232), CACHE, 0, 0);
    put_instance(out, EDEN(256), SOFT, EDEN(232), 0);
    put_bytes(out, EDEN(280), 5); /* dead */
    put_bytes(out, EDEN(304), 5);
    put_bytes(out, EDEN(328), 56);
}

static void write_dump(const char *path, bool is_backwards)
{
    struct writer out = {fopen(path, "wb"), is_backwards};
    assert_non_null(out.file);
    fputs("JAVA PROFILE 1.0.2", out.file);
    put(&out, 5, 8);
    put(&out, 8, 0);
    put_names(&out);
    long record = ftell(out.file);
    put_record(&out, 0x0c, 0);
    put_classes(&out);
    put_young_objects(&out);
    put_old_objects(&out);
    const uint64_t roots[][2] = {{0xff, EDEN(0)}, {0xff, EDEN(0)},     {0xff, OLD(6000)},
                                 {0xff, 0},       {0x05, CLASS(WEAK)}, {0x05, YOUNG_CLASS}};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        put(&out, 1, roots[i][0]);
        put(&out, 8, roots[i][1]);
    }
    long end = ftell(out.file);
    fseek(out.file, record, SEEK_SET);
    put_record(&out, 0x0c, (size_t)(end - record - 9));
    fclose(out.file);
}

static void write_file(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    fclose(file);
}

/* What a test changes. */
struct inputs {
    bool is_backwards, cuts_survivors, is_wide;
    const char *regions, *log;
};

static struct snapshot_pause converted;
static struct evac_error error;

static bool convert(struct inputs inputs)
{
    char folder[] = "/tmp/evacbench-stopped-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *paths[4];
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        paths[i] = format_text("%s/%zu", folder, i);
    struct stopped_heap files = {paths[0], paths[1], paths[2], paths[3]};
    const char *regions = inputs.regions ? inputs.regions : regions_text,
               *log = inputs.log ? inputs.log : YOUNG_PAUSE;
    const uint64_t marks[SURVIVOR_BYTES / 8] = {
        [0] = 0xabcd00000011, [3] = 0x19, [6] = 0x7f0000000078};
    write_dump(files.dump, inputs.is_backwards);
    write_file(files.regions, regions, strlen(regions));
    write_file(files.survivors, marks, sizeof marks - inputs.cuts_survivors);
    write_file(files.log, log, strlen(log));

    snapshot_pause_release(&converted);
    struct snapshot snapshot = {{17, inputs.is_wide ? LAYOUT_WIDE : LAYOUT_COMPRESSED, MIB},
                                {&converted, 1, 1}};
    bool is_read = read_stopped_heap(&files, snapshot.jvm, &converted, &error);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        unlink(paths[i]);
    rmdir(folder);
    if (is_read)
        assert_succeeds(check_snapshot(&snapshot, &error), error);
    return is_read;
}

/* The reference to the object at that address; 0 if it was left out. */
static uint32_t kept(uint64_t address)
{
    uint32_t next = 0;
    FOR_EACH (region, converted.regions)
        for (uint32_t i = 0; i < region->object_count; i++)
            if (AT(region->index, converted.objects.items[next++].offset) == address)
                return next;
    return 0;
}

static const struct snapshot_object *object_at(uint64_t address)
{
    if (!kept(address))
        fail_msg("the object at %#" PRIx64 " was left out", address);
    return &converted.objects.items[kept(address) - 1];
}

static const uint32_t *slots_at(uint64_t address)
{
    const uint32_t *slots = converted.references.items;
    for (const struct snapshot_object *object = converted.objects.items;
         object < object_at(address); object++)
        slots += snapshot_slots(object);
    return slots;
}

static size_t bytes_at(uint64_t address)
{
    return snapshot_object_bytes((struct layout){.kind = LAYOUT_COMPRESSED}, &converted,
                                 object_at(address));
}

static bool is_weak_at(uint64_t address)
{
    return converted.classes.items[object_at(address)->kind].is_weak;
}

static int times_a_root(uint64_t address)
{
    int times = 0;
    FOR_EACH_VALUE (root, converted.roots)
        times += root == kept(address);
    return times;
}

static void keeps_the_live_young_objects_at_their_true_sizes(void **state)
{
    (void)state;
    assert_succeeds(convert((struct inputs){0}), error);
    const uint64_t live[][2] = {{0, 64},   {112, 24}, {136, 24}, {160, 24}, {184, 24}, {208, 24},
                                {232, 24}, {256, 24}, {304, 24}, {328, 72}, {400, 120}};
    for (size_t i = 0; i < COUNT_OF(live); i++)
        assert_int_equal(bytes_at(EDEN(live[i][0])), live[i][1]);
    assert_int_equal(converted.regions.items[3].object_count, COUNT_OF(live));
    assert_int_equal(object_at(EDEN(0))->age, 0);
    assert_int_equal(object_at(SURVIVOR(0))->age, 2);
    assert_int_equal(object_at(SURVIVOR(24))->age, 3);
    assert_int_equal(object_at(SURVIVOR(48))->age, 1);
    assert_int_equal(object_at(YOUNG_CLASS)->length, 5 + 1);
    assert_int_equal(slots_at(YOUNG_CLASS)[5], kept(OLD(6000)));
}

static void a_referent_is_weak_only_while_its_holder_stays_young(void **state)
{
    (void)state;
    assert_succeeds(convert((struct inputs){0}), error);
    assert_true(is_weak_at(SURVIVOR(0)) && is_weak_at(EDEN(208)));
    assert_int_equal(slots_at(SURVIVOR(0))[0], 0);
    assert_int_equal(slots_at(EDEN(208))[0], kept(EDEN(0)));
    assert_false(is_weak_at(SURVIVOR(24)) || is_weak_at(SURVIVOR(48)) || is_weak_at(OLD(512)));
}

static void references_are_in_address_order_whichever_way_they_were_dumped(void **state)
{
    (void)state;
    for (int is_backwards = 0; is_backwards <= 1; is_backwards++) {
        assert_succeeds(convert((struct inputs){.is_backwards = is_backwards}), error);
        const uint32_t expected[] = {kept(SURVIVOR(0)), kept(EDEN(0)), kept(HUMONGOUS)};
        assert_memory_equal(slots_at(EDEN(0)), expected, sizeof expected);
        assert_int_equal(slots_at(SURVIVOR(0))[1], kept(SURVIVOR(24)));
    }
}

static void keeps_what_a_card_scan_reads_of_the_old_regions(void **state)
{
    (void)state;
    assert_succeeds(convert((struct inputs){0}), error);
    assert_int_equal(slots_at(OLD(512))[0], kept(EDEN(160)));
    assert_int_equal(slots_at(OLD(1016))[0], kept(OLD(6024)));
    assert_int_equal(object_at(OLD(6000))->kind, SNAPSHOT_ADDRESS_ONLY);
    assert_int_equal(object_at(OLD(6024))->kind, SNAPSHOT_ADDRESS_ONLY);
    assert_false(kept(OLD(488)) || kept(OLD(7000)) || kept(CLASS(REFERENCE)));
    uint32_t expected[ARRAY_SLOTS] = {
        [124] = kept(OLD(6000)), [200] = kept(EDEN(184)), [251] = kept(OLD(6000))};
    assert_memory_equal(slots_at(OLD(2048)), expected, sizeof expected);
    assert_int_equal(slots_at(CLASS(NODE))[5], kept(EDEN(304)));
    assert_int_equal(bytes_at(HUMONGOUS), 16 + MIB + 8);

    const uint64_t regions[][3] = {{0, SNAPSHOT_OLD, 8192},
                                   {1, SNAPSHOT_HUMONGOUS, 2 * MIB},
                                   {5, SNAPSHOT_SURVIVOR, SURVIVOR_BYTES},
                                   {6, SNAPSHOT_EDEN, 520},
                                   {7, SNAPSHOT_OLD, 1024}};
    assert_int_equal(converted.regions.count, COUNT_OF(regions));
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        assert_int_equal(converted.regions.items[i].index, regions[i][0]);
        assert_int_equal(converted.regions.items[i].kind, regions[i][1]);
        assert_int_equal(converted.regions.items[i].used_bytes, regions[i][2]);
    }
}

static void roots_are_those_that_g1_scans(void **state)
{
    (void)state;
    assert_succeeds(convert((struct inputs){0}), error);
    assert_int_equal(times_a_root(EDEN(0)), 2);
    const uint64_t once[] = {OLD(6000), YOUNG_CLASS, EDEN(328), EDEN(256)};
    for (size_t i = 0; i < COUNT_OF(once); i++)
        assert_int_equal(times_a_root(once[i]), 1);
    assert_int_equal(converted.roots.count, 2 + COUNT_OF(once));
}

static void takes_the_last_pause_of_the_log(void **state)
{
    (void)state;
    assert_succeeds(
        convert((struct inputs){.log = PAUSE_START PAUSE_BODY PAUSE_END("(Mixed)") YOUNG_PAUSE}),
        error);
    assert_int_equal(converted.jvm.workers, 2);
    assert_int_equal(converted.jvm.tenuring_threshold, 3);
    assert_int_equal(converted.jvm.max_survivor_regions, 5);
    assert_near(converted.jvm.pause_ns, 2.5e6, 0);
    assert_near(converted.jvm.object_copy_ns, 1.5e6, 0);
    assert_near(converted.jvm.copied_bytes, 500, 0);
}

static void names_the_fault_of_an_unfit_pause_or_a_bad_file(void **state)
{
    (void)state;
    const struct {
        struct inputs inputs;
        const char *cause;
    } cases[] = {
        {{.log = ""}, "missing"},
        {{.log = YOUNG_PAUSE PAUSE_START PAUSE_BODY}, "missing"},
        {{.log = PAUSE_START PAUSE_BODY PAUSE_END("(Mixed)")}, "mixed"},
        {{.log = PAUSE_START LINE("To-space exhausted") PAUSE_END("(Normal)")}, "failed"},
        {{.log = PAUSE_START PAUSE_END("(Normal) (Evacuation Failure: Pinned)")}, "failed"},
        {{.log = YOUNG_PAUSE LINE("Pause Full (System.gc())")}, "full"},
        {{.regions = "|0|0x100000000, 0x100000000, 0x100100000|  0%| F|\n"}, "another heap"},
        {{.log = PAUSE_START PAUSE_END("(Normal)")}, "lacks some lines"},
        {{.regions = "Heap:\n"}, "no table"},
        {{.regions = "|0|0x100000000, 0x100000000, 0x100200000|  0%| F|\n"}, "region size"},
        {{.regions = "|0|0x100000000, 0x100000000, 0x100100000|  0%|HC|\n"}, "continues no"},
        {{.regions = "|0|0x100000000, 0x100002000, 0x100100000|  0%| S|\n"}, "in none of"},
        {{.cuts_survivors = true}, "not as long"},
        {{.is_wide = true}, "does not fit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(convert(cases[i].inputs));
        assert_contains(error.message, cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_live_young_objects_at_their_true_sizes),
        cmocka_unit_test(a_referent_is_weak_only_while_its_holder_stays_young),
        cmocka_unit_test(references_are_in_address_order_whichever_way_they_were_dumped),
        cmocka_unit_test(keeps_what_a_card_scan_reads_of_the_old_regions),
        cmocka_unit_test(roots_are_those_that_g1_scans),
        cmocka_unit_test(takes_the_last_pause_of_the_log),
        cmocka_unit_test(names_the_fault_of_an_unfit_pause_or_a_bad_file),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    snapshot_pause_release(&converted);
    return failed;
}
