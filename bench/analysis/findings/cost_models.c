#include "analysis/findings/cost_models.h"

#include "analysis/findings/wording.h"
#include "analysis/pause_series.h"
#include "analysis/scoring.h"
#include "model/summary.h"
#include "stats/distributions.h"
#include "trial/policy_run.h"

static struct estimate median_error(const struct bench_case *one_case, const char *model)
{
    const struct metric *prediction = prediction_metric(model);
    AUTO_FREE struct numbers errors = {0};
    FOR_EACH (sample, one_case->samples) {
        double error = fabs(prediction_error(sample, prediction));
        if (!isnan(error))
            APPEND(errors, error);
    }
    return estimate_median(&errors);
}

/* The cases of which the same is to be said, such as "work wins". */
struct outcome {
    const char *claim;
    struct texts cases;
};

struct outcomes {
    VECTOR_MEMBERS(struct outcome);
};

static void add_outcome(struct outcomes *outcomes, const char *claim, const char *where)
{
    FOR_EACH (outcome, *outcomes) {
        if (same_text(outcome->claim, claim)) {
            APPEND(outcome->cases, where);
            return;
        }
    }
    APPEND(*outcomes, {.claim = claim});
    APPEND(outcomes->items[outcomes->count - 1].cases, where);
}

/* The clauses of the finding, by kind. */
struct standings {
    struct outcomes wins, losses, ties;
};

/* The shorter list is named: that of the leaders, or of the models which the best clearly beats. */
static void add_standing(struct standings *standings, const struct bench_case *one_case,
                         const char *name, double level)
{
    const char *best = one_case->scores.leading_models.items[0];
    AUTO_FREE struct texts leaders = {0};
    AUTO_FREE struct texts losers = {0};
    struct estimate least = median_error(one_case, best), next = {.value = INFINITY};
    double worst = 0;
    double models = (double)one_case->scores.models.count;
    FOR_EACH (score, one_case->scores.models) {
        if (isnan(score->with_margin.median_error))
            continue;
        if (!clearly_beats(one_case, best, score->model, level / (models * (models - 1) / 2))) {
            APPEND(leaders, score->model);
            continue;
        }
        APPEND(losers, score->model);
        worst = fmax(worst, score->with_margin.median_error);
        if (score->with_margin.median_error < next.value)
            next = median_error(one_case, score->model);
    }
    const char *where = *name ? format_text(" on %s", name) : "";
    if (losers.count == 0) {
        add_outcome(&standings->ties, "cannot tell the models apart",
                    *name
                        ? where
                        : format_text(" with the best at %s", say_estimate(least, UNIT_FRACTION)));
        return;
    }
    bool names_leaders = leaders.count <= losers.count;
    bool understates = !names_leaders && !same_text(say_number(worst, UNIT_FRACTION),
                                                    say_number(next.value, UNIT_FRACTION));
    const struct texts *named = names_leaders ? &leaders : &losers;
    add_outcome(names_leaders ? &standings->wins : &standings->losses,
                format_text("%s %s%s", say_list(named), names_leaders ? "win" : "lose",
                            named->count == 1 ? "s" : ""),
                format_text("%s at %s%s against %s", where,
                            say_estimate(names_leaders ? least : next, UNIT_FRACTION),
                            understates ? " or more" : "",
                            say_number(names_leaders ? next.value : least.value, UNIT_FRACTION)));
}

static void append_outcomes(const char **text, struct outcomes *outcomes)
{
    enum { MOST_CLAIMS = 3 };
    size_t unsaid = 0;
    FOR_EACH (outcome, *outcomes) {
        FOR_EACH (where, outcome->cases)
            *where += **where == ' ';
        if (outcome - outcomes->items < MOST_CLAIMS)
            append_text(text, "; ", "%s %s", outcome->claim, say_list(&outcome->cases));
        else
            unsaid += outcome->cases.count;
        free(outcome->cases.items);
    }
    if (unsaid > 0)
        append_text(text, "; ", "other models do so in %s", say_count(unsaid, "case"));
    free(outcomes->items);
}

void find_best_models(const struct cases *cases, double level, struct findings *findings)
{
    struct params naming = telling_parameters(cases);
    struct standings standings = {0};
    FOR_EACH_VALUE (one_case, *cases)
        if (one_case->scores.leading_models.count > 0)
            add_standing(&standings, one_case, naming.count > 0 ? say_case(one_case, &naming) : "",
                         level / (double)cases->count);
    const char *text = NULL;
    append_outcomes(&text, &standings.wins);
    append_outcomes(&text, &standings.losses);
    append_outcomes(&text, &standings.ties);
    ADD_FINDING(findings, "Cost models, by median error: %s.",
                text ? text : "cannot tell, as no two could be ranked on these pauses");
}

/* The share of all its pauses that missed the goal, with Wilson's interval. */
static struct estimate missed_share(const struct bench_case *one_case, double level)
{
    double goal = param_number(&one_case->params, &pause_goal_parameter), missed = 0;
    FOR_EACH (sample, one_case->samples)
        missed += sample_value(sample, PAUSE_METRIC(PAUSE_NS)) > goal;
    double count = (double)one_case->samples.count, share = missed / count;
    double z = student_critical_value(level, fmax(count - 1, 1)), spread = z * z / count;
    double middle = (share + spread / 2) / (1 + spread);
    double margin = sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
    return (struct estimate){share, missed > 0 ? middle - margin : 0, middle + margin, 1 - level};
}

/* Of the cases that differ from `like` in their model alone. */
static const char *describe_misses(const struct cases *cases, const struct bench_case *like,
                                   double level)
{
    parameter_list model = PARAMETERS(&model_parameter);
    const struct bench_case *best = like, *worst = like;
    struct estimate fewest = missed_share(like, level), most = fewest;
    size_t rivals = 0;
    FOR_EACH_VALUE (one_case, *cases) {
        if (!same_text(case_identity(one_case, model), case_identity(like, model)))
            continue;
        struct estimate share = missed_share(one_case, level);
        rivals++;
        if (share.value < fewest.value)
            best = one_case, fewest = share;
        if (share.value > most.value)
            worst = one_case, most = share;
    }
    const char *least_text = say_estimate(fewest, UNIT_FRACTION);
    if (rivals == 1)
        return least_text;
    if (fewest.high >= most.low)
        return format_text("%s at best; cannot tell the models apart", least_text);
    return format_text("from %s under %s to %s under %s", least_text,
                       or_empty(param_text(&best->params, &model_parameter)),
                       say_estimate(most, UNIT_FRACTION),
                       or_empty(param_text(&worst->params, &model_parameter)));
}

void find_missed_goals(const struct cases *cases, double level, struct findings *findings)
{
    enum { MOST_SAID = 5 };
    parameter_list model = PARAMETERS(&model_parameter);
    struct params naming = telling_parameters(cases);
    AUTO_INDEX struct case_index runs = index_cases(cases, model);
    for (size_t i = 0; i < min_size(runs.cases.count, MOST_SAID); i++) {
        const char *name = describe_case(runs.cases.items[i], &naming, model);
        ADD_FINDING(findings, "Pauses over the goal%s%s: %s.", *name ? " on " : "", name,
                    describe_misses(cases, runs.cases.items[i], level / (double)cases->count));
    }
}
