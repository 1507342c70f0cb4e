/* A line of a log as Docker, journald or a shipper stores it: a JSON object with a message. */
#pragma once

#include "import/lines/line_prefix.h"

#include <stdbool.h>

struct json_record {
    char *message; /* the caller frees it */
    bool is_stderr;
    bool is_partial; /* a field says that the line goes on in the next record */
    bool is_dockers; /* then only a newline in the message ends the line */
};

/* Adds the fields that name the writer to `origin`. False, with nothing done, for other text. */
bool read_json_record(const char *text, struct json_record *record, struct origin *origin);

bool is_json_record(const char *text);
