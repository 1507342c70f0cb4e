#include "sweep/sweep.h"

#include "base/parsed_files.h"
#include "model/common_parameters.h"
#include "model/core_choice.h"
#include "scenes/dump_shape.h"
#include "sweep/counted_plan.h"
#include "trial/release.h"

const struct choices preset_choices =
    CHOICES([PRESET_QUICK] = {"quick", NULL}, [PRESET_FULL] = {"full", NULL});

struct planner {
    const struct sweep_request *request;
    const struct machine *machine; /* as `cores` narrows it */
    const char *cores;             /* the one value of --cores that is being planned, or NULL */
    struct value instrument;       /* likewise of --instrument; `auto` for timed cases */
    struct cases *cases;
    struct text_numbering identities; /* of the cases planned so far */
    struct params *taken;             /* the given parameters that some case has a use for */
    struct evac_error *error;
};

/* A parameter, and the values that a sweep gives it. */
struct axis {
    const struct parameter *parameter;
    struct values values;
};

struct axes {
    VECTOR_MEMBERS(struct axis);
};

static void axes_release(struct axes *axes)
{
    FOR_EACH (axis, *axes)
        free(axis->values.items);
    free(axes->items);
}

static void note_taken(const struct planner *planner, const struct parameter *parameter)
{
    if (has_param(planner->request->given, parameter))
        set_param(planner->taken, parameter, param_value(planner->request->given, parameter));
}

static bool check_resources(const struct planner *planner, const struct bench_case *one_case)
{
    const struct machine *machine = planner->machine;
    unsigned workers = (unsigned)param_count(&one_case->params, &workers_parameter);
    if (workers > machine->allowed_cpus && !planner->request->oversubscribe)
        return FAIL(planner->error,
                    "%u workers is more than the %u CPUs allowed%s; --oversubscribe runs it anyway",
                    workers, machine->allowed_cpus,
                    planner->cores ? format_text(" with --cores %s", planner->cores) : "");

    uint64_t bytes = case_memory_bytes(one_case, machine->topology);
    if (bytes <= machine->available_bytes)
        return true;
    error_format(planner->error, "this needs about %s of memory, but the %s %s",
                 show_quantity((double)bytes, UNIT_BYTES),
                 machine->available_bytes == machine->cgroup.memory_bytes ? "cgroup's limit is"
                                                                          : "memory available is",
                 show_quantity((double)machine->available_bytes, UNIT_BYTES));
    if (bytes - parsed_files_bytes() <= machine->available_bytes)
        error_format(planner->error, "%s; %s of that hold the sweep's files, so give fewer at once",
                     planner->error->message,
                     show_quantity((double)parsed_files_bytes(), UNIT_BYTES));
    return false;
}

static bool fail_in_case(const struct bench_case *one_case, struct evac_error *error)
{
    return FAIL(error, "%s\n  in the case: %s %s", error->message, one_case->benchmark->name,
                spell_params(&one_case->params));
}

static void choose_value(const struct planner *planner, struct bench_case *draft,
                         const struct parameter *parameter, struct value value)
{
    if (parameter == &samples_parameter)
        draft->effort.samples = (uint64_t)value.number;
    else if (parameter == &forks_parameter)
        draft->effort.forks = (uint64_t)value.number;
    else if (!is_auto(value))
        set_param(&draft->params, parameter, value);
    if (parameter->is_effort || is_auto(value))
        note_taken(planner, parameter);
}

/* Dropping unused parameters can make two combinations one case, which is planned once. */
static bool add_case(struct planner *planner, struct bench_case *draft, const struct study *study)
{
    const struct benchmark *benchmark = draft->benchmark;
    struct evac_error *error = planner->error;
    if ((benchmark->resolve && !benchmark->resolve(&draft->params, planner->machine, error)) ||
        (is_counted(draft) && !check_case_counts(draft, error)) ||
        !check_resources(planner, draft)) {
        fail_in_case(draft, error);
        if (study)
            error_format(error, "%s\n  which the default sweep adds, unless --%s is given",
                         error->message, option_name(study->settings[0].parameter));
        return false;
    }
    FOR_EACH (param, draft->params)
        note_taken(planner, param->parameter);
    draft->params = without_absent_values(&draft->params);

    size_t planned = planner->identities.count;
    if (text_number(&planner->identities, case_identity(draft, NULL)) < planned)
        return true;
    struct bench_case *one_case = case_create(benchmark, &draft->params);
    one_case->effort = draft->effort;
    one_case->study = study ? study->name : NULL;
    APPEND(*planner->cases, one_case);
    return true;
}

