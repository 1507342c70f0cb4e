#include "render/page/frame.h"

/* Figures and tables scroll sideways within the page, so that a phone need not shrink their text.
 */
static const char page_head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
    "<title>evacbench report</title>\n<link rel=icon href='data:,'>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 1.5rem auto;"
    " padding: 0 1rem; color: #1c1c1c; background: #fff; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.6rem; margin: 0 } a, summary { color: #00639b }\n"
    "h2 { font-size: 1.25rem; line-height: 1.3; margin: 2.5rem 0 .8rem; padding-bottom: .2rem;"
    " border-bottom: 1px solid #ccc }\n"
    "h2#findings { margin-top: 1.2rem }\n"
    "ul, ol { padding-left: 1.4rem } li { margin: .4rem 0 }\n"
    "nav a { text-decoration: none } nav > ol > li > a { font-weight: 600 }\n"
    "nav ul { margin: 0; padding: 0; font-size: 90% } nav ul li { display: inline }\n"
    "nav ul li + li::before { content: '\\b7\\a0'; color: #555 }\n"
    "figure { margin: 2rem 0 } img { display: block; width: 100%; min-width: 45rem }\n"
    "img.column { min-width: 0; max-width: 30rem }\n"
    "figcaption p { margin: .4rem 0 } .fixed { color: #555; font-size: 88% }\n"
    ".shows { border-left: 4px solid #0072b2; padding-left: .7rem }\n"
    ".scroll { overflow-x: auto } table { border-collapse: collapse; font-size: 88% }\n"
    "th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid #e4e4e4 }\n"
    ".n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    ".warning { border-left: 4px solid #e69f00; padding-left: .7rem; font-size: 88% }\n"
    "details { margin: 1rem 0 } details p { font-size: 88% } summary { cursor: pointer }\n"
    ".warning::before { content: 'Warning: '; font-weight: 600 }\n"
    ".title { display: none; font-weight: 600; margin: 0 }\n"
    "@media (max-width: 47rem) { .title { display: block } figcaption::before { content: 'Scroll "
    "the figure sideways.';"
    " color: #555; font-size: 80% } summary { padding: .4rem 0 } }\n"
    "@media print { img { min-width: 0 } figure { break-inside: avoid }"
    " figcaption::before { content: none } }\n"
    "</style>\n<h1>evacbench report</h1>\n";

void write_page_head(FILE *page)
{
    fputs(page_head, page);
}

void write_heading(FILE *page, const char *id, const char *title)
{
    fprintf(page, "<h2 id=%s>", id);
    print_html_text(page, title);
    fputs("</h2>\n", page);
}

void write_paragraph(FILE *page, const char *style, const char *text)
{
    fprintf(page, "<p class=%s>", style);
    print_html_text(page, text);
    fputs("</p>\n", page);
}

void write_list_item(FILE *page, const char *text)
{
    fputs("<li>", page);
    print_html_text(page, text);
    fputc('\n', page);
}

void write_folded_table(FILE *page, const char *label, const struct table *table, bool is_open)
{
    fprintf(page, "<details%s><summary>", is_open ? " open" : "");
    print_html_text(page, label);
    fputs("</summary>\n", page);
    table_print_html(page, table);
    fputs("</details>\n", page);
}

void write_titled_table(FILE *page, const struct table *table)
{
    write_folded_table(page, table->title, table, table->rows.count <= MAX_UNFOLDED_ROWS);
}

/* `id` ends at its tag's end, and `label`, which is escaped already, at a tag or a quote. */
static void write_link(FILE *page, const char *id, const char *label)
{
    fprintf(page, "<li><a href=#%.*s>%.*s</a>\n", (int)strcspn(id, ">"), id,
            (int)strcspn(label, "<\""), label);
}

/* All text in the body is escaped, so each '<' starts a tag of ours. */
void write_contents(FILE *page, const char *body)
{
    static const char section[] = "<h2 id=", figure[] = "<figure id=", title[] = "alt=\"";
    bool lists_figures = false;
    fputs("<nav><h2>Contents</h2>\n<ol>\n", page);
    for (const char *tag = body; (tag = strchr(tag, '<')); tag++) {
        if (starts_with(tag, section)) {
            fputs(lists_figures ? "</ul>\n" : "", page);
            lists_figures = false;
            write_link(page, tag + strlen(section), tag + strcspn(tag, ">") + 1);
        } else if (starts_with(tag, figure)) {
            fputs(lists_figures ? "" : "<ul>\n", page);
            lists_figures = true;
            write_link(page, tag + strlen(figure), strstr(tag, title) + strlen(title));
        }
    }
    fprintf(page, "%s</ol></nav>\n", lists_figures ? "</ul>" : "");
}
