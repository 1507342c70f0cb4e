#include "results/trend_file.h"

#include "base/output.h"
#include "results/schema.h"
#include "stats/change_points.h"

static void write_commit(struct json_place at, const struct trend *trend, size_t commit)
{
    write_value(at, json_text(commit == NO_COMMIT ? NULL : trend->commits.items[commit]));
}

static void write_real(struct json_place at, double number)
{
    map_real(at, &number);
}

static void write_case(struct json_place at, const struct trend_series *series)
{
    map_identity(at, series->subject);
    write_value(member(at, "metric"), json_text(series->metric->key));
    write_value(member(at, "host"), json_integer((json_int_t)series->host));
    write_value(member(at, "paired"), json_boolean(series->is_paired));
}

static void write_shift(struct json_place at, struct shift *shift)
{
    write_case(at, shift->series);
    write_value(member(at, "verdict"), json_text(verdict_names[shift->verdict]));
    map_real(member(at, "ratio"), &shift->ratio.value);
    map_real(member(at, "low"), &shift->ratio.low);
    map_real(member(at, "high"), &shift->ratio.high);
    MAP_ARRAY(optional(at, "functions"), shift->functions, map_function);
}

static void write_step(struct json_place at, const struct trend *trend, struct step *step)
{
    write_commit(member(at, "commit"), trend, step->commit);
    write_commit(member(at, "last_before"), trend, step->earliest - 1);
    write_commit(member(at, "first_after"), trend, step->latest);
    map_number(member(at, "commits_in_range"), &step->candidates);
    write_commit(member(at, "reverted_by"), trend, step->reverted_by);
    MAP_ARRAY(member(at, "cases"), step->shifts, write_shift);
}

static void write_series(struct json_place at, const struct trend *trend,
                         const struct trend_series *series)
{
    write_case(at, series);
    write_real(member(at, "threshold"), series->threshold);
    write_real(member(at, "noise"), series->noise);
    size_t count = 0;
    FOR_EACH (point, series->points) {
        if (point->runs == 0)
            continue;
        struct json_place entry = element(member(at, "points"), count++);
        write_commit(member(entry, "commit"), trend, point->commit);
        write_commit(optional(entry, "base"), trend, point->base);
        write_real(member(entry, "ratio"), exp(point->value));
        write_real(member(entry, "fitted_ratio"), exp(point->level));
        write_value(member(entry, "outlier"), json_boolean(point->is_outlier));
    }
}

static void write_host(struct json_place at, struct result *const *result)
{
    write_value(member(at, "cpu_model"), json_text((*result)->host->cpu_model));
    write_value(member(at, "compiler"), json_text((*result)->build->compiler));
}

bool trend_save(const struct trend *trend, const char *path, struct evac_error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    AUTO_DOCUMENT struct json_place root = document_to_write();
    struct trend copy = *trend;
    write_value(member(root, "method"), json_text(CHANGE_POINT_METHOD));
    MAP_ARRAY(member(root, "findings"), copy.findings, map_finding);
    map_texts(member(root, "notes"), &copy.notes);
    write_value(member(root, "steps"), json_array());
    for (size_t i = 0; i < trend->steps.count; i++)
        write_step(element(member(root, "steps"), i), trend, &trend->steps.items[i]);
    map_text(member(root, "order"), &copy.order);
    map_texts(member(root, "commits"), &copy.commits);
    MAP_ARRAY(member(root, "hosts"), copy.hosts, write_host);
    for (size_t i = 0; i < trend->series.count; i++)
        write_series(element(member(root, "series"), i), trend, &trend->series.items[i]);
    json_dumpf(value_at(root), output.file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    fputc('\n', output.file);
    return output_commit(&output, error);
}
