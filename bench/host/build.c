#include "host/records.h"

#include "build_info.h"

#include <zlib.h>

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

/* Where no commit names the source, the program's own bytes must tell two builds apart. */
static json_t *program_checksum(void)
{
    FILE *program = sizeof BUILD_COMMIT > 1 && !strstr(BUILD_COMMIT, "dirty")
                        ? NULL
                        : open_file("/proc/self/exe", "re");
    if (!program)
        return json_null();
    unsigned char block[16384];
    uLong checksum = 0;
    for (size_t got; (got = fread(block, 1, sizeof block, program)) > 0;)
        checksum = crc32(checksum, block, (uInt)got);
    fclose(program);
    return json_sprintf("%08lx", checksum);
}

json_t *build_record(void)
{
    return json_pack("{ss ss? ss so sb so}", "version", BUILD_VERSION, "commit",
                     sizeof BUILD_COMMIT > 1 ? BUILD_COMMIT : NULL, "compiler", COMPILER, "flags",
                     json_text(BUILD_FLAGS), "optimised", IS_OPTIMISED, "checksum",
                     program_checksum());
}
