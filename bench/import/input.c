#include "import/input.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

int input_peek(struct input *input)
{
    int byte = gzgetc(input->file);
    return byte < 0 ? byte : gzungetc(byte, input->file);
}

bool input_open(struct input *input, const char *path, struct evac_error *error)
{
    input->path = path;
    input->file = same_text(path, "-") ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
    if (!input->file)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    gzbuffer(input->file, 256 * KIB);
    for (const char *mark = "\xef\xbb\xbf"; *mark && input_peek(input) == (unsigned char)*mark;
         mark++)
        gzgetc(input->file);
    while (isspace(input_peek(input)))
        gzgetc(input->file);
    return true;
}

bool input_close(struct input *input, struct evac_error *error)
{
    int code;
    const char *message = gzerror(input->file, &code), *cause = strrchr(message, ':');
    if (code != Z_OK)
        error_format(error, "cannot read %s:%s", input->path, cause ? cause + 1 : message);
    gzclose(input->file);
    return code == Z_OK;
}
