/* Showing and comparing hosts. */
#include "host/host.h"

#include "base/units.h"

#include <math.h>

static struct fact caches_fact(const char *key, struct host_caches caches)
{
    const char *text = NULL, *exact = "";
    FOR_EACH (cache, caches) {
        append_text(&text, ", ", "L%g %g x %s", cache->level, cache->count,
                    show_quantity(cache->size_bytes, UNIT_BYTES));
        append_text(&exact, ", ", "%g %g %.15g %g", cache->level, cache->count, cache->size_bytes,
                    cache->shared_by_cpus);
    }
    return (struct fact){key, text ? text : "-", .exact = exact};
}

static void add_topology_facts(struct facts *facts, const struct host_topology *record)
{
    TOPOLOGY_MEMBERS(ADD_FACT)
}

/* It is compared as a whole, but shown part by part, so it has no text. */
static struct fact topology_fact(const char *key, struct host_topology topology)
{
    AUTO_FREE struct facts parts = {0};
    add_topology_facts(&parts, &topology);
    const char *exact = "";
    FOR_EACH (part, parts)
        append_text(&exact, " ", "%s", part->exact);
    return (struct fact){key, .exact = exact};
}

static void add_members(struct facts *facts, const struct host *record)
{
    HOST_MEMBERS(ADD_FACT)
}

void add_host_facts(struct facts *facts, const struct host *host)
{
    AUTO_FREE struct facts members = {0};
    if (host)
        add_members(&members, host);
    FOR_EACH (fact, members) {
        if (fact->text)
            APPEND(*facts, *fact);
        else
            add_topology_facts(facts, &host->topology);
    }
}

const char *host_differences(const struct host *before, const struct host *after)
{
    if (!before || !after)
        return NULL;
    /* The kernel keeps a little more or less memory for itself from one boot to the next. */
    struct host later = *after;
    if (fabs(after->memory_bytes / before->memory_bytes - 1) < 0.01)
        later.memory_bytes = before->memory_bytes;

    AUTO_FREE struct facts old_facts = {0}, new_facts = {0};
    add_members(&old_facts, before);
    add_members(&new_facts, &later);
    const char *text = NULL;
    for (size_t i = 0; i < old_facts.count; i++) {
        struct fact was = old_facts.items[i], is = new_facts.items[i];
        if (same_text(was.exact, is.exact))
            continue;
        append_text(&text, ", ", "%s", was.key);
        if (was.is_text && is.is_text)
            append_text(&text, " ", "(%s against %s)", was.text, is.text);
    }
    return text;
}

bool same_hardware(const struct host *a, const struct host *b)
{
    if (!a || !b)
        return false;
    struct host with_hardware_of_b = *a;
    with_hardware_of_b.architecture = b->architecture;
    with_hardware_of_b.cpu_model = b->cpu_model;
    with_hardware_of_b.caches = b->caches;
    with_hardware_of_b.topology = b->topology;
    return !host_differences(a, &with_hardware_of_b);
}
