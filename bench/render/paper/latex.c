#include "render/paper/latex.h"

#include "render/paper/lettering.h"
#include "render/table/columns.h"

#include <ctype.h>

/* In characters of \footnotesize, and lines. */
enum { COLUMN_CHARACTERS = 62, WIDEST_CELL = 48, LINES_IN_A_FLOAT = 40 };

/* What TeX would obey, or would print as another glyph in its default font encoding. */
static const struct {
    const char *character;
    const char *latex;
} escapes[] = {
    {"\\", "\\textbackslash{}"},
    {"{", "\\{"},
    {"}", "\\}"},
    {"$", "\\$"},
    {"&", "\\&"},
    {"#", "\\#"},
    {"%", "\\%"},
    {"_", "\\_"},
    {"^", "\\textasciicircum{}"},
    {"~", "\\textasciitilde{}"},
    {"<", "\\textless{}"},
    {">", "\\textgreater{}"},
    {"|", "\\textbar{}"},
    {"`", "\\textasciigrave{}"},
    {"\"", "\\texttt{\\char34}"},
    {"[", "{[}"},
    {"]", "{]}"},
    {"*", "{*}"},
    {"µ", "\\textmu{}"},
    {"×", "\\texttimes{}"},
    {"±", "\\textpm{}"},
    {"–", "\\textendash{}"},
    {"—", "\\textemdash{}"},
};

/* Returns its length. pdfLaTeX stops at a character that it has no glyph for, so it gets the code.
 */
static size_t print_beyond_ascii(FILE *file, const char *text)
{
    unsigned code;
    size_t length = decode_character(text, &code);
    const char *character = format_text("%.*s", (int)length, text);
    if (code >= 0xc0 && code <= 0xff && !strstr("ÐðÞþ", character))
        fputs(character, file);
    else
        fprintf(file, "\\ifdefined\\Umathchar{%s}\\else{[U+%04X]}\\fi{}", character, code);
    return length;
}

/* Returns its length. */
static size_t print_character(FILE *file, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (starts_with(text, escapes[i].character)) {
            fputs(escapes[i].latex, file);
            return strlen(escapes[i].character);
        }
    }
    if ((unsigned char)*text >= 0x80)
        return print_beyond_ascii(file, text);
    fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    if (text[1] == text[0] && strchr("-',", *text)) /* or the two would be a ligature */
        fputs("\\kern0pt", file);
    return 1;
}

static void print_text(FILE *file, const char *text)
{
    enum { LONGEST_UNBROKEN = 24 };
    size_t unbroken = 0;
    for (text = as_utf8(or_empty(text)); *text;) {
        unbroken = *text == ' ' ? 0 : unbroken + 1;
        if (unbroken > LONGEST_UNBROKEN) /* a path or a link may go on in the next line */
            fputs("\\allowbreak{}", file);
        unbroken %= LONGEST_UNBROKEN + 1;
        text += print_character(file, text);
    }
}

#define SHRINK_TO_FIT "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}"

void print_latex_figure(FILE *file, const char *name, const char *caption)
{
    fprintf(file,
            "%% Needs \\usepackage{graphicx}. Define \\evacbenchdir as the report's folder.\n"
            "\\providecommand{\\evacbenchdir}{.}\n"
            "\\begin{figure}[tbp]\n\\centering\n%s{\\includegraphics{\\evacbenchdir/figures/"
            "%s.pdf}}\n\\caption{",
            SHRINK_TO_FIT, name);
    print_text(file, caption);
    fprintf(file, "}\n\\label{fig:%s}\n\\end{figure}\n", name);
}

static void print_row(FILE *file, const struct printed_columns *columns, const struct texts *row)
{
    FOR_EACH (column, *columns) {
        const char *cell = cell_of(row, column);
        fputs(column == columns->items ? "" : " & ", file);
        fputs(column->width > WIDEST_CELL ? "\\raggedright " : "", file);
        print_text(file, cell);
    }
    fputs(" \\tabularnewline\n", file);
}

static size_t lines_of(const struct printed_columns *columns, const struct texts *row)
{
    size_t lines = 1;
    FOR_EACH (column, *columns)
        lines = max_size(lines, divide_up(strlen(cell_of(row, column)), WIDEST_CELL));
    return lines;
}

/* Prints rows from `first` while they fit. Returns the next one. */
static size_t print_tabular(FILE *file, const struct table *table,
                            const struct printed_columns *columns, size_t first)
{
    fputs(SHRINK_TO_FIT "{\\begin{tabular}{@{}", file);
    FOR_EACH (column, *columns)
        fputs(column->width > WIDEST_CELL ? "p{24em}" : column->is_numeric ? "r" : "l", file);
    fputs("@{}}\n\\toprule\n", file);
    print_row(file, columns, &table->headings);
    fputs("\\midrule\n", file);
    size_t next = first;
    for (size_t lines = 0; next < table->rows.count && lines < LINES_IN_A_FLOAT; next++) {
        fputs("\\relax ", file); /* a rule would take a parenthesis for its argument */
        print_row(file, columns, &table->rows.items[next]);
        lines += lines_of(columns, &table->rows.items[next]);
    }
    fputs("\\bottomrule\n\\end{tabular}}\n", file);
    return next;
}

static void print_caption(FILE *file, const char *name, const struct table *table, bool is_first)
{
    const char *caption =
        format_text("%s%s.", or_empty(table->title), is_first ? "" : " (continued)");
    if (*or_empty(table->subtitle))
        append_text(&caption, " ", "%s", table->subtitle);
    fputs("\\caption{", file);
    print_text(file, caption);
    fputs("}\n", file);
    if (is_first)
        fprintf(file, "\\label{tab:%s}\n", name);
}

static void print_notes(FILE *file, const struct table *table)
{
    fputs("\\par\\smallskip\\raggedright\n", file);
    FOR_EACH_VALUE (note, table->notes) {
        print_text(file, note);
        fputs("\\par\n", file);
    }
}

void print_latex_table(FILE *file, const char *name, const struct table *table)
{
    AUTO_FREE struct printed_columns columns = columns_of(table);
    size_t characters = 0, next = 0;
    FOR_EACH (column, columns)
        characters += min_size((size_t)column->width, WIDEST_CELL) + 2;
    const char *environment = characters > COLUMN_CHARACTERS ? "table*" : "table";
    fputs("% Needs \\usepackage{graphicx,booktabs}.\n", file);
    do {
        fprintf(file, "\\begin{%s}[tp]\n", environment);
        print_caption(file, name, table, next == 0);
        fputs("\\centering\\footnotesize\\setlength{\\tabcolsep}{4pt}\n", file);
        next = columns.count > 0 ? print_tabular(file, table, &columns, next) : table->rows.count;
        if (next == table->rows.count)
            print_notes(file, table);
        fprintf(file, "\\end{%s}\n", environment);
    } while (next < table->rows.count);
}

void print_latex_index(FILE *file, const struct texts *files)
{
    fputs("% Every figure and table of the report. In this folder: pdflatex index.tex\n"
          "\\documentclass[twocolumn]{article}\n"
          "\\usepackage[textwidth=7in,textheight=9in,columnsep=0.33in]{geometry}\n"
          "\\usepackage{graphicx,booktabs}\n"
          "\\extrafloats{1000}\n"
          "\\begin{document}\n"
          "\\twocolumn[\\section*{evacbench report}]\n",
          file);
    FOR_EACH_VALUE (name, *files)
        fprintf(file, "\\input{%s}\n", name);
    fputs("\\end{document}\n", file);
}
