/* Finding the corpus, and loading a snapshot once for a process and all its children. */
#include "support/testing.h"

#include "base/process.h"
#include "import/snapshot_file.h"
#include "scenes/corpus.h"
#include "support/made_up_snapshot.h"

#include <unistd.h>

static const char *folder;

static struct snapshot made_up(uint64_t seed)
{
    return make_up_snapshot((struct snapshot_recipe){.seed = seed, .objects = 500, .pauses = 3});
}

static const char *write_made_up(const char *file, uint64_t seed)
{
    struct evac_error error;
    const char *path = format_text("%s/%s", folder, file);
    struct snapshot snapshot = made_up(seed);
    assert_succeeds(write_snapshot(path, &snapshot, &error), error);
    snapshot_release(&snapshot);
    return path;
}

#define SAME_ITEMS(a, b) \
    ((a).count == (b).count && memcmp((a).items, (b).items, (a).count * sizeof *(a).items) == 0)

static bool same_pause(const struct snapshot_pause *a, const struct snapshot_pause *b)
{
    bool same = a->jvm.copied_bytes == b->jvm.copied_bytes && SAME_ITEMS(a->roots, b->roots) &&
                SAME_ITEMS(a->references, b->references) && a->objects.count == b->objects.count &&
                a->regions.count == b->regions.count && a->classes.count == b->classes.count;
    for (size_t i = 0; same && i < a->objects.count; i++)
        same = a->objects.items[i].offset == b->objects.items[i].offset;
    for (size_t i = 0; same && i < a->regions.count; i++)
        same = a->regions.items[i].used_bytes == b->regions.items[i].used_bytes;
    for (size_t i = 0; same && i < a->classes.count; i++)
        same = a->classes.items[i].references == b->classes.items[i].references;
    return same;
}

static bool loads_as(const char *name, uint64_t seed)
{
    const struct snapshot *loaded = load_snapshot(name, &(struct evac_error){0});
    struct snapshot wanted = made_up(seed);
    bool same = loaded && loaded->pauses.count == wanted.pauses.count;
    for (size_t i = 0; same && i < wanted.pauses.count; i++)
        same = same_pause(&loaded->pauses.items[i], &wanted.pauses.items[i]);
    snapshot_release(&wanted);
    return same;
}

static bool child_loads_as(const char *name, uint64_t seed)
{
    const char *arguments[] = {"test_corpus", name, format_text("%u", (unsigned)seed), NULL};
    struct child child = {.program = "/proc/self/exe", .arguments = arguments};
    return run_child(&child, &(struct evac_error){0}) == CHILD_SUCCEEDED;
}

static int make_corpus(void **state)
{
    struct evac_error error;
    assert_succeeds(folder = make_scratch_folder(&error), error);
    write_made_up("xml-dom.snapshot", 1);
    write_made_up("xml.snapshot", 2);
    write_made_up("h2.snapshot", 3);
    write_made_up("h2.snapshot.old", 4);
    return setenv("EVACBENCH_CORPUS", folder, 1);
}

static int remove_corpus(void **state)
{
    remove_scratch_folder(folder);
    return 0;
}

static void programs_are_sorted_and_load_by_name(void **state)
{
    assert_string_equal(corpus_program_at(0), "h2");
    assert_string_equal(corpus_program_at(1), "xml");
    assert_string_equal(corpus_program_at(2), "xml-dom");
    assert_null(corpus_program_at(3));
    assert_true(loads_as("xml", 2) && loads_as("h2", 3) && !loads_as("xml-dom", 2));
}

static void an_unknown_name_is_told_the_programs(void **state)
{
    struct evac_error error;
    assert_null(load_snapshot("h3", &error));
    assert_contains(error.message, "'h3' is neither a file nor a program");
    assert_contains(error.message, "h2, xml, xml-dom");
}

static void a_child_gets_what_was_read_whatever_became_of_the_file(void **state)
{
    const char *changed = write_made_up("changed", 5), *removed = write_made_up("removed", 6);
    assert_true(loads_as(changed, 5) && loads_as(removed, 6));
    write_made_up("changed", 7);
    assert_int_equal(unlink(removed), 0);
    assert_true(child_loads_as(changed, 5) && child_loads_as(removed, 6));
    assert_false(child_loads_as(changed, 7));
}

static void what_one_child_read_serves_the_next(void **state)
{
    assert_true(loads_as("h2", 3));
    const char *path = write_made_up("once", 8);
    assert_true(child_loads_as(path, 8));
    assert_int_equal(unlink(path), 0);
    assert_true(child_loads_as(path, 8));
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return !loads_as(argv[1], strtoull(argv[2], NULL, 10));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_are_sorted_and_load_by_name),
        cmocka_unit_test(an_unknown_name_is_told_the_programs),
        cmocka_unit_test(a_child_gets_what_was_read_whatever_became_of_the_file),
        cmocka_unit_test(what_one_child_read_serves_the_next),
    };
    return cmocka_run_group_tests(tests, make_corpus, remove_corpus);
}
