/* Reporting a failed assertion through the C library, whatever NDEBUG says. */
#undef NDEBUG
#include "platform/assertions.h"

#include <assert.h>

void assertion_failed(const char *condition, const char *file, unsigned line, const char *function)
{
    __assert_fail(condition, file, line, function);
}
