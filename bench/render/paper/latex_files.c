#include "render/paper/latex_files.h"

#include "base/output.h"
#include "render/paper/latex.h"

#include <ctype.h>

static bool open_tex(struct latex_files *files, const char *name, struct output *output)
{
    files->has_failed =
        files->has_failed ||
        !output_open(output, format_text("%s/%s.tex", files->directory, name), &files->error);
    return !files->has_failed;
}

static void commit_tex(struct latex_files *files, const char *name, struct output *output)
{
    files->has_failed = !output_commit(output, &files->error);
    APPEND(files->written, name);
}

void save_latex_figure(struct latex_files *files, const char *name, const char *caption)
{
    const char *path = format_text("figures/%s", name);
    struct output output;
    if (!open_tex(files, path, &output))
        return;
    print_latex_figure(output.file, name, caption);
    commit_tex(files, path, &output);
}

/* Only letters, digits and hyphens, so that it is safe as a file's name and as a label. */
static const char *name_from_title(const char *title)
{
    enum { MOST_WORDS = 4, LONGEST = 48 };
    char name[LONGEST + 1] = {0};
    size_t length = 0, words = 0;
    for (const char *at = title; *at && length < LONGEST && words < MOST_WORDS; at++) {
        if (isascii(*at) && isalnum((unsigned char)*at))
            name[length++] = (char)tolower((unsigned char)*at);
        else if (length > 0 && name[length - 1] != '-')
            name[length++] = '-';
        words += *at == ' ';
    }
    if (length > 0 && name[length - 1] == '-')
        name[--length] = '\0';
    return length > 0 ? keep_text(name) : "table";
}

void save_latex_table(void *latex_files, const struct table *table)
{
    struct latex_files *files = latex_files;
    const char *stem = name_from_title(or_empty(table->title)), *name = stem;
    for (size_t number = 2; texts_contain(&files->written, format_text("tables/%s", name));
         number++)
        name = format_text("%s-%zu", stem, number);
    const char *path = format_text("tables/%s", name);
    struct output output;
    files->has_failed = files->has_failed ||
                        !make_directory(format_text("%s/tables", files->directory), &files->error);
    if (!open_tex(files, path, &output))
        return;
    print_latex_table(output.file, name, table);
    commit_tex(files, path, &output);
}

bool finish_latex_files(struct latex_files *files, struct evac_error *error)
{
    struct output output;
    if (open_tex(files, "index", &output)) {
        print_latex_index(output.file, &files->written);
        commit_tex(files, "index", &output);
    }
    free(files->written.items);
    if (files->has_failed)
        *error = files->error;
    return !files->has_failed;
}