/* What --jdk implies takes the place of any value but one that the user or the case chose. */
static bool choose_values(const struct planner *planner, struct bench_case *draft,
                          const struct params *combination)
{
    struct params chosen = *combination;
    if (draft->benchmark->choose_defaults &&
        !draft->benchmark->choose_defaults(&chosen, planner->error))
        return false;
    FOR_EACH (param, chosen) {
        const char *implied = implied_text(&chosen, param->parameter);
        bool is_given =
            has_param(planner->request->given, param->parameter) && !is_auto(param->value);
        bool is_cases_own = !same_value(param->value, param_value(combination, param->parameter));
        AUTO_FREE struct values values = {0};
        if (implied && !is_given && !is_cases_own &&
            !parse_values(param->parameter, implied, planner->machine, &values, planner->error))
            return false;
        choose_value(planner, draft, param->parameter,
                     values.count > 0 ? values.items[0] : param->value);
    }
    return true;
}

static bool is_counting(const struct planner *planner)
{
    return !is_auto(planner->instrument);
}

static bool is_preset(const struct planner *planner, enum preset preset)
{
    return choice_index(preset_choices, planner->request->preset) == preset;
}

/* NULL if counting leaves the benchmark's default as it is. */
static const char *counted_list(const struct planner *planner, const struct benchmark *benchmark,
                                const struct parameter *parameter)
{
    const char *list = NULL;
    if (is_preset(planner, PRESET_QUICK))
        list = setting_values(benchmark->counted_quick, parameter);
    if (!list)
        list = setting_values(benchmark->counted, parameter);
    if (!list)
        list = setting_values(SETTINGS({&workers_parameter, "1"}, {&placement_parameter, "compact"},
                                       {&samples_parameter, "1"}, {&forks_parameter, "1"}),
                              parameter);
    return list;
}

/* The user's list wins, then the study's, then counting's or the preset's, then the default. */
static const char *list_for(const struct planner *planner, const struct benchmark *benchmark,
                            const struct study *study, const struct setting *usual)
{
    const struct sweep_request *request = planner->request;
    const char *list = given_text(request->given, usual->parameter);
    if (!list && study)
        list = setting_values(study->settings, usual->parameter);
    if (!list && is_counting(planner)) {
        list = counted_list(planner, benchmark, usual->parameter);
    } else if (!list && request->preset) {
        bool is_full = is_preset(planner, PRESET_FULL);
        list = setting_values(is_full ? benchmark->full : benchmark->quick, usual->parameter);
    }
    return list ? list : usual->values;
}

static bool read_axes(const struct planner *planner, const struct benchmark *benchmark,
                      const struct study *study, struct axes *axes)
{
    AUTO_FREE struct settings settings = benchmark_settings(benchmark);
    FOR_EACH (setting, settings) {
        APPEND(*axes, {.parameter = setting->parameter});
        struct parameter parameter = *setting->parameter;
        parameter.has_auto |= same_text(setting->values, "auto"); /* in this benchmark alone */
        if (setting->parameter == &cores_parameter)
            APPEND(axes->items[axes->count - 1].values,
                   planner->cores ? text_value(planner->cores) : AUTO_VALUE);
        else if (setting->parameter == &instrument_parameter)
            APPEND(axes->items[axes->count - 1].values, planner->instrument);
        else if (!parse_values(&parameter, list_for(planner, benchmark, study, setting),
                               planner->machine, &axes->items[axes->count - 1].values,
                               planner->error))
            return false;
    }
    return true;
}

static bool add_combinations(struct planner *planner, const struct benchmark *benchmark,
                             const struct study *study)
{
    AUTO_RELEASE(axes_release) struct axes axes = {0};
    if (!read_axes(planner, benchmark, study, &axes))
        return false;
    double combinations = 1;
    FOR_EACH (axis, axes)
        combinations *= (double)axis->values.count;
    double total = combinations + (double)planner->identities.count;
    if (total > MAX_CASES)
        return FAIL(planner->error, "the sweep has %.0f cases; the limit is %d", total, MAX_CASES);

    /* Counts through the combinations, the last parameter fastest. */
    for (size_t number = 0; number < (size_t)combinations; number++) {
        struct bench_case draft = {.benchmark = benchmark};
        struct params combination = {0};
        size_t stride = (size_t)combinations;
        FOR_EACH (axis, axes) {
            stride /= axis->values.count;
            set_param(&combination, axis->parameter,
                      axis->values.items[number / stride % axis->values.count]);
        }
        if (!choose_values(planner, &draft, &combination))
            return false;
        bool is_left_out = study && benchmark->can_study && !benchmark->can_study(&draft.params);
        if (!is_left_out && !add_case(planner, &draft, study))
            return false;
    }
    return true;
}

