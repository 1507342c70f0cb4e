#include "model/benchmark.h"

#include "model/counting/instrument.h"

static VECTOR_OF(const struct benchmark *) registered, stand_ins;

const char *setting_values(const struct setting *settings, const struct parameter *parameter)
{
    for (; settings && settings->parameter; settings++)
        if (settings->parameter == parameter)
            return settings->values;
    return NULL;
}

static bool is_companion(const struct parameter *owner, const struct parameter *parameter)
{
    for (size_t i = 0; owner->companions(i); i++)
        if (owner->companions(i) == parameter)
            return true;
    return false;
}

/* The last setting, from the owner's on, that is of the owner or of one of its companions. */
static const struct setting *last_related(const struct setting *owner)
{
    const struct setting *last = owner;
    for (const struct setting *setting = owner; setting->parameter; setting++)
        if (is_companion(owner->parameter, setting->parameter))
            last = setting;
    return last;
}

static void add_unlisted_companions(struct settings *settings, const struct parameter *owner,
                                    const struct setting *defaults)
{
    for (size_t i = 0; owner->companions(i); i++)
        if (!setting_values(defaults, owner->companions(i)))
            APPEND(*settings, {owner->companions(i), "auto"});
}

struct settings benchmark_settings(const struct benchmark *benchmark)
{
    struct settings settings = {0};
    for (const struct setting *setting = benchmark->defaults; setting->parameter; setting++) {
        APPEND(settings, *setting);
        for (const struct setting *owner = benchmark->defaults; owner <= setting; owner++)
            if (owner->parameter->companions && last_related(owner) == setting)
                add_unlisted_companions(&settings, owner->parameter, benchmark->defaults);
    }
    if (benchmark->counted)
        APPEND(settings, {&instrument_parameter, "none"});
    return settings;
}

void register_benchmarks(const struct benchmark *const *benchmarks)
{
    for (; *benchmarks; benchmarks++)
        APPEND(registered, *benchmarks);
}

const struct benchmark *benchmark_at(size_t index)
{
    return index < registered.count ? registered.items[index] : NULL;
}

static DEFINE_NAMES(benchmark_name_at, benchmark_at);
const struct choices benchmark_choices = {.name_at = benchmark_name_at};

const struct benchmark *benchmark_named(const char *name)
{
    return benchmark_at(choice_index(benchmark_choices, name));
}

const struct benchmark *stored_benchmark(const char *name)
{
    static const struct column only_the_pause[] = {{PAUSE_METRIC(PAUSE_NS), "pause"}, {0}};
    if (benchmark_named(name))
        return benchmark_named(name);
    FOR_EACH_VALUE (stand_in, stand_ins)
        if (same_text(stand_in->name, name))
            return stand_in;
    struct benchmark *stand_in = allocate_lasting(sizeof *stand_in);
    *stand_in = (struct benchmark){.name = keep_text(name), .columns = only_the_pause};
    APPEND(stand_ins, stand_in);
    return stand_in;
}
