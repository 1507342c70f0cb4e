/* The lines in which a HotSpot JVM gives its version. */
#include "import/logs/log_reader.h"

#include <ctype.h>

/* NULL unless a version starts there, and `end` follows it. */
static const char *version_before(const char *text, const char *end)
{
    enum { LONGEST = 80 };
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("._+-", text[length])))
        length++;
    if (!isdigit((unsigned char)*text) || length > LONGEST || !starts_with(text + length, end))
        return NULL;
    return format_text("%.*s", (int)length, text);
}

/* "Version: 17.0.10+7-LTS (release)", which gc+init has from JDK 15. An application may print
 * something like it. */
static const char *version_at_init(const char *line, const char *label)
{
    const char *text = label + strlen("Version: ");
    bool starts_message = label == line || (label - line >= 2 && starts_with(label - 2, "] "));
    if (!starts_message || !(read_decimal(text, NULL) >= 15) ||
        !(ends_with(text, " (release)") || ends_with(text, "debug)")))
        return NULL;
    return version_before(text, " (");
}

void read_jvm_version(struct log_reader *reader, const char *line)
{
    const char *at, *version = NULL;
    if ((at = find_text(line, "Version: ")))
        version = version_at_init(line, at);
    else if ((at = find_text(line, "JRE (")) && strstr(line, " VM (")) /* -Xloggc's first line */
        version = version_before(at + strlen("JRE ("), ")");
    else if (!reader->jvm_version && !reader->run && /* -showversion, as the JVM starts */
             (starts_with(line, "openjdk version \"") || starts_with(line, "java version \"")))
        version = version_before(strchr(line, '"') + 1, "\"");
    if (version)
        reader->jvm_version = version;
}