/* What --workers means by 'all' or 'grid' depends on --cores, so each value is planned apart. */
static bool add_sweep(struct planner *planner, const struct benchmark *benchmark,
                      const struct study *study)
{
    const struct machine *whole = planner->machine;
    const char *list =
        list_for(planner, benchmark, study, &(struct setting){&cores_parameter, "auto"});
    AUTO_FREE struct values choices = {0};
    bool good = parse_values(&cores_parameter, list, whole, &choices, planner->error);
    for (size_t i = 0; good && i < choices.count; i++) {
        struct machine part = machine_with_cores(whole, choices.items[i].text);
        planner->cores = choices.items[i].text;
        planner->machine = &part;
        good = add_combinations(planner, benchmark, study);
        planner->machine = whole;
    }
    planner->cores = NULL;
    return good;
}

static bool user_overrides_studies(const struct params *given, const struct study *studies)
{
    for (const struct study *study = studies; study->name; study++)
        for (const struct setting *setting = study->settings; setting->parameter; setting++)
            if (has_param(given, setting->parameter) && setting->parameter != &workers_parameter)
                return true;
    /* These stand for --shape, and for --rules and --model. */
    return has_param(given, &heap_dump_parameter) || has_param(given, &jdk_parameter);
}

static bool add_benchmark(struct planner *planner, const struct benchmark *benchmark)
{
    if (!benchmark->measure)
        return FAIL(planner->error, "'%s' is a command of its own: evacbench %s --help",
                    benchmark->name, benchmark->name);
    if (is_counting(planner) && !check_benchmark_counts(benchmark, planner->error))
        return false;
    bool good = add_sweep(planner, benchmark, NULL);
    if (!benchmark->studies || (is_counting(planner) && is_preset(planner, PRESET_QUICK)) ||
        user_overrides_studies(planner->request->given, benchmark->studies))
        return good;
    for (const struct study *study = benchmark->studies; good && study->name; study++)
        good = add_sweep(planner, benchmark, study);
    return good;
}

static bool is_in_suite(const struct planner *planner, const struct benchmark *benchmark)
{
    const struct setting *counted =
        is_preset(planner, PRESET_FULL) ? benchmark->counted : benchmark->counted_quick;
    if (!(is_counting(planner) ? counted : benchmark->quick))
        return false;
    struct evac_error cause;
    if (!benchmark->has_input || benchmark->has_input(planner->request->given, &cause))
        return true;
    warn(planner->request->result, NULL, "left-out", "'%s' is left out, as %s", benchmark->name,
         cause.message);
    return false;
}

static bool add_benchmarks(struct planner *planner)
{
    const struct texts *names = planner->request->benchmarks;
    FOR_EACH_VALUE (name, *names) {
        if (!benchmark_named(name))
            return fail_unknown(planner->error, "benchmark", name, benchmark_choices);
        if (!add_benchmark(planner, benchmark_named(name)))
            return false;
    }
    for (size_t i = 0; names->count == 0 && benchmark_at(i); i++)
        if (is_in_suite(planner, benchmark_at(i)) && !add_benchmark(planner, benchmark_at(i)))
            return false;
    return true;
}

/* Counting has its own defaults and suite, so each value of --instrument is planned apart. */
static bool add_for_each_instrument(struct planner *planner)
{
    const char *list = given_text(planner->request->given, &instrument_parameter);
    AUTO_FREE struct values instruments = {0};
    bool good = parse_values(&instrument_parameter, list ? list : "none", planner->machine,
                             &instruments, planner->error);
    note_taken(planner, &instrument_parameter);
    for (size_t i = 0; good && i < instruments.count; i++) {
        planner->instrument = instruments.items[i];
        good = add_benchmarks(planner);
    }
    return good;
}

bool check_all_taken(const struct params *given, const struct params *taken,
                     struct evac_error *error)
{
    FOR_EACH (param, *given)
        if (!has_param(taken, param->parameter))
            return FAIL(error,
                        "--%s applies to none of these cases; 'evacbench list' shows what does",
                        option_name(param->parameter));
    return true;
}

/* A file that was read for a later case takes memory from the earlier ones too. */
static bool check_room_for_files(const struct planner *planner)
{
    FOR_EACH_VALUE (one_case, *planner->cases)
        if (parsed_files_bytes() > 0 && !check_resources(planner, one_case))
            return fail_in_case(one_case, planner->error);
    return true;
}

bool plan_sweep(const struct sweep_request *request, const struct machine *machine,
                struct cases *cases, struct evac_error *error)
{
    struct params taken = {0};
    struct planner planner = {
        .request = request,
        .machine = machine,
        .cases = cases,
        .taken = request->taken ? request->taken : &taken,
        .error = error,
    };
    bool good = add_for_each_instrument(&planner) && check_room_for_files(&planner) &&
                (request->taken || check_all_taken(request->given, &taken, error));
    text_numbering_release(&planner.identities);
    return good;
}
