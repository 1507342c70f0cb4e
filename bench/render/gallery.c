#include "render/gallery.h"

#include "base/output.h"
#include "base/process.h"
#include "render/figures/gnuplot_script.h"
#include "render/page/frame.h"
#include "render/page/reading.h"
#include "render/paper/caption.h"
#include "render/paper/paper_script.h"
#include "render/table.h"

#include <ctype.h>

static const struct name format_names[] = {
    [IMAGE_SVG] = {"svg"}, [IMAGE_PNG] = {"png"}, [IMAGE_PDF] = {"pdf"}, {0}};

bool read_figure_formats(const char *list, struct figure_formats *formats, struct evac_error *error)
{
    struct choices choices = {.names = format_names};
    *formats = (struct figure_formats){0};
    AUTO_FREE struct texts names = split_text(list ? list : "svg", ",");
    FOR_EACH_VALUE (name, names) {
        size_t format = choice_index(choices, name);
        if (format == SIZE_MAX)
            return fail_unknown(error, "--format", name, choices);
        formats->is_wanted[format] = true;
    }
    return true;
}

bool read_figure_style(const char *name, struct figure_formats *formats, struct evac_error *error)
{
    struct choices styles = CHOICES({.name = "screen"}, {.name = "paper"});
    if (name && choice_index(styles, name) == SIZE_MAX)
        return fail_unknown(error, "--style", name, styles);
    formats->is_for_paper = same_text(name, "paper");
    formats->is_wanted[IMAGE_PDF] |= formats->is_for_paper;
    return true;
}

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
    const char *path = format_text("%s/%s.gp", gallery->directory, name);
    struct output output;
    bool opened = output_open(&output, path, error);
    if (opened)
        (gallery->formats.is_for_paper ? write_paper_script : write_script)(output.file, name,
                                                                            figure, chart, page);
    return finish_file(gallery, opened ? &output : NULL, error);
}

/* gnuplot exits with 0 even when its writes fail, so check how the file ends. */
static bool is_whole(FILE *image, enum image_format format)
{
    static const char *const endings[] = {
        [IMAGE_SVG] = "</svg>", [IMAGE_PNG] = "IEND", [IMAGE_PDF] = "%%EOF"};
    char tail[16];
    size_t length =
        fseek(image, -(long)sizeof tail, SEEK_END) == 0 ? fread(tail, 1, sizeof tail, image) : 0;
    return memmem(tail, length, endings[format], strlen(endings[format])) != NULL;
}

/* Draws into a scratch file, so that a failure leaves an earlier figure as it was. */
static bool run_gnuplot(struct gallery *gallery, const char *name, enum image_format format,
                        FILE *image, struct evac_error *error)
{
    const char *script = format_text("%s.gp", name);
    const char *choice = format_text("format='%s'; to_stdout=1", format_names[format].name);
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
        error_format(error, "the %s that it drew is cut short", format_names[format].name);
        outcome = CHILD_FAILED;
    }
    if (outcome == CHILD_NOT_FOUND) {
        gallery->lacks_gnuplot = true;
        error_format(
            error, "gnuplot is not installed, so the report has tables and scripts but no figures. "
                   "Install gnuplot 5.4 or later (Debian and Ubuntu: apt install gnuplot-nox), "
                   "then run the report again");
    } else if (outcome != CHILD_SUCCEEDED) {
        error_format(error, "gnuplot failed on %s/%s: %s\n%s", gallery->directory, script,
                     error->message, read_excerpt(gnuplot.errors, 600));
    }
    fclose(gnuplot.input);
    fclose(gnuplot.errors);
    return outcome == CHILD_SUCCEEDED;
}

static bool save_image(struct gallery *gallery, const char *name, enum image_format format,
                       FILE *image, struct evac_error *error)
{
    const char *path = format_text("%s/%s.%s", gallery->directory, name, format_names[format].name);
    char block[4096];
    struct output output;
    bool opened = output_open(&output, path, error);
    rewind(image);
    for (size_t length; opened && (length = fread(block, 1, sizeof block, image)) > 0;)
        fwrite(block, 1, length, output.file);
    return finish_file(gallery, opened ? &output : NULL, error);
}

/* A data URL, so that the page needs no other file. In an <img>, an SVG cannot run scripts. */
static void embed(struct gallery *gallery, const char *name, const struct figure *figure,
                  const char *reading, FILE *svg)
{
    FILE *page = gallery->page;
    rewind(svg);
    fprintf(page, "<figure id=figure-%s>", name);
    write_paragraph(page, "title", figure->title);
    fprintf(page, "<div class=scroll><img %salt=\"",
            gallery->formats.is_for_paper ? "class=column " : "");
    print_html_text(page, figure->title);
    fputs("\" src=\"data:image/svg+xml;charset=utf-8,", page);
    for (int byte; (byte = fgetc(svg)) != EOF;) {
        if (isprint(byte) && !strchr("\"%#&<>", byte))
            fputc(byte, page);
        else
            fprintf(page, "%%%02X", (unsigned)byte);
    }
    fputs("\"></div><figcaption>", page);
    write_paragraph(page, "shows", reading);
    fputs("<p class=fixed>", page);
    print_html_text(page, figure->caption);
    fprintf(page, " <code>figures/%s.gp</code></p></figcaption></figure>\n", name);
    gallery->drawn++;
}

static bool draw(struct gallery *gallery, const char *name, const struct figure *figure,
                 const char *reading, struct evac_error *error)
{
    bool done = true;
    for (enum image_format format = 0; done && format < IMAGE_FORMATS; format++) {
        if (format != IMAGE_SVG && !gallery->formats.is_wanted[format])
            continue;
        FILE *image = open_scratch_file();
        done = run_gnuplot(gallery, name, format, image, error) &&
               save_image(gallery, name, format, image, error);
        if (done && format == IMAGE_SVG)
            embed(gallery, name, figure, reading, image);
        fclose(image);
    }
    return done;
}

void gallery_add(struct gallery *gallery, const struct figure *figure, const struct chart *chart)
{
    bool is_for_paper = gallery->formats.is_for_paper;
    size_t pages = (is_for_paper ? paper_script_pages : script_pages)(figure, chart);
    for (size_t page = 0; !gallery->cannot_write && page < pages; page++) {
        const char *name = page == 0 ? figure->name : format_text("%s-%zu", figure->name, page + 1);
        const char *reading = is_for_paper
                                  ? read_whole_figure(figure, chart, pages)
                                  : read_figure(figure, chart, page, panels_per_page(figure));
        struct evac_error error;
        bool done = save_script(gallery, name, figure, chart, page, &error) &&
                    (gallery->lacks_gnuplot || draw(gallery, name, figure, reading, &error));
        if (!done && !gallery->has_failed)
            gallery->error = error;
        gallery->has_failed |= !done;
        if (done && is_for_paper && !gallery->lacks_gnuplot)
            save_latex_figure(&gallery->latex, name,
                              paper_caption(figure, chart, reading, page, pages));
    }
}
