#include "trial/failure_parameters.h"

#include "engine/self_forwarding.h"
#include "trial/policy_run.h"

static bool self_forwards(const struct params *params)
{
    return engine_of(params) && engine_self_forwards(engine_of(params));
}

static bool may_forward_by_pointer(const struct params *params)
{
    return self_forwards(params) && layout_of(params).kind != LAYOUT_COMPACT;
}

/* Only the policy collects old regions of its own accord. An old table is run under it too. */
static bool runs_under_policy(const struct params *params)
{
    return has_engine(params) && (has_param(params, &rules_parameter) ||
                                  (workload_of(params) && workload_of(params)->has_old_table));
}

enum { FORWARD_BY_POINTER, FORWARD_BY_BIT };
static const struct name self_forwarding_names[] = {
    [FORWARD_BY_POINTER] = {"pointer", "over its mark word, which is saved if it has a hash"},
    [FORWARD_BY_BIT] = {"bit", "in its mark word, as from JDK 24 (JDK-8305898)"},
    {0},
};

enum { CLEAN_UP_REGIONS, CLEAN_UP_CHUNKS };
static const struct name failure_cleanup_names[] = {
    [CLEAN_UP_REGIONS] = {"regions", "a worker walks all objects of a region"},
    [CLEAN_UP_CHUNKS] = {"chunks",
                         "workers follow the mark bitmap in chunks, as from JDK 20 (JDK-8256265)"},
    {0},
};

enum { FAILED_ARE_OLD, FAILED_ARE_RETAINED };
static const struct name failed_regions_names[] = {
    [FAILED_ARE_OLD] = {"old", "they wait for the next marking"},
    [FAILED_ARE_RETAINED] = {"retained",
                             "any pause may collect the sparse ones, as from JDK 22 (JDK-8140326)"},
    {0},
};

DEFINE_PARAMETER(self_forwarding,
                 "how an object that cannot be copied is forwarded (auto: pointer, or as in --jdk; "
                 "compact headers need bit)",
                 .choices = {.names = self_forwarding_names}, .has_auto = true,
                 .absent_means = "pointer", .applies = may_forward_by_pointer, .needs_label = true);
DEFINE_PARAMETER(failure_cleanup,
                 "how regions where evacuation failed are repaired (auto: regions, or as in --jdk)",
                 .choices = {.names = failure_cleanup_names}, .has_auto = true,
                 .absent_means = "regions", .applies = self_forwards, .needs_label = true);
DEFINE_PARAMETER(failed_regions,
                 "what the policy does with regions where evacuation failed (auto: old, or as in "
                 "--jdk)",
                 .choices = {.names = failed_regions_names}, .has_auto = true,
                 .absent_means = "old", .applies = runs_under_policy, .needs_label = true);

bool resolve_failure_handling(struct params *params, struct evac_error *error)
{
    if (!runs_under_policy(params))
        DROP_PARAMS(params, &failed_regions_parameter);
    if (!self_forwards(params))
        DROP_PARAMS(params, &self_forwarding_parameter, &failure_cleanup_parameter);
    if (may_forward_by_pointer(params) ||
        param_choice(params, &self_forwarding_parameter) != FORWARD_BY_POINTER)
        return true;
    /* An older release's default gives way to compact headers, and the case says so. */
    if (!same_text(release_choice(params, &self_forwarding_parameter), "pointer"))
        return FAIL(error, "--self-forwarding pointer would overwrite the class in a compact "
                           "header; give bit, or another --layout");
    set_param(params, &self_forwarding_parameter, text_value("bit"));
    return true;
}

struct failure_handling failure_handling_for(const struct params *params)
{
    return (struct failure_handling){
        .forwards_by_bit = param_choice(params, &self_forwarding_parameter) == FORWARD_BY_BIT,
        .cleans_up_in_chunks = param_choice(params, &failure_cleanup_parameter) == CLEAN_UP_CHUNKS,
        .retains_regions = param_choice(params, &failed_regions_parameter) == FAILED_ARE_RETAINED,
    };
}
