#include "cli/config/ini.h"

#include "base/input.h"

#include <ctype.h>

#define SYNTAX "write [NAME] for a group, and KEY = VALUE for its options"

enum { LONGEST_LINE = 8000 }; /* well within the input's buffer */

bool fail_at(const char *place, struct evac_error *error)
{
    return FAIL(error, "%s: %s", place, error->message);
}

const struct ini_entry *find_entry(const struct ini_section *section, const char *key)
{
    FOR_EACH (entry, section->entries)
        if (same_text(entry->key, key))
            return entry;
    return NULL;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

static bool is_blank_or_comment(const char *text)
{
    return strchr("#;", *skip_spaces(text));
}

/* Quotes count only around an item of a list, and a comment only after a space. So "Ada's" and
 * "run#2" need no quotes. */
static bool read_value(const char *text, const char **value, struct evac_error *error)
{
    AUTO_FREE char *plain = allocate(strlen(text) + 1, 1);
    char *end = plain;
    bool is_bracketed = *text == '[', starts_item = true;
    for (text += is_bracketed; *text && !(text[-1] == ' ' && strchr("#;", *text)); text++) {
        if (starts_item && strchr("\"'", *text)) {
            const char *closing = strchr(text + 1, *text);
            if (!closing)
                return FAIL(error, "the closing %c is missing", *text);
            end = mempcpy(end, text + 1, (size_t)(closing - text - 1));
            text = closing;
        } else {
            *end++ = *text;
        }
        starts_item = *text == ',' || (starts_item && *text == ' ');
    }
    *value = trim_spaces(plain);
    if (!is_bracketed)
        return true;
    if (!ends_with(*value, "]"))
        return FAIL(error, "the closing ] is missing; a list takes one line");
    *value = trim_spaces(format_text("%.*s", (int)strlen(*value) - 1, *value));
    return true;
}

static const char *spell_as_option(const char *typed, size_t length)
{
    AUTO_FREE char *key = allocate(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        key[i] = (char)(typed[i] == '_' ? '-' : tolower((unsigned char)typed[i]));
    return without_controls(key + strspn(key, "-"));
}

/* A space or a colon can stand for the equals sign, so that options can be pasted. */
static bool add_entry(struct ini_section *section, const char *line, const char *place,
                      struct evac_error *error)
{
    size_t length = strcspn(line, " =:");
    struct ini_entry entry = {spell_as_option(line, length), NULL, place};
    if (!*entry.key)
        return FAIL(error, "the key is missing; " SYNTAX);
    const char *rest = skip_spaces(line + length);
    if (!is_blank_or_comment(rest) &&
        !read_value(skip_spaces(rest + (*rest == '=' || *rest == ':')), &entry.value, error))
        return false;
    const struct ini_entry *earlier = find_entry(section, entry.key);
    if (earlier)
        return FAIL(error, "'%s' is already set at %s; several values go in one list, with commas",
                    entry.key, earlier->place);
    APPEND(section->entries, entry);
    return true;
}

static bool add_section(struct ini_file *file, const char *line, const char *place,
                        struct evac_error *error)
{
    const char *closing = strchr(line, ']');
    if (!closing)
        return FAIL(error, "the closing ] is missing");
    if (!is_blank_or_comment(closing + 1))
        return FAIL(error, "only a comment may follow the first ] on its line");
    const char *name =
        trim_spaces(without_controls(format_text("%.*s", (int)(closing - line - 1), line + 1)));
    if (!*name)
        return FAIL(error, "the group has no name");
    FOR_EACH (earlier, file->sections)
        if (same_text(earlier->name, name))
            return FAIL(error, "[%s] is already at %s; give each group its own name", name,
                        earlier->place);
    APPEND(file->sections, {.name = name, .place = place});
    return true;
}

/* What the line shows the file to be instead, or NULL. */
static const char *other_format(const char *line)
{
    if (*line == '{' || (*line == '[' && strchr("{", *skip_spaces(line + 1))))
        return "JSON";
    bool opens_mapping = ends_with(line, ":") && !strpbrk(line, "=#;");
    if (starts_with(line, "---") || starts_with(line, "- ") || opens_mapping)
        return "YAML";
    return *line == '<' ? "XML" : NULL;
}

/* Trimmed. Text that is pasted from a web page may have no-break spaces. */
static const char *with_plain_spaces(const char *line)
{
    for (const char *at; (at = strstr(line, "\u00a0"));)
        line = format_text("%.*s %s", (int)(at - line), line, at + strlen("\u00a0"));
    return trim_spaces(replace_character(line, '\t', ' '));
}

static bool add_line(struct ini_file *file, const char *raw, const char *place,
                     struct evac_error *error)
{
    if (starts_with(raw, "\xff\xfe") || starts_with(raw, "\xfe\xff"))
        return FAIL(error, "the file is in UTF-16; save it as UTF-8");
    if (strlen(raw) > LONGEST_LINE)
        return FAIL(error, "the line has over %d characters; " SYNTAX, LONGEST_LINE);
    const char *line = with_plain_spaces(raw);
    if (is_blank_or_comment(line))
        return true;
    if (other_format(line))
        return FAIL(error, "this looks like %s, and --config takes an INI file; " SYNTAX,
                    other_format(line));
    if (*line == '[')
        return add_section(file, line, place, error);
    size_t count = file->sections.count;
    return add_entry(count > 0 ? &file->sections.items[count - 1] : &file->top, line, place, error);
}

bool read_ini(const char *path, struct ini_file *file, struct evac_error *error)
{
    struct input input;
    if (!input_open(&input, path, error))
        return false;
    file->path = file->top.place = path;
    bool good = true;
    for (const char *line; good && (line = input_line(&input));) {
        const char *place = format_text("%s:%zu", path, input.line_number);
        good = add_line(file, line, place, error) || fail_at(place, error);
    }
    if (!input_close(&input, error) || !good)
        return false;
    return file->top.entries.count + file->sections.count > 0 ||
           FAIL(error, "%s sets nothing; " SYNTAX, path);
}

void ini_release(struct ini_file *file)
{
    free(file->top.entries.items);
    FOR_EACH (section, file->sections)
        free(section->entries.items);
    free(file->sections.items);
}
