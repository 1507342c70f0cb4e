#include "base/input.h"

#include "base/path.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

int input_peek(struct input *input)
{
    int byte = gzgetc(input->file);
    return byte < 0 ? byte : gzungetc(byte, input->file);
}

bool input_open(struct input *input, const char *path, struct evac_error *error)
{
    input->path = path;
    input->unread = input->end = input->buffer;
    int descriptor = open_for_reading(path);
    if (descriptor < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    input->file = gzdopen(descriptor, "r");
    require_memory(input->file != NULL);
    gzbuffer(input->file, 256 * KIB);
    for (const char *mark = "\xef\xbb\xbf"; *mark && input_peek(input) == (unsigned char)*mark;
         mark++)
        gzgetc(input->file);
    while (isspace(input_peek(input)) && input->end < input->buffer + sizeof input->buffer / 2)
        *input->end++ = (char)gzgetc(input->file);
    return true;
}

char *input_line(struct input *input)
{
    *input->end = '\0';
    size_t length = strcspn(input->unread, "\r\n");
    if (input->unread + length == input->end) {
        memmove(input->buffer, input->unread, length);
        int got = gzread(input->file, input->buffer + length,
                         (unsigned)(sizeof input->buffer - 1 - length));
        input->unread = input->buffer;
        input->end = input->buffer + length + (got > 0 ? got : 0);
        *input->end = '\0';
        length = strcspn(input->unread, "\r\n");
    }
    if (input->unread == input->end)
        return NULL;
    char *line = input->unread;
    line[length] = '\0';
    input->unread += length + (line + length < input->end);
    return line;
}

bool input_close(struct input *input, struct evac_error *error)
{
    int code;
    const char *message = gzerror(input->file, &code), *cause = strrchr(message, ':');
    require_memory(code != Z_MEM_ERROR);
    if (code != Z_OK)
        error_format(error, "cannot read %s:%s", input->path, cause ? cause + 1 : message);
    gzclose(input->file);
    return code == Z_OK;
}
