#include "sweep/shards.h"

#include <inttypes.h>

bool parse_shard(const char *text, struct shard *shard, struct evac_error *error)
{
    AUTO_FREE struct texts parts = split_text(text, "/");
    double index, count;
    if (parts.count != 2 || !parse_quantity(parts.items[0], UNIT_COUNT, &index) ||
        !parse_quantity(parts.items[1], UNIT_COUNT, &count) || index < 1 || index > count ||
        count > 1e6)
        return FAIL(error, "--shard: '%s' is not K/N with K from 1 to N, such as 2/8", text);
    *shard = (struct shard){(unsigned)index, (unsigned)count};
    return true;
}

/* A key shared by the cases that differ only in what is being compared, such as the engine. */
static const char *comparison_group(const struct bench_case *one_case)
{
    const struct parameter *compared[MAX_PARAMS + 1] = {0};
    size_t count = 0;
    FOR_EACH (param, one_case->params)
        if (param->parameter->is_contested)
            compared[count++] = param->parameter;
    return case_identity(one_case, compared);
}

void take_shard(struct result *result, struct shard shard)
{
    AUTO_FREE struct cases planned = result->cases;
    AUTO_RELEASE(text_numbering_release) struct text_numbering groups = {0};
    uint64_t hash = 0;
    result->cases = (struct cases){0};
    FOR_EACH_VALUE (one_case, planned) {
        hash = hash_text(hash, case_identity(one_case, NULL));
        hash = hash_text(hash, format_text(" %" PRIu64 " %" PRIu64, one_case->effort.samples,
                                           one_case->effort.forks));
        if (text_number(&groups, comparison_group(one_case)) % shard.count == shard.index - 1)
            APPEND(result->cases, one_case);
    }
    result->sweep = (struct sweep_part){format_text("%016" PRIx64, hash), shard.index, shard.count};
}
