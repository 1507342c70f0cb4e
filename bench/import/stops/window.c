#include "import/stops/window.h"

#include "import/logs/gc_log.h"
#include "import/logs/log_pause.h"
#include "platform/clock.h"

#include <ctype.h>

/* The units of an uptime. A bare number is in seconds, as the logs have it. */
static const struct {
    const char *name;
    double ms;
} units[] = {
    {"ms", 1},
    {"s", 1000},
    {"sec", 1000},
    {"m", MS_PER_MINUTE},
    {"min", MS_PER_MINUTE},
    {"h", 60 * MS_PER_MINUTE},
    {"d", MS_PER_DAY},
};

/* "90", "1.5min" or "1h30m"; NaN for any other text. */
static double parse_uptime_ns(const char *text)
{
    double ms = 0;
    for (const char *at = text; at == text || *at;) {
        if (!isdigit((unsigned char)*at))
            return NAN;
        bool is_first = at == text;
        double number = read_decimal(at, &at);
        at += strspn(at, " ");
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz");
        double unit_ms = is_first && !*at ? 1000 : NAN;
        for (size_t i = 0; i < COUNT_OF(units); i++)
            if (strlen(units[i].name) == length && starts_with(at, units[i].name))
                unit_ms = units[i].ms;
        ms += number * unit_ms;
        at += length + strspn(at + length, " ");
    }
    return round(ms * NS_PER_MS);
}

static bool parse_end(const char *option, const char *typed, struct window_end *end,
                      struct evac_error *error)
{
    if (!typed)
        return true;
    const char *text = trim_spaces(typed), *rest = text;
    *end = (struct window_end){.typed = format_text("%s %s", option, quote_for_shell(text)),
                               .uptime_ns = parse_uptime_ns(text)};
    if (isfinite(end->uptime_ns))
        return true;
    end->date = read_date(text, &rest);
    end->form = isnan(end->date.ms) ? BY_TIME_OF_DAY : BY_DATE;
    if (end->form == BY_TIME_OF_DAY)
        end->date = read_time_of_day(text, &rest);
    return (!isnan(end->date.ms) && !*rest) ||
           FAIL(error,
                "%s: '%s' is no uptime, such as 90s or 1h30m; no date, such as 2024-03-01 or "
                "'2024-03-01 14:05:30'; and no time of day, such as 14:05",
                option, typed);
}

bool parse_window(const char *from, const char *to, struct log_window *window,
                  struct evac_error *error)
{
    *window = (struct log_window){0};
    if (!parse_end("--from", from, &window->from, error) ||
        !parse_end("--to", to, &window->to, error))
        return false;
    if (to && window->to.form == BY_DATE && !strchr(to, ':')) /* all of that day */
        window->to.date.ms += MS_PER_DAY - 1;
    return true;
}

/* The dates that all the JVM runs of one log cover. */
struct date_span {
    double first_ms;
    double last_ms;
};

static struct date_span span_of_log(const struct cases *cases, const struct bench_case *one_case)
{
    struct date_span span = {NAN, NAN};
    const char *log = param_text(&one_case->params, &log_parameter);
    FOR_EACH_VALUE (run, *cases) {
        if (!run->logged || !same_or_both_null(param_text(&run->params, &log_parameter), log))
            continue;
        double zero_ms = date_of_clock_zero_ms(run->logged);
        span.first_ms = fmin(span.first_ms, zero_ms + run->logged->begin_ns / NS_PER_MS);
        span.last_ms = fmax(span.last_ms, zero_ms + run->logged->end_ns / NS_PER_MS);
    }
    return span;
}

/* A time of day is on the first day on which it falls within the span.
 * If there is none, it is on the day that is nearest. */
static double date_ms_of(const struct window_end *end, const struct logged_jvm *jvm,
                         struct date_span span)
{
    double ms = end->date.ms;
    if (isnan(end->date.utc_offset_minutes) && !isnan(jvm->utc_offset_minutes))
        ms -= jvm->utc_offset_minutes * MS_PER_MINUTE;
    if (end->form == BY_DATE)
        return ms;
    double first_ms = span.first_ms, last_ms = span.last_ms;
    double next_ms = ms + MS_PER_DAY * ceil((first_ms - ms) / MS_PER_DAY);
    return next_ms - last_ms <= first_ms - (next_ms - MS_PER_DAY) ? next_ms : next_ms - MS_PER_DAY;
}

/* One end of the window in one run. */
struct limit {
    double date_ms;  /* NaN unless it was given so */
    double clock_ns; /* on the clock of the run's begin_ns; infinite if the end is open */
};

/* The two clocks drift apart, so a date goes by the stop that is nearest to it. */
static double clock_ns_at(const struct logged_jvm *jvm, double date_ms)
{
    bool by_uptime = has_uptimes(jvm);
    double clock_ns = NAN, least_ms = INFINITY;
    FOR_EACH (stop, jvm->stops) {
        double after_ms = date_ms - stop->date_ms, start_ns = stop_start_ns(stop, by_uptime);
        if (fabs(after_ms) < least_ms && !isnan(start_ns)) {
            least_ms = fabs(after_ms);
            clock_ns = start_ns + after_ms * NS_PER_MS;
        }
    }
    return clock_ns;
}

