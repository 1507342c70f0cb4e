#include "analysis/pairs/partners.h"

#include "model/common_parameters.h"
#include "trial/engine_parameters.h"
#include "trial/failure_parameters.h"
#include "trial/release.h"

/* Not left out, and not just what the case's release implies. */
static bool is_chosen(const struct bench_case *one_case, const struct parameter *parameter)
{
    const struct params *params = &one_case->params;
    return has_param(params, parameter) &&
           !same_text(param_text(params, parameter), implied_text(params, parameter));
}

static bool any_chooses(const struct cases *cases, const struct parameter *parameter)
{
    FOR_EACH_VALUE (one_case, *cases)
        if (is_chosen(one_case, parameter))
            return true;
    return false;
}

static void add_parameters(struct params *all, const struct bench_case *one_case)
{
    FOR_EACH (param, one_case->params)
        set_param(all, param->parameter, AUTO_VALUE);
}

/* A sweep multiplies its lists, so one that it swept has the same values on both sides. */
static bool follows(const struct parameter *parameter, const struct cases *base,
                    const struct cases *changed)
{
    if (parameter == &engine_parameter)
        return false;
    return !any_chooses(base, parameter) || !any_chooses(changed, parameter) ||
           (!varies(base, parameter) && !varies(changed, parameter));
}

/* What partners have in common. */
static const char *shared_identity(const struct bench_case *one_case, const struct params *ignored)
{
    struct bench_case shared = {.benchmark = one_case->benchmark};
    FOR_EACH (param, one_case->params)
        if (!has_param(ignored, param->parameter) &&
            !same_text(param->value.text, param->parameter->absent_means))
            set_param(&shared.params, param->parameter, param->value);
    return case_identity(&shared, NULL);
}

struct params other_differences(const struct parameter *across,
                                struct bench_case *const cases[SIDES])
{
    struct params all = {0}, differing = {0};
    add_parameters(&all, cases[SIDE_BASE]);
    add_parameters(&all, cases[SIDE_NEW]);
    FOR_EACH (param, all)
        if (param->parameter != across &&
            !same_value(param_value(&cases[SIDE_BASE]->params, param->parameter),
                        param_value(&cases[SIDE_NEW]->params, param->parameter)))
            set_param(&differing, param->parameter, AUTO_VALUE);
    return differing;
}

static bool is_engine_option(const struct parameter *parameter)
{
    for (size_t i = 0; engine_parameter.companions(i); i++)
        if (engine_parameter.companions(i) == parameter)
            return parameter != &jdk_parameter;
    return parameter == &terminator_parameter;
}

/* Whether a change of `across` is known to bring this difference about. */
static bool is_consequence(const struct parameter *across, const struct parameter *parameter,
                           struct bench_case *const cases[SIDES])
{
    if (!is_chosen(cases[SIDE_BASE], parameter) && !is_chosen(cases[SIDE_NEW], parameter))
        return true;
    if (across == &engine_parameter)
        return is_engine_option(parameter) &&
               (is_auto(param_value(&cases[SIDE_BASE]->params, parameter)) ||
                is_auto(param_value(&cases[SIDE_NEW]->params, parameter)));
    if (across == &layout_parameter || across == &jdk_parameter)
        return parameter == &self_forwarding_parameter;
    return across->is_path && cases[SIDE_BASE]->captured &&
           is_listed(PARAMETERS(&jdk_parameter, &layout_parameter, &region_size_parameter),
                     parameter);
}

bool differ_only_in(const struct parameter *across, struct bench_case *const cases[SIDES])
{
    struct params differing = other_differences(across, cases);
    FOR_EACH (param, differing)
        if (!is_consequence(across, param->parameter, cases))
            return false;
    return true;
}

/* `swept` are, for each side, the followers that vary there. */
static struct partners pair_up(const struct parameter *across, struct bench_case *base,
                               struct bench_case *changed, const struct params swept[SIDES])
{
    struct partners partners = {.cases = {base, changed}};
    struct params differing = other_differences(across, partners.cases);
    for (enum side side = 0; side < SIDES; side++) {
        const struct bench_case *own = partners.cases[side];
        FOR_EACH (param, differing) {
            const struct parameter *option = param->parameter;
            bool is_forced =
                across != &engine_parameter && is_consequence(across, option, partners.cases);
            if (has_param(&swept[side], option) && is_chosen(own, option) && !is_forced)
                append_text(&partners.options[side], ", ", "%s=%s", option_name(option),
                            spell_value(option, param_value(&own->params, option)));
        }
    }
    return partners;
}

static void add_closest(struct partner_list *list, const struct parameter *across,
                        const struct cases *candidates, struct bench_case *changed,
                        const struct params swept[SIDES])
{
    size_t start = list->count, least = SIZE_MAX;
    FOR_EACH_VALUE (base, *candidates) {
        size_t distance = other_differences(across, (struct bench_case *[]){base, changed}).count;
        if (distance < least) {
            least = distance;
            list->count = start;
        }
        if (distance == least)
            APPEND(*list, pair_up(across, base, changed, swept));
    }
}

struct partner_list find_partners(const struct parameter *across, const struct cases *base,
                                  const struct cases *changed)
{
    struct params all = {0}, ignored = {0}, swept[SIDES] = {0};
    FOR_EACH_VALUE (one_case, *base)
        add_parameters(&all, one_case);
    FOR_EACH_VALUE (one_case, *changed)
        add_parameters(&all, one_case);
    FOR_EACH (param, all) {
        if (param->parameter != across && !follows(param->parameter, base, changed))
            continue;
        set_param(&ignored, param->parameter, AUTO_VALUE);
        for (enum side side = 0; side < SIDES; side++)
            if (varies(side == SIDE_BASE ? base : changed, param->parameter))
                set_param(&swept[side], param->parameter, AUTO_VALUE);
    }

    AUTO_RELEASE(text_numbering_release) struct text_numbering identities = {0};
    AUTO_FREE struct cases *candidates = allocate(base->count, sizeof *candidates);
    FOR_EACH_VALUE (one_case, *base) {
        size_t number = text_number(&identities, shared_identity(one_case, &ignored));
        APPEND(candidates[number], one_case);
    }
    struct partner_list list = {0};
    FOR_EACH_VALUE (one_case, *changed) {
        size_t number = find_text_number(&identities, shared_identity(one_case, &ignored));
        if (number != SIZE_MAX)
            add_closest(&list, across, &candidates[number], one_case, swept);
    }
    for (size_t i = 0; i < base->count; i++)
        free(candidates[i].items);
    return list;
}
