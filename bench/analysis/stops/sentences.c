#include "analysis/stops/sentences.h"

#include "analysis/advice/advice.h"
#include "analysis/findings/jdk_8228609.h"
#include "analysis/findings/wording.h"
#include "analysis/stops/phases.h"
#include "analysis/stops/summary.h"
#include "import/logs/gc_log.h"
#include "import/stops/stamp.h"
#include "platform/clock.h"

/* Workers are unbalanced if they wait for this share of the parallel time. */
#define UNBALANCED_SHARE 0.2

/* A phase or a cause with less of the time than this is not named. */
#define NOTABLE_SHARE 0.1

static const char *const kind_nouns[STOP_KINDS] = {
    [STOP_YOUNG] = "young pause",
    [STOP_CONCURRENT_START] = "concurrent-start pause",
    [STOP_MIXED] = "mixed pause",
    [STOP_FULL] = "full collection",
    [STOP_REMARK] = "remark pause",
    [STOP_CLEANUP] = "cleanup pause",
    [STOP_MARK_INCREMENT] = "mark increment",
};

const char *say_duration(double ns)
{
    double minutes = ns / NS_PER_MS / MS_PER_MINUTE;
    if (!(minutes >= 1))
        return show_quantity(ns, UNIT_NS);
    if (minutes < 10)
        return format_text("%.0f s", ns / NS_PER_SECOND);
    return minutes < 120 ? format_text("%.1f min", minutes) : format_text("%.1f h", minutes / 60);
}

static const char *say_share(double share)
{
    return share > 0 && share < 0.001 ? "under 0.1%" : say_number(share, UNIT_FRACTION);
}

static const char *say_cause(const char *cause)
{
    return cause ? format_text(" (%s)", cause) : "";
}

static const char *say_when(const struct logged_jvm *jvm, const struct stop *stop)
{
    const char *moment = show_moment(jvm, stop->uptime_ns, stop->date_ms);
    return moment ? format_text(" at %s", moment) : "";
}

static void find_longest(const struct bench_case *one_case, const struct stop_summary *summary,
                         struct findings *findings)
{
    const struct stop *stop = summary->longest;
    if (isnan(stop->duration_ns)) {
        ADD_FINDING(findings, "The log gives no pause's time.");
        return;
    }
    ADD_FINDING(findings, "The %s pause was %s: a %s%s%s%s.",
                summary->all.count > 1 ? "longest" : "only", say_duration(stop->duration_ns),
                kind_nouns[stop->kind], say_cause(stop->cause),
                stop->evacuation_failed ? " with an evacuation failure" : "",
                say_when(one_case->logged, stop));
}

static const char *say_why_no_share(const struct bench_case *one_case)
{
    if (!isnan(one_case->logged->begin_ns))
        return "the log covers too little time to give that as a share";
    if (same_text(one_case->log_format, "balanced"))
        return "the log has no time stamps to give that as a share";
    return format_text("to have that as a share, log the uptime with %s",
                       same_text(one_case->log_format, "unified")
                           ? "-Xlog:gc*:file=gc.log:time,uptime"
                           : "-XX:+PrintGCTimeStamps");
}

static void find_time_stopped(const struct bench_case *one_case, const struct stop_summary *summary,
                              struct findings *findings)
{
    const struct stop_group *all = &summary->all;
    if (isnan(all->longest_ns))
        return;
    const char *pauses = say_count(all->count, "pause"), *total = say_duration(all->total_ns);
    const char *text =
        isnan(all->share)
            ? format_text("GC stopped the JVM for %s in %s; %s.", total, pauses,
                          say_why_no_share(one_case))
            : format_text("GC stopped the JVM for %s of the time: %s of %s, in %s.",
                          say_share(all->share), total, say_duration(summary->span_ns), pauses);
    size_t gaps = 0;
    FOR_EACH (stop, one_case->logged->stops)
        gaps += stop->follows_gap && stop > one_case->logged->stops.items;
    if (gaps > 0)
        append_text(&text, " ", "That leaves out %s in the GC ids.", say_count(gaps, "gap"));
    if (all->count > 2) {
        append_text(&text, " ", "The median pause is %s", say_duration(all->median_ns));
        if (has_percentile(90, all->count))
            append_text(&text, ", ", "p90 %s", say_duration(all->p90_ns));
        if (has_percentile(99, all->count))
            append_text(&text, ", ", "p99 %s", say_duration(all->p99_ns));
        append_text(&text, "", ".");
    }
    ADD_FINDING(findings, "%s", text);
}

