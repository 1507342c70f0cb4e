#include "render/gallery.h"

#include "base/output.h"
#include "base/process.h"
#include "render/figures/gnuplot_script.h"
#include "render/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* `output` is NULL if it did not open. */
static bool finish_file(struct gallery *gallery, struct output *output, struct evac_error *error)
{
    if (output && output_commit(output, error))
        return true;
    gallery->cannot_write = gallery->has_failed = true;
    gallery->error = *error;
    return false;
}

static bool save_script(struct gallery *gallery, const char *name, const struct figure *figure,
                        const struct chart *chart, size_t page, struct evac_error *error)
{
    char *path = format_text("%s/%s.gp", gallery->directory, name);
    struct output output;
    bool opened = output_open(&output, path, error);
    free(path);
    if (opened)
        write_script(output.file, name, figure, chart, page);
    return finish_file(gallery, opened ? &output : NULL, error);
}

/* gnuplot exits with 0 even when its writes fail, so only the file's last words show it whole. */
static bool is_whole(FILE *image, const char *format)
{
    const char *ending = same_text(format, "png")   ? "IEND"
                         : same_text(format, "pdf") ? "%%EOF"
                                                    : "</svg>";
    char tail[16];
    size_t length =
        fseek(image, -(long)sizeof tail, SEEK_END) == 0 ? fread(tail, 1, sizeof tail, image) : 0;
    return memmem(tail, length, ending, strlen(ending)) != NULL;
}

/* Into a scratch file, so that a failure leaves an earlier figure as it was. */
static bool run_gnuplot(struct gallery *gallery, const char *name, const char *format, FILE *image,
                        struct evac_error *error)
{
    char *script = format_text("%s.gp", name),
         *choice = format_text("format='%s'; to_stdout=1", format);
    struct child gnuplot = {
        .program = "gnuplot",
        .arguments = (const char *[]){"gnuplot", "-d", "-e", choice, script, NULL},
        .directory = gallery->directory,
        .input = open_scratch_file(),
        .output = image,
        .errors = open_scratch_file(),
    };
    enum child_outcome outcome = run_child(&gnuplot, error);
    if (outcome == CHILD_SUCCEEDED && !is_whole(image, format)) {
        error_format(error, "the %s that it drew is cut short", format);
        outcome = CHILD_FAILED;
    }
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

static bool save_image(struct gallery *gallery, const char *name, const char *format, FILE *image,
                       struct evac_error *error)
{
    char *path = format_text("%s/%s.%s", gallery->directory, name, format), block[4096];
    struct output output;
    bool opened = output_open(&output, path, error);
    free(path);
    rewind(image);
    for (size_t length; opened && (length = fread(block, 1, sizeof block, image)) > 0;)
        fwrite(block, 1, length, output.file);
    return finish_file(gallery, opened ? &output : NULL, error);
}

/* As an image, in which no script could run, and inline, so that the page stands alone. */
static void embed(struct gallery *gallery, const char *name, const struct figure *figure, FILE *svg)
{
    FILE *page = gallery->page;
    rewind(svg);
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
    gallery->drawn++;
}

static bool draw(struct gallery *gallery, const char *name, const struct figure *figure,
                 struct evac_error *error)
{
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(gallery->formats); i++) {
        const char *format = json_string_value(json_array_get(gallery->formats, i));
        FILE *image = open_scratch_file();
        done = run_gnuplot(gallery, name, format, image, error) &&
               save_image(gallery, name, format, image, error);
        if (done && same_text(format, "svg"))
            embed(gallery, name, figure, image);
        fclose(image);
    }
    return done;
}

void gallery_add(struct gallery *gallery, const struct figure *figure, const struct chart *chart)
{
    for (size_t page = 0; !gallery->cannot_write && page < script_pages(figure, chart); page++) {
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
