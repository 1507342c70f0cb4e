/* The `list` command. */
#include "cli/arguments.h"

#include "benchmarks/experiments/registry.h"
#include "engine/engine.h"
#include "model/counting/instrument.h"
#include "render/terminal.h"
#include "trial/counter_metrics.h"

/* A name, padded to `width`, and what it is. */
static void print_entry(const char *indent, int width, const char *name, const char *text)
{
    print_wrapped(stdout, format_text("%s%-*s ", indent, width, name),
                  *or_empty(text) ? text : "-");
}

static void print_settings(const char *heading, const struct setting *settings)
{
    enum { INDENT = 4 };
    int column = printf("%*s%s:", INDENT, "", heading);
    for (; settings->parameter; settings++) {
        const char *text =
            format_text(" --%s %s", option_name(settings->parameter), settings->values);
        if (column + text_width(text) > TERMINAL_COLUMNS)
            column = printf("\n%*s", INDENT + 2, "") - 1;
        column += printf("%s", text);
    }
    putchar('\n');
}

static void print_benchmark(const struct benchmark *benchmark)
{
    putchar('\n');
    print_wrapped(stdout, format_text("  %s: ", benchmark->name), benchmark->summary);
    AUTO_FREE struct settings defaults = benchmark_settings(benchmark);
    APPEND(defaults, {0});
    print_settings("defaults", defaults.items);
    for (const struct study *study = benchmark->studies; study && study->name; study++)
        print_settings("and a study", study->settings);
    if (benchmark->quick)
        print_settings("--preset quick", benchmark->quick);
    if (benchmark->full)
        print_settings("--preset full", benchmark->full);
    if (benchmark->counted)
        print_settings("--instrument callgrind", benchmark->counted);
    for (const struct column *column = benchmark->columns; column->metric; column++)
        print_entry("      ", 24, column->metric->key,
                    format_text("%s%s", column->metric->help,
                                column == benchmark->columns ? " (headline)" : ""));
}

static void print_parameter(const struct parameter *parameter)
{
    const char *text = parameter->summary;
    if (parameter->max > 0)
        append_text(&text, " ", "[%s to %s]", spell_quantity(parameter->min, parameter->unit),
                    spell_quantity(parameter->max, parameter->unit));
    print_entry("  --", 16, option_name(parameter), text);
    struct name choice;
    for (size_t i = 0; (choice = choice_at(parameter->choices, i)).name; i++)
        print_entry("      ", 14, choice.name, choice.summary);
}

static void print_metric(const char *key, const char *help)
{
    print_entry("  ", 34, key, help);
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
        print_entry("  ", 16, experiment_at(i)->name, experiment_at(i)->summary);

    puts("\nParameters\n");
    for (size_t i = 0; option_parameter_at(i); i++)
        print_parameter(option_parameter_at(i));

    puts("\nMetrics of a pause\n");
    for (enum metric_id id = 0; id < METRIC_COUNT; id++)
        print_metric(pause_metrics[id].key, pause_metrics[id].help);
    for (size_t i = 0; engine_at(i); i++) {
        const struct engine_term *counters = engine_at(i)->counters;
        for (size_t c = 0; c < MAX_ENGINE_COUNTERS && counters[c].name; c++)
            print_metric(format_text("%s.%s", engine_at(i)->name, counters[c].name),
                         counters[c].help);
    }
    puts("\nCounters, in every sample: summed over the workers and the coordinator\n");
    for (size_t i = 0; counter_metrics[i]; i++)
        print_metric(counter_metrics[i]->key, counter_metrics[i]->help);
    puts("\nCounts, with --instrument callgrind\n");
    for (const struct column *column = counted_columns; column->metric; column++)
        print_metric(column->metric->key, column->metric->help);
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
