#include "host/build.h"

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

static const char *program_checksum(void)
{
    FILE *program = open_file("/proc/self/exe", "re");
    if (!program)
        return NULL;
    unsigned char block[16384];
    uLong checksum = 0;
    for (size_t got; (got = fread(block, 1, sizeof block, program)) > 0;)
        checksum = crc32(checksum, block, (uInt)got);
    fclose(program);
    return format_text("%08lx", checksum);
}

struct build *describe_build(void)
{
    const char *commit = sizeof BUILD_COMMIT > 1 ? BUILD_COMMIT : NULL;
    /* Where no commit names the source, the program's own bytes must tell two builds apart. */
    bool is_committed = commit && !strstr(commit, "dirty");
    struct build *build = allocate_lasting(sizeof *build);
    *build = (struct build){
        .version = BUILD_VERSION,
        .commit = commit,
        .compiler = COMPILER,
        .flags = as_utf8(BUILD_FLAGS),
        .optimised = IS_OPTIMISED,
        .checksum = is_committed ? NULL : program_checksum(),
    };
    return build;
}

void add_build_facts(struct facts *facts, const struct build *build)
{
    const struct build *record = build;
    if (record) {
        BUILD_MEMBERS(ADD_FACT)
    }
}

bool same_build(const struct build *a, const struct build *b)
{
    AUTO_FREE struct facts of_a = {0}, of_b = {0};
    add_build_facts(&of_a, a);
    add_build_facts(&of_b, b);
    bool same = of_a.count == of_b.count;
    for (size_t i = 0; same && i < of_a.count; i++)
        same = same_text(of_a.items[i].exact, of_b.items[i].exact);
    return same;
}