static const char *say_trouble(const struct stop_group *group, const char *noun)
{
    if (group->count == 0)
        return format_text("no %s", noun);
    return format_text("%s (%s%s)", say_count(group->count, noun), say_duration(group->total_ns),
                       group->count > 1 ? " in all" : "");
}

static void find_trouble(const struct bench_case *one_case, const struct stop_summary *summary,
                         struct findings *findings)
{
    const struct stop_group *full = &summary->by_kind[STOP_FULL];
    const char *first = "";
    FOR_EACH (stop, one_case->logged->stops) {
        if ((stop->kind == STOP_FULL || stop->evacuation_failed) && !*first)
            first = say_when(one_case->logged, stop);
    }
    if (full->count + summary->failed.count > 1 && *first)
        first = format_text(", the first%s", first);
    else if (*first)
        first = format_text(",%s", first);
    ADD_FINDING(findings, "It had %s and %s%s.", say_trouble(full, "full collection"),
                say_trouble(&summary->failed, "evacuation failure"), first);
}

static void find_causes(const struct stop_summary *summary, struct findings *findings)
{
    enum { MOST_NAMED = 3 };
    const char *text = NULL;
    for (size_t i = 0; i < min_size(summary->by_cause.count, MOST_NAMED); i++) {
        const struct cause_group *group = &summary->by_cause.items[i];
        double share = group->stops.total_ns / summary->all.total_ns;
        if (i == 0 || share >= NOTABLE_SHARE / 2)
            append_text(&text, ", ", "%s to %s%s", say_share(share),
                        say_count(group->stops.count, kind_nouns[group->kind]),
                        say_cause(group->cause));
    }
    if (summary->all.count > 1 && summary->all.total_ns > 0)
        ADD_FINDING(findings, "The time stopped went %s.", text);
}

static void find_slow_phase(const struct bench_case *one_case, const struct stop_summary *summary,
                            struct findings *findings)
{
    enum { MOST_NAMED = 3 };
    const struct phase_shares *phases = &summary->slow_phases;
    const char *flag = flag_for_phases(one_case);
    if (phases->count == 0) {
        ADD_FINDING(findings, "The log has no phases and no workers' times%s.",
                    flag ? format_text("; %s logs them", flag) : "");
        return;
    }
    const char *text =
        summary->slow.count == 1
            ? format_text("In the slowest evacuation pause (%s),",
                          say_duration(summary->slow.total_ns))
            : format_text("In the %zu slowest evacuation pauses (%s on average),",
                          summary->slow.count,
                          say_duration(summary->slow.total_ns / (double)summary->slow.count));
    append_text(&text, " ", "%s takes %s of the time", phase_name(one_case, phases->items[0].phase),
                say_share(phases->items[0].share));
    double rest = 1 - phases->items[0].share;
    for (size_t i = 1; i < phases->count; i++) {
        rest -= phases->items[i].share;
        if (i < MOST_NAMED && phases->items[i].share >= NOTABLE_SHARE)
            append_text(&text, ", ", "%s %s", phase_name(one_case, phases->items[i].phase),
                        say_share(phases->items[i].share));
    }
    if (rest >= 2 * NOTABLE_SHARE)
        append_text(&text, "; ", "%s is outside the main phases", say_share(rest));
    if (flag && !has_detailed_phases(one_case))
        append_text(&text, "; ", "%s would break that down", flag);
    ADD_FINDING(findings, "%s.", text);
}

