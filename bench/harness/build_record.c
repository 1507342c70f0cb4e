#include "harness/records.h"

#include "build_info.h"

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "GCC " __VERSION__
#endif

#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define IS_OPTIMISED true
#else
#define IS_OPTIMISED false
#endif

const char *evacbench_version(void)
{
    return BUILD_VERSION;
}

json_t *build_record(void)
{
    return json_pack("{ss ss? ss so sb}", "version", BUILD_VERSION, "commit",
                     sizeof BUILD_COMMIT > 1 ? BUILD_COMMIT : NULL, "compiler", COMPILER, "flags",
                     json_text(BUILD_FLAGS), "optimised", IS_OPTIMISED);
}
