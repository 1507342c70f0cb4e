#include "model/benchmark.h"

static VECTOR_OF(const struct benchmark *) registered, stand_ins;

const char *setting_values(const struct setting *settings, const struct parameter *parameter)
{
    for (; settings && settings->parameter; settings++)
        if (settings->parameter == parameter)
            return settings->values;
    return NULL;
}

static void add_once(struct settings *settings, const struct parameter *parameter,
                     const char *values)
{
    FOR_EACH (setting, *settings)
        if (setting->parameter == parameter)
            return;
    APPEND(*settings, {parameter, values ? values : "auto"});
}

struct settings benchmark_settings(const struct benchmark *benchmark)
{
    struct settings settings = {0};
    for (const struct setting *setting = benchmark->defaults; setting->parameter; setting++) {
        const struct parameter *parameter = setting->parameter, *companion;
        add_once(&settings, parameter, setting->values);
        for (size_t i = 0; parameter->companions && (companion = parameter->companions(i)); i++)
            add_once(&settings, companion, setting_values(benchmark->defaults, companion));
    }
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
