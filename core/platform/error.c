/* Formatting an error message. */
#include "platform/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(struct evac_error *error, const char *format, ...)
{
    struct evac_error formatted; /* the arguments may quote the message that this one replaces */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    *error = formatted;
}
