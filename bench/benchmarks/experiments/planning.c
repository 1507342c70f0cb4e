#include "benchmarks/experiments/planning.h"

#include "analysis/judging.h"
#include "results/result_file.h"

#include <stdlib.h>

struct planner {
    const struct sweep_request *request;
    const struct machine *machine;
    json_t *taken; /* the keys of the parameters that some run has a use for */
    struct evac_error *error;
};

/* NULL if the machine has enough. Free it. */
static char *unmet_needs(const struct experiment *experiment, const struct machine *machine)
{
    const struct topology *topology = machine->topology;
    unsigned cores = (unsigned)min_size(topology->core_count, machine->usable_cpus), nodes = 0;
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

/* Reads "copy --shape tree --live 8M". */
static const struct benchmark *read_run(const char *run, json_t *given)
{
    char *words = format_text("%s", run), *rest = words;
    const struct benchmark *benchmark = benchmark_named(strsep(&rest, " "));
    while (rest) {
        char *key = strsep(&rest, " ") + strlen("--");
        for (char *dash = key; (dash = strchr(dash, '-'));)
            *dash = '_';
        set_text(given, key, strsep(&rest, " "));
    }
    free(words);
    return benchmark;
}

static void append_for_shell(char **command, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/%=";
    const char *quote = *word && word[strspn(word, plain)] == '\0' ? "" : "'";
    append_text(command, " ", "%s", quote);
    for (; *word; word++)
        append_text(command, "", *word == '\'' ? "'\\%c'" : "%c", *word);
    append_text(command, "", "%s", quote);
}

static json_t *spell_command(const struct benchmark *benchmark, json_t *given, bool oversubscribe)
{
    char *command = format_text("evacbench run %s", benchmark->name);
    const char *key;
    json_t *list;
    json_object_foreach (given, key, list) {
        append_text(&command, " ", "--%s", option_name(key).text);
        append_for_shell(&command, json_string_value(list));
    }
    json_t *text = json_sprintf("%s%s", command, oversubscribe ? " --oversubscribe" : "");
    free(command);
    return text;
}

/* Takes from `given` what none of the cases has a use for. */
static bool add_cases(const struct planner *planner, const struct benchmark *benchmark,
                      json_t *given, json_t *cases)
{
    json_t *names = json_pack("[s]", benchmark->name), *list;
    struct sweep_request request = {names, given, .oversubscribe = planner->request->oversubscribe,
                                    .taken = json_object()};
    json_t *planned = plan_sweep(&request, planner->machine, planner->error);
    json_array_extend(cases, planned);
    const char *key;
    void *next;
    json_object_foreach_safe (given, next, key, list)
        if (!json_object_get(request.taken, key))
            json_object_del(given, key);
    bool good = planned != NULL;
    json_decref(planned);
    json_decref(request.taken);
    json_decref(names);
    return good;
}

/* `cases` is NULL for a run that is only to be shown. */
static bool add_run(const struct planner *planner, const char *run, json_t *entry, json_t *cases)
{
    json_t *given = json_object(), *list;
    const struct benchmark *benchmark = read_run(run, given);
    const char *key;
    bool good = true;
    if (get_flag(entry, "with_java") || !same_text(benchmark->name, JAVA_BENCHMARK)) {
        json_object_foreach ((json_t *)planner->request->given, key, list)
            if (setting_values(benchmark->defaults, key))
                json_object_set(given, key, list);
        good = !cases || add_cases(planner, benchmark, given, cases);
        json_object_update(planner->taken, given);
        json_array_append_new(array_member(entry, "commands"),
                              spell_command(benchmark, given, planner->request->oversubscribe));
    }
    json_decref(given);
    return good;
}

static bool add_experiment(const struct planner *planner, const struct experiment *experiment,
                           json_t *result)
{
    char *needs = unmet_needs(experiment, planner->machine);
    json_t *entry = json_pack(
        "{ss ss ss ss ss so sb}", "name", experiment->name, "claim", experiment->summary, "source",
        experiment->source, "published", experiment->published, "departure", experiment->departure,
        "needs", json_text(needs), "with_java", get_text(planner->request->given, "java") != NULL);
    json_array_append_new(array_member(result, "experiments"), entry);
    json_t *cases = !needs || planner->request->oversubscribe ? json_array() : NULL, *one_case;
    free(needs);

    bool good = true;
    for (const char *const *run = experiment->runs; good && *run; run++)
        good = add_run(planner, *run, entry, cases);
    good = good && check_comparable(experiment, cases, planner->error);
    size_t i;
    json_array_foreach (cases, i, one_case)
        set_text(one_case, "experiment", experiment->name);
    json_array_extend(cases_in(result), cases);
    json_decref(cases);
    return good || FAIL(planner->error, "%s: %s", experiment->name, planner->error->message);
}

bool plan_experiments(json_t *result, const struct sweep_request *request,
                      const struct machine *machine, struct evac_error *error)
{
    struct planner planner = {request, machine, json_object(), error};
    json_t *wanted = json_object(), *value;
    const char *key;
    size_t i;
    bool good = true;
    json_array_foreach (request->benchmarks, i, value) {
        const char *name = json_string_value(value);
        good = good && (experiment_named(name) ||
                        fail_unknown(error, "experiment", name, experiment_names));
        json_object_set(wanted, name, json_true());
    }
    for (i = 0; good && experiment_at(i); i++)
        if (json_object_size(wanted) == 0 || json_object_get(wanted, experiment_at(i)->name))
            good = add_experiment(&planner, experiment_at(i), result);
    json_object_foreach ((json_t *)request->given, key, value)
        good = good &&
               (json_object_get(planner.taken, key) ||
                FAIL(error,
                     "--%s applies to none of these experiments; --dry-run shows their commands",
                     option_name(key).text));
    json_decref(wanted);
    json_decref(planner.taken);
    return good;
}
