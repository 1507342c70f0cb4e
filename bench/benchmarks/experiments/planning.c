#include "benchmarks/experiments/planning.h"

#include "analysis/judging.h"
#include "base/path.h"
#include "benchmarks/experiments/registry.h"
#include "jvm/java.h"

struct planner {
    const struct sweep_request *request;
    const struct machine *machine;
    struct params taken; /* the parameters that some run has a use for */
    struct evac_error *error;
};

/* NULL if the machine has enough. */
static const char *unmet_needs(const struct experiment *experiment, const struct machine *machine)
{
    const struct topology *topology = machine->topology;
    unsigned cores =
                 (unsigned)min_size(topology_of_kind(topology, 0).core_count, machine->usable_cpus),
             nodes = 0;
    for (unsigned i = 0; i < topology->cpu_nodes.count; i++)
        nodes += node_list_find(&topology->memory_nodes, topology->cpu_nodes.ids[i]) <
                 topology->memory_nodes.count;
    if (cores >= experiment->cores && (experiment->nodes <= 1 || nodes >= experiment->nodes))
        return NULL;
    if (experiment->nodes > 1)
        return format_text("%u cores on %u NUMA nodes; this process has %u on %u",
                           experiment->cores, experiment->nodes, cores, nodes);
    return format_text("%u cores; this process has %u", experiment->cores, cores);
}

/* The run's own comma lists, overridden by those of the user's that its benchmark takes. */
static struct params options_of(const struct experiment_run *run, const struct params *given)
{
    struct params options = {0};
    for (const struct setting *setting = run->settings; setting->parameter; setting++)
        set_param(&options, setting->parameter, text_value(setting->values));
    AUTO_FREE struct settings accepted = benchmark_settings(run->benchmark);
    FOR_EACH (option, *given)
        FOR_EACH (setting, accepted)
            if (setting->parameter == option->parameter)
                set_param(&options, option->parameter, option->value);
    return options;
}

static const char *spell_command(const struct benchmark *benchmark, const struct params *options,
                                 bool oversubscribe)
{
    const char *command = format_text("evacbench run %s", benchmark->name);
    FOR_EACH (option, *options)
        append_text(&command, " ", "--%s %s", option_name(option->parameter),
                    quote_for_shell(option->parameter->is_path ? unescape_path(option->value.text)
                                                               : option->value.text));
    return oversubscribe ? format_text("%s --oversubscribe", command) : command;
}

/* Drops from `options` those that none of the cases has a use for. */
static bool add_cases(const struct planner *planner, const struct benchmark *benchmark,
                      struct params *options, struct cases *cases)
{
    const char *name = benchmark->name;
    struct params given = *options, taken = {0};
    struct sweep_request request = {&(struct texts){&name, 1, 1}, &given,
                                    .oversubscribe = planner->request->oversubscribe,
                                    .taken = &taken};
    if (!plan_sweep(&request, planner->machine, cases, planner->error))
        return false;
    FOR_EACH (option, given)
        if (!has_param(&taken, option->parameter))
            DROP_PARAMS(options, option->parameter);
    return true;
}

/* The comma list that the run has if no option is given. NULL if the parameter has no default. */
static const char *recipe_values(const struct experiment_run *run,
                                 const struct parameter *parameter)
{
    for (const struct setting *setting = run->settings; setting->parameter; setting++)
        if (setting->parameter == parameter)
            return setting->values;
    AUTO_FREE struct settings defaults = benchmark_settings(run->benchmark);
    FOR_EACH (setting, defaults)
        if (setting->parameter == parameter)
            return setting->values;
    return NULL;
}

/* --java changes no recipe: it names the JVMs that a recipe asks for. */
static void add_recipe_changes(const struct experiment_run *run, const struct params *options,
                               struct texts *changes)
{
    FOR_EACH (option, *options) {
        const char *recipe = recipe_values(run, option->parameter);
        if (option->parameter != &java_parameter && !same_text(recipe, option->value.text))
            texts_include(
                changes, format_text("--%s %s instead of %s", option_name(option->parameter),
                                     as_utf8(option->value.text), recipe ? recipe : "the default"));
    }
}

/* Adds their commands to the outcome and, if the machine can run them, their cases to `cases`. */
static bool add_runs(struct planner *planner, const struct experiment *experiment,
                     struct experiment_outcome *outcome, struct cases *cases)
{
    bool oversubscribe = planner->request->oversubscribe;
    for (const struct experiment_run *run = experiment->runs; run->benchmark; run++) {
        if (needs_java(run->benchmark) && !outcome->with_java)
            continue;
        struct params options = options_of(run, planner->request->given);
        bool will_run = !outcome->needs || oversubscribe;
        if (will_run && !add_cases(planner, run->benchmark, &options, cases))
            return false;
        FOR_EACH (option, options)
            set_param(&planner->taken, option->parameter, option->value);
        APPEND(outcome->commands, spell_command(run->benchmark, &options, oversubscribe));
        add_recipe_changes(run, &options, &outcome->recipe_changes);
    }
    if (outcome->needs && oversubscribe)
        APPEND(outcome->recipe_changes, "--oversubscribe instead of the hardware that it needs");
    return true;
}

static bool add_experiment(struct planner *planner, const struct experiment *experiment,
                           struct result *result)
{
    APPEND(result->experiments,
           {
               .name = experiment->name,
               .claim = experiment->summary,
               .source = experiment->source,
               .published = experiment->published,
               .departure = experiment->departure,
               .needs = unmet_needs(experiment, planner->machine),
               .with_java = has_param(planner->request->given, &java_parameter),
           });
    struct experiment_outcome *outcome = &result->experiments.items[result->experiments.count - 1];
    for (const struct citation *citation = experiment->citations; citation->title; citation++)
        APPEND(outcome->citations, *citation);
    AUTO_FREE struct cases cases = {0};
    if (!add_runs(planner, experiment, outcome, &cases) ||
        !check_comparable(experiment, &cases, planner->error))
        return FAIL(planner->error, "%s: %s", experiment->name, planner->error->message);
    FOR_EACH_VALUE (one_case, cases) {
        one_case->experiment = experiment->name;
        APPEND(result->cases, one_case);
    }
    return true;
}

bool plan_experiments(struct result *result, const struct sweep_request *request,
                      const struct machine *machine, struct evac_error *error)
{
    const struct texts *names = request->benchmarks;
    FOR_EACH_VALUE (name, *names)
        if (!experiment_named(name))
            return fail_unknown(error, "experiment", name, experiment_choices);

    struct planner planner = {request, machine, .error = error};
    const struct experiment *experiment;
    for (size_t i = 0; (experiment = experiment_at(i)); i++) {
        bool is_wanted = names->count == 0 || texts_contain(names, experiment->name);
        if (is_wanted && !add_experiment(&planner, experiment, result))
            return false;
    }
    FOR_EACH (option, *request->given)
        if (!has_param(&planner.taken, option->parameter))
            return FAIL(error,
                        "--%s applies to none of these experiments; --dry-run shows their commands",
                        option_name(option->parameter));
    return true;
}
