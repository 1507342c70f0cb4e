#include "cli/arguments.h"

#include "benchmarks/experiments/experiment.h"
#include "engine/engine.h"
#include "host/counters.h"
#include "record/metrics.h"

#include <string.h>

static void print_settings(const char *heading, const struct setting *settings)
{
    enum { INDENT = 4, WIDTH = 80 };
    int column = printf("%*s%s:", INDENT, "", heading);
    for (const struct setting *first = settings; settings->key; settings++) {
        if (!same_text(setting_values(first, settings->key), settings->values))
            continue;
        if (column > WIDTH)
            column = printf("\n%*s", INDENT + 2, "") - 1;
        column += printf(" --%s %s", option_name(settings->key).text, settings->values);
    }
    putchar('\n');
}

static void print_benchmark(const struct benchmark *benchmark)
{
    printf("\n  %s: %s\n", benchmark->name, benchmark->summary);
    print_settings("defaults", benchmark->defaults);
    for (const struct study *study = benchmark->studies; study && study->name; study++)
        print_settings("and a study", study->settings);
    if (benchmark->quick)
        print_settings("--preset quick", benchmark->quick);
    if (benchmark->full)
        print_settings("--preset full", benchmark->full);
    for (const struct bench_metric *metric = benchmark->metrics; metric->key; metric++)
        printf("      %-24s %s%s\n", metric->key,
               metric->help ? metric->help : metric_infos[metric_id_named(metric->key)].help,
               metric == benchmark->metrics ? " (headline)" : "");
}

static void print_parameter(const struct parameter *parameter)
{
    printf("  --%-16s %s", option_name(parameter->key).text, parameter->summary);
    if (parameter->max > 0)
        printf(" [%s to %s]", spell_quantity(parameter->min, parameter->unit).text,
               spell_quantity(parameter->max, parameter->unit).text);
    putchar('\n');
    for (size_t i = 0; parameter->choices && parameter->choices(i).name; i++)
        printf("      %-14s %s\n", parameter->choices(i).name, parameter->choices(i).summary);
}

static enum exit_status run(const struct arguments *arguments, struct evac_error *error)
{
    (void)arguments;
    (void)error;
    puts("Benchmarks, with their default sweeps and their metrics");
    for (size_t i = 0; benchmark_at(i); i++)
        print_benchmark(benchmark_at(i));

    puts("\nExperiments, for 'evacbench reproduce'\n");
    for (size_t i = 0; experiment_at(i); i++)
        printf("  %-16s %s\n", experiment_at(i)->name, experiment_at(i)->summary);

    puts("\nParameters\n");
    for (size_t i = 0; parameter_at(i); i++)
        print_parameter(parameter_at(i));

    puts("\nMetrics of a pause\n");
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++)
        printf("  %-34s %s\n", metric_infos[metric].key, metric_infos[metric].help);
    for (size_t i = 0; engine_at(i); i++) {
        const struct engine_term *counters = engine_at(i)->counters;
        for (size_t c = 0; c < MAX_ENGINE_COUNTERS && counters[c].name; c++)
            printf("  %s.%-*s %s\n", engine_at(i)->name, 33 - (int)strlen(engine_at(i)->name),
                   counters[c].name, counters[c].help);
    }
    puts("\nCounters, in every sample: summed over the workers and the coordinator\n");
    for (size_t i = 0; counter_names(i).name; i++)
        printf("  %-34s %s\n", counter_names(i).name, counter_names(i).summary);
    printf("  %-34s %s\n", "reference_ns",
           "a fixed loop just after it, as the mean over the workers");
    return EXIT_DONE;
}

const struct command list_command = {
    .name = "list",
    .summary = "show the benchmarks, experiments, parameters and metrics",
    .details = "Shows each benchmark with its default sweep, each parameter with its choices or\n"
               "limits, and what each metric means.\n",
    .examples = "  evacbench list | grep waste\n",
    .run = run,
};
