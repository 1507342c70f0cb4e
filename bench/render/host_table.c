#include "render/host_table.h"

static struct facts facts_of(const struct result *result, bool with_command)
{
    struct facts facts = {0};
    if (with_command) {
        APPEND(facts, texts_fact("command", result->command));
        APPEND(facts, text_fact("date", *result->date ? result->date : NULL));
    }
    add_host_facts(&facts, result->host);
    add_build_facts(&facts, result->build);
    return facts;
}

/* NULL if it is not there. */
static const char *fact_text(const struct facts *facts, const char *key)
{
    FOR_EACH (fact, *facts)
        if (same_text(fact->key, key))
            return fact->text;
    return NULL;
}

struct table host_table(const struct results *results, bool differences_only)
{
    AUTO_FREE struct facts *columns = allocate(results->count, sizeof *columns);
    AUTO_FREE struct texts keys = {0};
    for (size_t i = 0; i < results->count; i++) {
        columns[i] = facts_of(results->items[i], !differences_only);
        FOR_EACH (fact, columns[i])
            texts_include(&keys, fact->key);
    }

    struct table table = {.title = "Host and build"};
    FOR_EACH_VALUE (key, keys) {
        bool differs = false;
        for (size_t i = 0; i < results->count; i++)
            differs |= !same_text(fact_text(&columns[i], key), fact_text(&columns[0], key));
        if (differences_only && !differs)
            continue;
        table_add_row(&table);
        table_set_cell(&table, "", key);
        for (size_t i = 0; i < results->count; i++)
            table_set_cell(&table, results->items[i]->source, fact_text(&columns[i], key));
    }
    for (size_t i = 0; i < results->count; i++)
        free(columns[i].items);
    return table;
}
