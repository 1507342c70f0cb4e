#include "sweep/sweep.h"

#include <stdlib.h>

struct planner {
    const struct sweep_request *request;
    const struct machine *machine;

    json_t *cases;
    json_t *planned; /* their identities */
    json_t *taken;   /* the keys of the parameters that some case has a use for */
    struct evac_error *error;
};

static DEFINE_NAME_TABLE(benchmark_names, benchmark_at);

struct name preset_names(size_t index)
{
    static const struct name names[] = {{"quick", NULL}, {"full", NULL}, {0}};
    return names[index];
}

static bool check_resources(const struct planner *planner, const struct benchmark *benchmark,
                            const json_t *params)
{
    const struct machine *machine = planner->machine;
    unsigned workers = (unsigned)get_count(params, "workers");
    if (workers > machine->allowed_cpus && !planner->request->oversubscribe)
        return FAIL(planner->error,
                    "%u workers is more than the %u CPUs allowed; --oversubscribe runs it anyway",
                    workers, machine->allowed_cpus);

    uint64_t bytes = benchmark->memory_bytes(params);
    if (bytes > machine->available_bytes)
        return FAIL(planner->error, "this needs about %s of memory, but the %s %s",
                    show_quantity((double)bytes, UNIT_BYTES).text,
                    machine->available_bytes == machine->cgroup.memory_bytes
                        ? "cgroup's limit is"
                        : "memory available is",
                    show_quantity((double)machine->available_bytes, UNIT_BYTES).text);
    return true;
}

/* `choice` holds one value of every parameter. */
static bool add_case(struct planner *planner, const struct benchmark *benchmark,
                     const struct study *study, json_t *choice)
{
    json_t *one_case = json_pack("{ss s{} s{}}", "benchmark", benchmark->name, "params", "effort");
    json_t *params = params_of(one_case), *value;
    const char *key;
    json_object_foreach (choice, key, value) {
        bool is_effort = parameter_named(key)->is_effort;
        if (!json_is_null(value))
            json_object_set(is_effort ? object_member(one_case, "effort") : params, key, value);
        if (is_effort || json_is_null(value))
            json_object_set(planner->taken, key, json_true());
    }
    if (study)
        set_text(one_case, "study", study->name);

    bool good =
        (!benchmark->resolve || benchmark->resolve(params, planner->machine, planner->error)) &&
        check_resources(planner, benchmark, params);
    json_object_update(planner->taken, params);
    char *identity = good ? case_identity(one_case, NULL) : spell_parameters(params);
    if (!good) {
        error_format(planner->error, "%s\n  in the case: %s %s", planner->error->message,
                     benchmark->name, identity);
        if (study)
            error_format(planner->error, "%s\n  which the default sweep adds, unless --%s is given",
                         planner->error->message, option_name(study->settings[0].key).text);
    } else if (!json_object_get(planner->planned, identity)) {
        json_object_set(planner->planned, identity, json_true());
        json_array_append(planner->cases, one_case);
    }
    free(identity);
    json_decref(one_case);
    return good;
}

/* The user's word comes first, then the study's, the preset's and the benchmark's. */
static json_t *read_axes(const struct planner *planner, const struct benchmark *benchmark,
                         const struct study *study)
{
    json_t *axes = json_object();
    for (const struct setting *setting = benchmark->defaults; setting->key; setting++) {
        if (json_object_get(axes, setting->key))
            continue; /* the first mention counts */
        const char *list = get_text(planner->request->given, setting->key);
        if (!list && study)
            list = setting_values(study->settings, setting->key);
        const char *preset = planner->request->preset;
        if (!list && preset)
            list = setting_values(same_text(preset, "full") ? benchmark->full : benchmark->quick,
                                  setting->key);
        json_t *values =
            parse_parameter(parameter_named(setting->key), list ? list : setting->values,
                            planner->machine, planner->error);
        if (!values) {
            json_decref(axes);
            return NULL;
        }
        json_object_set_new(axes, setting->key, values);
    }
    return axes;
}

static bool add_sweep(struct planner *planner, const struct benchmark *benchmark,
                      const struct study *study)
{
    json_t *axes = read_axes(planner, benchmark, study), *values;
    const char *key;
    double combinations = 1;
    json_object_foreach (axes, key, values)
        combinations *= (double)json_array_size(values);
    double total = combinations + (double)json_array_size(planner->cases);
    bool good = axes && (total <= MAX_CASES ||
                         FAIL(planner->error, "the sweep has %.0f cases; the limit is %d", total,
                              MAX_CASES));

    /* Counts through the combinations, the last parameter fastest. */
    for (size_t number = 0; good && number < (size_t)combinations; number++) {
        json_t *choice = json_object();
        size_t stride = (size_t)combinations;
        json_object_foreach (axes, key, values) {
            stride /= json_array_size(values);
            json_object_set(choice, key,
                            json_array_get(values, number / stride % json_array_size(values)));
        }
        good = add_case(planner, benchmark, study, choice);
        json_decref(choice);
    }
    json_decref(axes);
    return good;
}

static bool user_overrides_studies(const struct planner *planner, const struct study *studies)
{
    for (const struct study *study = studies; study->name; study++)
        for (const struct setting *setting = study->settings; setting->key; setting++)
            if (json_object_get(planner->request->given, setting->key) &&
                !same_text(setting->key, "workers"))
                return true;
    return json_object_get(planner->request->given, "heap_dump") !=
           NULL; /* it stands for --shape */
}

static bool add_benchmark(struct planner *planner, const struct benchmark *benchmark)
{
    if (!benchmark->measure)
        return FAIL(planner->error, "'%s' is a command of its own: evacbench %s --help",
                    benchmark->name, benchmark->name);
    bool good = add_sweep(planner, benchmark, NULL);
    if (!benchmark->studies || user_overrides_studies(planner, benchmark->studies))
        return good;
    for (const struct study *study = benchmark->studies; good && study->name; study++)
        good = add_sweep(planner, benchmark, study);
    return good;
}

static bool add_benchmarks(struct planner *planner)
{
    const json_t *names = planner->request->benchmarks;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!benchmark_named(name))
            return fail_unknown(planner->error, "benchmark", name, benchmark_names);
        if (!add_benchmark(planner, benchmark_named(name)))
            return false;
    }
    for (size_t i = 0; json_array_size(names) == 0 && benchmark_at(i); i++)
        if (benchmark_at(i)->quick && !add_benchmark(planner, benchmark_at(i)))
            return false;
    return true;
}

/* An option that changes nothing is a mistake, and ignoring it would pass that off as a result. */
static bool check_all_taken(const struct planner *planner)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)planner->request->given, key, value)
        if (!json_object_get(planner->taken, key))
            return FAIL(planner->error,
                        "--%s applies to none of these cases; 'evacbench list' shows what does",
                        option_name(key).text);
    return true;
}

json_t *plan_sweep(const struct sweep_request *request, const struct machine *machine,
                   struct evac_error *error)
{
    struct planner planner = {
        .request = request,
        .machine = machine,
        .cases = json_array(),
        .planned = json_object(),
        .taken = request->taken ? json_incref(request->taken) : json_object(),
        .error = error,
    };
    bool good = add_benchmarks(&planner) && (request->taken || check_all_taken(&planner));
    json_decref(planner.planned);
    json_decref(planner.taken);
    if (good)
        return planner.cases;
    json_decref(planner.cases);
    return NULL;
}