static void find_balance(const struct bench_case *one_case, const struct stop_summary *summary,
                         struct findings *findings)
{
    const char *flag = flag_for_phases(one_case);
    const char *workers = isnan(summary->workers) || summary->workers == 1
                              ? "workers"
                              : format_text("%.0f workers", summary->workers);
    const char *text;
    if (summary->workers == 1 && isnan(summary->idle_share))
        text = "One worker did all the evacuation, so there is no balance to judge.";
    else if (!isnan(summary->idle_share))
        text = format_text("The %s are %s: they wait for each other for %s of the parallel time.",
                           workers,
                           summary->idle_share < UNBALANCED_SHARE ? "balanced" : "not balanced",
                           say_share(summary->idle_share));
    else if (summary->slow_phases.count > 0)
        text = format_text("The log does not show whether the %s are balanced%s.", workers,
                           flag ? format_text("; %s would", flag) : "");
    else
        return;
    if (!isnan(summary->busy_cpus))
        append_text(&text, " ", "The pauses kept %.1f CPUs busy.", summary->busy_cpus);
    ADD_FINDING(findings, "%s", text);
}

static void find_in_log(const struct bench_case *one_case, struct findings *findings)
{
    AUTO_STOP_SUMMARY struct stop_summary summary = summarize_stops(one_case);
    find_longest(one_case, &summary, findings);
    find_time_stopped(one_case, &summary, findings);
    find_trouble(one_case, &summary, findings);
    find_causes(&summary, findings);
    if (one_case->samples.count > 0) {
        find_slow_phase(one_case, &summary, findings);
        find_balance(one_case, &summary, findings);
        ADD_FINDING(findings, "%s", diagnose_8228609(one_case).sentence);
    } else {
        ADD_FINDING(findings, "There is no evacuation pause, so nothing to say of its phases, its "
                              "workers or JDK-8228609.");
    }
    add_advice(one_case, findings);
}

const char *name_logged_case(const struct bench_case *one_case, const struct cases *cases)
{
    const char *log = or_empty(param_text(&one_case->params, &log_parameter)), *name = NULL;
    bool has_other_logs = false, has_namesake = false, has_other_runs = false;
    FOR_EACH_VALUE (other, *cases) {
        const char *other_log = or_empty(param_text(&other->params, &log_parameter));
        bool is_same = same_text(log, other_log);
        has_other_runs |= is_same && other != one_case;
        has_other_logs |= !is_same;
        has_namesake |= !is_same && same_text(basename(log), basename(other_log));
    }
    if (has_other_logs)
        name = has_namesake ? log : basename(log);
    if (has_other_runs)
        append_text(&name, ", ", "run %d", (int)param_count(&one_case->params, &run_parameter));
    return or_empty(name);
}

static double longest_stop_ns(const struct bench_case *one_case)
{
    double longest_ns = 0;
    FOR_EACH (stop, one_case->logged->stops)
        longest_ns = fmax(longest_ns, stop->duration_ns);
    return longest_ns;
}

void find_in_logs(const struct cases *cases, struct findings *findings)
{
    enum { MOST_SAID = 3 };
    AUTO_FREE struct cases logged = {0};
    AUTO_FREE struct numbers longest = {0};
    FOR_EACH_VALUE (one_case, *cases) {
        if (one_case->logged && one_case->logged->stops.count > 0) {
            APPEND(logged, one_case);
            APPEND(longest, longest_stop_ns(one_case));
        }
    }
    sort_numbers(&longest);
    double least_ns = logged.count > MOST_SAID ? longest.items[logged.count - MOST_SAID] : 0;
    size_t ties = MOST_SAID; /* the places left for those that reach it exactly */
    FOR_EACH_VALUE (ns, longest)
        ties -= ns > least_ns;
    if (logged.count > MOST_SAID)
        ADD_FINDING(findings,
                    "Of %zu JVM runs, the %d with the longest pauses follow. The tables have all.",
                    logged.count, MOST_SAID);
    FOR_EACH_VALUE (one_case, logged) {
        double ns = longest_stop_ns(one_case);
        if (ns < least_ns || (ns == least_ns && ties == 0))
            continue;
        ties -= ns == least_ns;
        size_t first = findings->count;
        find_in_log(one_case, findings);
        const char *name = name_logged_case(one_case, &logged);
        for (size_t i = first; *name && i < findings->count; i++)
            findings->items[i].text = format_text("%s: %s", name, findings->items[i].text);
    }
}
