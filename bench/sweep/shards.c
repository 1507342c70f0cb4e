#include "sweep/shards.h"

#include "platform/random.h"

#include <inttypes.h>
#include <stdlib.h>

bool parse_shard(const char *text, struct shard *shard, struct evac_error *error)
{
    char *index_text = format_text("%s", text), *slash = strchr(index_text, '/');
    double index = 0, count = 0;
    if (slash)
        *slash = '\0';
    bool good = slash && parse_quantity(index_text, UNIT_COUNT, &index) &&
                parse_quantity(slash + 1, UNIT_COUNT, &count) && index >= 1 && index <= count &&
                count <= 1e6;
    free(index_text);
    if (good)
        *shard = (struct shard){(unsigned)index, (unsigned)count};
    return good || FAIL(error, "--shard: '%s' is not K/N with K from 1 to N, such as 2/8", text);
}

static uint64_t fold_text(uint64_t hash, char *owned)
{
    for (const char *at = owned; *at; at++)
        hash = mix_bits(hash + (unsigned char)*at);
    free(owned);
    return hash;
}

static char *rivalry_of(const json_t *one_case)
{
    static const char *const contested[] = {"engine", "terminator", "merge", "redirty"};
    json_t *copy = json_deep_copy(one_case);
    for (size_t i = 0; i < COUNT_OF(contested); i++)
        json_object_del(params_of(copy), contested[i]);
    char *identity = case_identity(copy, NULL);
    json_decref(copy);
    return identity;
}

void take_shard(json_t *result, struct shard shard)
{
    json_t *kept = json_array(), *rivalries = json_object(), *one_case;
    uint64_t hash = 0;
    size_t i;
    json_array_foreach (json_object_get(result, "cases"), i, one_case) {
        hash = fold_text(hash, case_identity(one_case, NULL));
        hash = fold_text(hash, canonical_text(json_object_get(one_case, "effort")));
        char *rivalry = rivalry_of(one_case);
        if (!json_object_get(rivalries, rivalry))
            set_count(rivalries, rivalry, json_object_size(rivalries));
        if (get_count(rivalries, rivalry) % shard.count == shard.index - 1)
            json_array_append(kept, one_case);
        free(rivalry);
    }
    json_object_set_new(result, "sweep",
                        json_pack("{so si si}", "id", json_sprintf("%016" PRIx64, hash), "shard",
                                  (int)shard.index, "shards", (int)shard.count));
    json_object_set_new(result, "cases", kept);
    json_decref(rivalries);
}
