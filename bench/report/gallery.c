#include "report/gallery.h"

#include "harness/process.h"
#include "report/gnuplot_script.h"
#include "report/output.h"
#include "report/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool save_script(const struct gallery *gallery, const char *name,
                        const struct figure *figure, const struct chart *chart, size_t page,
                        struct evac_error *error)
{
    char *path = format_text("%s/%s.gp", gallery->directory, name);
    struct output output;
    bool opened = output_open(&output, path, error);
    free(path);
    if (opened)
        write_script(output.file, name, figure, chart, page);
    return opened && output_commit(&output, error);
}

static bool run_gnuplot(struct gallery *gallery, const char *name, const char *format,
                        struct evac_error *error)
{
    char *script = format_text("%s.gp", name), *choice = format_text("format='%s'", format);
    struct child gnuplot = {
        .program = "gnuplot",
        .arguments = (const char *[]){"gnuplot", "-d", "-e", choice, script, NULL},
        .directory = gallery->directory,
        .input = open_scratch_file(),
        .errors = open_scratch_file(),
    };
    enum child_outcome outcome = run_child(&gnuplot, error);
    if (outcome == CHILD_NOT_FOUND) {
        gallery->lacks_gnuplot = true;
        error_format(
            error, "gnuplot is not installed, so the report has tables and scripts but no figures. "
                   "Install gnuplot 5.4 or later (Debian and Ubuntu: apt install gnuplot-nox), "
                   "then run the report again");
    } else if (outcome != CHILD_SUCCEEDED) {
        char said[600] = {0};
        fread(said, 1, sizeof said - 1, gnuplot.errors);
        error_format(error, "gnuplot failed on %s/%s: %s\n%s", gallery->directory, script,
                     error->message, said);
    }
    fclose(gnuplot.input);
    fclose(gnuplot.errors);
    free(script);
    free(choice);
    return outcome == CHILD_SUCCEEDED;
}

/* As an image, in which no script could run, and inline, so that the page stands alone. */
static bool embed(struct gallery *gallery, const char *name, const struct figure *figure,
                  struct evac_error *error)
{
    char *path = format_text("%s/%s.svg", gallery->directory, name);
    FILE *svg = fopen(path, "re"), *page = gallery->page;
    if (!svg)
        error_format(error, "gnuplot did not write %s", path);
    free(path);
    if (!svg)
        return false;

    fputs("<figure><img alt=\"", page);
    print_html_text(page, figure->title);
    fputs("\" src=\"data:image/svg+xml;charset=utf-8,", page);
    for (int byte; (byte = fgetc(svg)) != EOF;) {
        if (isprint(byte) && !strchr("\"%#&<>", byte))
            fputc(byte, page);
        else
            fprintf(page, "%%%02X", (unsigned)byte);
    }
    fputs("\"><figcaption>", page);
    print_html_text(page, figure->caption);
    fprintf(page, " <code>figures/%s.gp</code></figcaption></figure>\n", name);
    fclose(svg);
    gallery->drawn++;
    return true;
}

static bool draw(struct gallery *gallery, const char *name, const struct figure *figure,
                 struct evac_error *error)
{
    for (size_t i = 0; i < json_array_size(gallery->formats); i++)
        if (!run_gnuplot(gallery, name, json_string_value(json_array_get(gallery->formats, i)),
                         error))
            return false;
    return embed(gallery, name, figure, error);
}

void gallery_add(struct gallery *gallery, const struct figure *figure, const struct chart *chart)
{
    for (size_t page = 0; page < script_pages(figure, chart); page++) {
        char *name = page == 0 ? format_text("%s", figure->name)
                               : format_text("%s-%zu", figure->name, page + 1);
        struct evac_error error;
        bool done = save_script(gallery, name, figure, chart, page, &error) &&
                    (gallery->lacks_gnuplot || draw(gallery, name, figure, &error));
        if (!done && !gallery->has_failed)
            gallery->error = error;
        gallery->has_failed |= !done;
        free(name);
    }
}
