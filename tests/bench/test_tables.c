/* Whatever a table holds, the terminal gets all of it within 100 columns. */
#include "support/testing.h"

#include "render/table.h"

#include <locale.h>

static const char *printed(const struct table *table)
{
    char *buffer;
    size_t bytes;
    FILE *file = open_memstream(&buffer, &bytes);
    assert_has_memory(file);
    table_print(file, table);
    fclose(file);
    const char *text = keep_text(buffer);
    free(buffer);
    return text;
}

static void assert_fits(const char *text)
{
    AUTO_FREE struct texts lines = split_text(text, "\n");
    FOR_EACH_VALUE (line, lines)
        if (mbstowcs(NULL, line, 0) > 100 || ends_with(line, " "))
            fail_msg("too long, not UTF-8 or ending in a space: '%s'", line);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static struct table grid(int rows, int columns, const char *name)
{
    struct table table = {0};
    for (int row = 0; row < rows; row++) {
        table_add_row(&table);
        table_set_cell(&table, "name", format_text("%s%d.", name, row));
        for (int column = 0; column < columns; column++)
            table_set_cell(&table, format_text("heading %d", column),
                           format_text("%d/%d ms", 100 + row, 100 + column));
    }
    return table;
}

static void a_table_that_fits_is_left_alone(void **state)
{
    AUTO_TABLE struct table table = grid(2, 1, "row");
    table.title = "Title";
    assert_string_equal(printed(&table), "Title\n"
                                         "  name    heading 0\n"
                                         "  row0.  100/100 ms\n"
                                         "  row1.  101/100 ms\n\n");
}

static void each_cell_of_a_wide_table_stands_once_beside_its_name(void **state)
{
    for (int columns = 1; columns < 40; columns++) {
        AUTO_TABLE struct table table = grid(3, columns, "row");
        const char *text = printed(&table);
        assert_fits(text);
        AUTO_FREE struct texts lines = split_text(text, "\n");
        for (int i = 0; i < 3 * columns; i++) {
            const char *cell = format_text("%d/%d ms", 100 + i % 3, 100 + i / 3);
            assert_int_equal(count_of(text, cell), 1);
            FOR_EACH_VALUE (line, lines)
                if (strstr(line, cell))
                    assert_contains(line, format_text("row%d.", i % 3));
        }
    }
}

static void names_too_long_to_repeat_are_numbered_and_kept_whole(void **state)
{
    const char *name = "";
    for (int i = 0; i < 250; i++)
        append_text(&name, "", "é");
    AUTO_TABLE struct table table = grid(2, 12, name);
    table.title = table.subtitle = name;
    table_add_note(&table, "%s", name);
    const char *text = printed(&table);
    assert_fits(text);
    assert_int_equal(count_of(text, "é"), 5 * 250);
    assert_contains(text, "\n  2  101/100 ms");
}

static void prose_wraps_within_its_column(void **state)
{
    const char *prose = NULL;
    for (int i = 0; i < 60; i++)
        append_text(&prose, " ", "word");
    AUTO_TABLE struct table table = grid(1, 2, "row");
    table_set_cell(&table, "claim", prose);
    const char *text = printed(&table);
    assert_fits(text);
    assert_int_equal(count_of(text, "word"), 60);
    assert_int_equal(count_of(text, "name"), 1);
}

static void a_command_is_continued_outside_its_quotes(void **state)
{
    AUTO_TABLE struct table table = {0};
    table_add_note(&table, "$ run --seed %070d --java 'it'\\''s a --long name' --forks 3", 1);
    assert_contains(printed(&table), "1 \\\n      --java 'it'\\''s a --long name' --forks 3\n");
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_that_fits_is_left_alone),
        cmocka_unit_test(each_cell_of_a_wide_table_stands_once_beside_its_name),
        cmocka_unit_test(names_too_long_to_repeat_are_numbered_and_kept_whole),
        cmocka_unit_test(prose_wraps_within_its_column),
        cmocka_unit_test(a_command_is_continued_outside_its_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
