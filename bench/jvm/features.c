#include "jvm/features.h"

#include "base/allocation.h"

/* A JVM lists its experimental flags only once they are unlocked. */
const char *const feature_options[] = {"-Xmx32m",
                                       "-XX:+UnlockExperimentalVMOptions",
                                       "-XX:+PrintFlagsFinal",
                                       "-XshowSettings:properties",
                                       "-version",
                                       NULL};

/* A flag's line is "bool NAME = false {product} {default}". */
struct jvm_features read_features(FILE *output)
{
    static const char release_property[] = " java.specification.version = ";
    struct jvm_features features = {0};
    char *line = NULL;
    for (size_t capacity = 0; read_line(output, &line, &capacity);) {
        const char *property = strstr(line, release_property);
        if (property)
            features.release = (unsigned)strtoul(property + strlen(release_property), NULL, 10);
        if (strstr(line, "bool UseCompressedClassPointers "))
            features.has_class_pointers_flag = true;
        if (strstr(line, "bool UseCompactObjectHeaders ")) {
            features.has_compact_headers_flag = true;
            features.compact_headers_are_experimental = strstr(line, "experimental") != NULL;
        }
    }
    free(line);
    return features;
}

void add_layout_flags(struct texts *flags, struct jvm_features features, enum layout_kind layout)
{
    APPEND(*flags, layout == LAYOUT_WIDE ? "-XX:-UseCompressedOops" : "-XX:+UseCompressedOops");
    if (features.has_class_pointers_flag)
        APPEND(*flags, "-XX:+UseCompressedClassPointers");
    if (features.compact_headers_are_experimental)
        APPEND(*flags, "-XX:+UnlockExperimentalVMOptions");
    if (features.has_compact_headers_flag)
        APPEND(*flags, layout == LAYOUT_COMPACT ? "-XX:+UseCompactObjectHeaders"
                                                : "-XX:-UseCompactObjectHeaders");
    APPEND(*flags, format_text("-XX:ObjectAlignmentInBytes=%d", WORD_BYTES));
}
