#include "cli/config/groups.h"

#include "base/console.h"
#include "cli/gate_options.h"
#include "cli/sweep_options.h"
#include "model/common_parameters.h"
#include "model/counting/instrument.h"
#include "render/plans.h"
#include "sweep/counted_trial.h"

struct planner {
    const struct arguments *command_line;
    const struct machine *machine;
    struct gate_plan *plan;
    struct params taken; /* the parameters that some group has a use for */
    struct evac_error *error;
};

static void note_taken(struct planner *planner, const struct params *taken)
{
    FOR_EACH (param, *taken)
        set_param(&planner->taken, param->parameter, param->value);
}

/* Once the command line changes the cases, it is no fault of the file that a key has no use. */
static bool check_keys_taken(const struct planner *planner, const struct ini_section *section,
                             const struct params *taken)
{
    if (planner->command_line->operands.count > SIDES || planner->command_line->given.count > 0)
        return true;
    FOR_EACH (entry, section->entries)
        if (parameter_of(entry) && !has_param(taken, parameter_of(entry)))
            return FAIL(planner->error,
                        "%s: '%s' applies to no case%s; 'evacbench list' shows what does",
                        entry->place, entry->key, section->name ? " of this group" : "");
    return true;
}

static bool fail_in_section(const struct ini_section *section, struct evac_error *error)
{
    if (section->name)
        error_format(error, "in [%s]: %s", section->name, error->message);
    return section->place && fail_at(section->place, error);
}

static bool plan_section_cases(struct planner *planner, const struct ini_section *section,
                               const struct arguments *arguments, struct cases *cases)
{
    const struct ini_entry *listed = inherited_entry(&planner->plan->file, section, BENCHMARK_KEY);
    AUTO_FREE struct texts benchmarks = {0};
    for (size_t i = SIDES; i < arguments->operands.count; i++)
        APPEND(benchmarks, arguments->operands.items[i]);
    if (listed && benchmarks.count == 0)
        benchmarks = benchmarks_in(listed);
    if (section->name && benchmarks.count == 0 && !arguments->options[OPTION_PRESET])
        return FAIL(planner->error,
                    "%s: [%s] names no benchmark or preset; keys for all groups go before the "
                    "first, under no heading",
                    section->place, section->name);
    if (has_param(&arguments->given, &forks_parameter)) {
        const struct ini_entry *forks = inherited_entry(&planner->plan->file, section, "forks");
        error_format(planner->error, "--forks: ab forks until it can decide; --budget limits that");
        return forks && fail_at(forks->place, planner->error);
    }
    struct params taken = {0};
    struct sweep_request request = {
        .benchmarks = &benchmarks, .result = planner->plan->result, .taken = &taken};
    if (!plan_cases(arguments, request, planner->machine, cases, planner->error))
        return fail_in_section(section, planner->error);
    note_taken(planner, &taken);
    return !section->name || check_keys_taken(planner, section, &taken);
}

static bool read_section_gates(const struct planner *planner, const struct ini_section *section,
                               const struct arguments *arguments, struct gates *gates)
{
    const struct ini_entry *metrics = inherited_entry(&planner->plan->file, section, "metric");
    if (metrics && !arguments->options[OPTION_METRIC])
        return read_metric_gates(metrics->value, arguments,
                                 planner->command_line->options[OPTION_THRESHOLD], gates,
                                 planner->error);
    APPEND(*gates, {0});
    return read_gate(arguments, &gates->items[0], planner->error);
}

/* Valgrind is optional, so the timed groups still run without it. A strict gate needs them all. */
static bool leaves_out(struct planner *planner, const struct ini_section *section,
                       const struct arguments *arguments)
{
    struct evac_error cause;
    if (!section->name || arguments->options[OPTION_STRICT] ||
        !same_text(given_text(&arguments->given, &instrument_parameter), "callgrind") ||
        check_callgrind(&cause))
        return false;
    const char *note = format_text("[%s] WAS LEFT OUT: %s.", section->name, cause.message);
    print_warning(note);
    APPEND(planner->plan->notes, note);
    note_taken(planner, &arguments->given);
    return true;
}