static bool find_limit(const struct window_end *end, const struct bench_case *one_case,
                       struct date_span span, struct limit *limit, struct evac_error *error)
{
    const struct logged_jvm *jvm = one_case->logged;
    if (!end->typed)
        return true;
    const char *log = or_empty(param_text(&one_case->params, &log_parameter));
    bool is_jdk8 = same_text(one_case->log_format, "print-details");
    bool has_dates = !isnan(date_of_clock_zero_ms(jvm));
    if (end->form == BY_UPTIME && !has_uptimes(jvm))
        return FAIL(error, "%s: %s has no uptimes; %s", end->typed, log,
                    has_dates ? format_text("give a date within %s", show_covered_time(jvm))
                    : is_jdk8 ? "log them with -XX:+PrintGCTimeStamps"
                              : "log them with -Xlog:gc*:file=gc.log:time,uptime");
    if (end->form != BY_UPTIME && !has_dates)
        return FAIL(error, "%s: %s has no dates; give an uptime, such as 90s, or log them with %s",
                    end->typed, log,
                    is_jdk8 ? "-XX:+PrintGCDateStamps" : "-Xlog:gc*:file=gc.log:time,uptime");
    if (end->form != BY_UPTIME)
        limit->date_ms = date_ms_of(end, jvm, span);
    limit->clock_ns = end->form == BY_UPTIME ? end->uptime_ns : clock_ns_at(jvm, limit->date_ms);
    return true;
}

/* A stop with no stamp goes with the one before it. */
static void keep_stops(struct bench_case *one_case, double from_ns, double to_ns)
{
    struct logged_jvm *jvm = one_case->logged;
    struct samples kept_samples = {0};
    size_t kept = 0;
    bool by_uptime = has_uptimes(jvm), follows_kept = false;
    double start_ns = jvm->begin_ns, end_ns = fmin(jvm->end_ns, to_ns);
    FOR_EACH (stop, jvm->stops) {
        if (!isnan(stop_start_ns(stop, by_uptime)))
            start_ns = stop_start_ns(stop, by_uptime);
        if (start_ns < from_ns || start_ns > to_ns) {
            /* The time covered has neither the rest of a stop that is left out, nor a gap. */
            if (start_ns < from_ns)
                jvm->begin_ns = fmax(jvm->begin_ns, start_ns + stop->duration_ns);
            else if (stop->follows_gap && follows_kept)
                end_ns = -INFINITY;
            follows_kept = false;
            continue;
        }
        if (kept == 0 && stop->follows_gap)
            jvm->begin_ns = start_ns;
        if (stop->sample != NO_SAMPLE) {
            APPEND(kept_samples, one_case->samples.items[stop->sample]);
            one_case->samples.items[stop->sample] = (struct sample){0};
            stop->sample = kept_samples.count - 1;
        }
        jvm->stops.items[kept++] = *stop;
        follows_kept = true;
    }
    jvm->stops.count = kept;
    jvm->begin_ns = fmax(jvm->begin_ns, from_ns);
    FOR_EACH (stop, jvm->stops)
        end_ns = fmax(end_ns, stop_start_ns(stop, by_uptime) + stop->duration_ns);
    jvm->end_ns = end_ns;
    FOR_EACH (sample, one_case->samples)
        sample_release(sample);
    free(one_case->samples.items);
    one_case->samples = kept_samples;
}

bool keep_window(const struct log_window *window, struct cases *cases, struct evac_error *error)
{
    enum { MOST_NAMED = 2 };
    if (is_whole_log(window))
        return true;
    const char *covered = NULL;
    size_t kept = 0;
    bool is_backward = true;
    AUTO_FREE struct date_span *spans = allocate(cases->count + 1, sizeof *spans);
    for (size_t i = 0; i < cases->count; i++)
        spans[i] = span_of_log(cases, cases->items[i]);
    for (size_t i = 0; i < cases->count; i++) {
        struct bench_case *one_case = cases->items[i];
        if (!one_case->logged)
            return FAIL(error,
                        "--from and --to need a GC log, or a result of 'replay' that has its "
                        "stops; this '%s' case has none",
                        one_case->benchmark->name);
        struct limit from = {NAN, -INFINITY}, to = {NAN, INFINITY};
        if (!find_limit(&window->from, one_case, spans[i], &from, error))
            return false;
        spans[i].first_ms = fmax(spans[i].first_ms, from.date_ms);
        if (!find_limit(&window->to, one_case, spans[i], &to, error))
            return false;
        is_backward &= from.clock_ns > to.clock_ns;
        if (i < MOST_NAMED)
            append_text(&covered, "; ", "%s covers %s",
                        or_empty(param_text(&one_case->params, &log_parameter)),
                        or_empty(show_covered_time(one_case->logged)));
        keep_stops(one_case, from.clock_ns, to.clock_ns);
        if (one_case->logged->stops.count > 0)
            cases->items[kept++] = one_case;
    }
    cases->count = kept;
    if (kept > 0)
        return true;
    if (is_backward && window->from.typed && window->to.typed)
        return FAIL(error, "%s is after %s", window->from.typed, window->to.typed);
    return FAIL(error, "no pause starts within %s%s%s: %s", or_empty(window->from.typed),
                window->from.typed && window->to.typed ? " " : "", or_empty(window->to.typed),
                or_empty(covered));
}
