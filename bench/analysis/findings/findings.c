#include "analysis/findings/findings.h"

#include "analysis/scoring.h"

struct findings work_out_findings(const struct result *result)
{
    struct findings findings = {0};
    struct params naming = varying_parameters(&result->cases);
    FOR_EACH_VALUE (one_case, result->cases)
        if (!one_case->study && describe_leaders(one_case))
            ADD_FINDING(&findings, "The best cost models in %s %s: %s.", one_case->benchmark->name,
                        describe_case(one_case, &naming, NULL), describe_leaders(one_case));
    return findings;
}

void ensure_findings(struct result *result)
{
    if (result->findings.count > 0)
        return;
    free(result->findings.items);
    result->findings = work_out_findings(result);
}