static bool add_section(struct planner *planner, const struct ini_section *section)
{
    struct gate_plan *plan = planner->plan;
    struct arguments arguments = arguments_for(planner->command_line, &plan->file, section);
    if (leaves_out(planner, section, &arguments))
        return true;
    AUTO_FREE struct gates gates = {0};
    AUTO_FREE struct cases cases = {0};
    if (!read_section_gates(planner, section, &arguments, &gates) ||
        !plan_section_cases(planner, section, &arguments, &cases))
        return false;
    FOR_EACH (gate, gates) {
        struct gate_group group = {.name = section->name, .gate = *gate, .given = arguments.given};
        FOR_EACH_VALUE (one_case, cases)
            APPEND(group.cases, one_case);
        APPEND(plan->groups, group);
    }
    return true;
}

static void list_each_case_once(struct gate_plan *plan)
{
    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    struct cases *all = &plan->result->cases;
    FOR_EACH (group, plan->groups)
        FOR_EACH_VALUE (one_case, group->cases)
            if (text_number(&identities, case_identity(one_case, NULL)) == all->count)
                APPEND(*all, one_case);
}

static void keep_cases_of_shard(struct gate_plan *plan)
{
    AUTO_INDEX struct case_index in_shard = index_cases(&plan->result->cases, NULL);
    FOR_EACH (group, plan->groups) {
        size_t kept = 0;
        FOR_EACH_VALUE (one_case, group->cases)
            if (find_case(&in_shard, one_case))
                group->cases.items[kept++] = one_case;
        group->cases.count = kept;
    }
}

bool plan_gate(const struct arguments *command_line, const struct machine *machine,
               struct gate_plan *plan, struct evac_error *error)
{
    const char *path = command_line->options[OPTION_CONFIG];
    struct ini_file *file = &plan->file;
    if (path && !(read_ini(path, file, error) && check_keys(file, machine, error)))
        return false;
    plan->arguments = arguments_for(command_line, file, &file->top);
    plan->result = start_result(&plan->arguments, machine);

    struct planner planner = {command_line, machine, plan, .error = error};
    if (file->sections.count == 0 && !add_section(&planner, &file->top))
        return false;
    FOR_EACH (section, file->sections)
        if (!add_section(&planner, section))
            return false;
    if (plan->groups.count == 0)
        return FAIL(error, "%s: no group can run", path);
    if (!check_keys_taken(&planner, &file->top, &planner.taken) ||
        !check_all_taken(&command_line->given, &planner.taken, error))
        return false;
    list_each_case_once(plan);
    if (!take_given_shard(command_line, plan->result, error))
        return false;
    keep_cases_of_shard(plan);
    return true;
}

void gate_plan_release(struct gate_plan *plan)
{
    ini_release(&plan->file);
    FOR_EACH (group, plan->groups)
        free(group->cases.items);
    free(plan->groups.items);
    free(plan->notes.items);
}

static const char *describe_gate(const struct gate_group *group)
{
    const struct gate *gate = &group->gate;
    AUTO_FREE struct texts limits = {0};
    FOR_EACH_VALUE (one_case, group->cases) {
        const char *key = gated_metric(gate, one_case)->key;
        double threshold = is_counted(one_case) ? gate->count_threshold : gate->threshold;
        texts_include(&limits, format_text("%s %g%%", key, 100 * threshold));
    }
    return join_texts(&limits, ", ");
}

void print_gate_plan(const struct gate_plan *plan, const struct machine *machine)
{
    if (!plan->file.path) {
        print_planned_cases(&plan->result->cases, machine);
        return;
    }
    const char *gates = NULL;
    FOR_EACH (group, plan->groups) {
        if (group->cases.count == 0)
            continue;
        append_text(&gates, ", ", "%s", describe_gate(group));
        if (group + 1 < plan->groups.items + plan->groups.count && group[1].name == group->name)
            continue;
        printf("%s%s\n", group->name ? format_text("[%s] ", group->name) : "", gates);
        print_planned_cases(&group->cases, machine);
        gates = NULL;
    }
}

static bool is_judged(const struct gate_group *group, const struct comparison *comparison)
{
    FOR_EACH (judgement, comparison->judgements)
        if (same_or_both_null(judgement->group, group->name) &&
            judgement->metric == group->gate.metric)
            return true;
    return false;
}

bool check_metrics_judged(const struct gate_plan *plan, struct evac_error *error)
{
    if (plan->arguments.options[OPTION_METRIC])
        return true;
    FOR_EACH (group, plan->groups)
        if (group->gate.metric && group->cases.count > 0 &&
            !is_judged(group, plan->result->comparison))
            return FAIL(error, "%s: no case%s has the metric '%s'", plan->file.path,
                        group->name ? format_text(" of [%s]", group->name) : "",
                        group->gate.metric->key);
    return true;
}
