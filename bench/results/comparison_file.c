#include "results/comparison_file.h"

#include "results/schema.h"

static void write_pair(struct json_place at, const struct contrast_group *group,
                       struct judgement *pair)
{
    map_judgement(at, pair);
    write_value(member(at, "value"), json_text(group->values[SIDE_NEW]));
    map_params(member(at, "base_params"), &pair->cases[SIDE_BASE]->params);
}

static void write_mean(struct json_place at, struct contrast_group *group)
{
    write_value(member(at, "benchmark"), json_text(group->benchmark->name));
    map_text(optional(at, "experiment"), &group->experiment);
    map_metric(member(at, "metric"), &group->metric);
    map_text(member(at, "value"), &group->values[SIDE_NEW]);
    for (enum side side = 0; side < SIDES; side++) {
        map_text(member(at, format_text("%s_label", side_names[side])), &group->labels[side]);
        map_text(optional(at, format_text("%s_result", side_names[side])), &group->sources[side]);
    }
    write_value(member(at, "pairs"), json_integer((json_int_t)group->pairs.count));
    write_value(member(at, "verdict"), json_text(verdict_names[group->verdict]));
    map_real(member(at, "ratio"), &group->mean.value);
    map_real(member(at, "low"), &group->mean.low);
    map_real(member(at, "high"), &group->mean.high);
}

/* The keys of a comparison, and more. */
static void write_contrast(struct json_place at, struct contrast *contrast)
{
    write_value(member(at, "parameter"), json_text(contrast->parameter->key));
    map_text(member(at, "baseline"), &contrast->baseline);
    map_real(member(at, "threshold"), &contrast->threshold);
    map_real(member(at, "level"), &contrast->level);
    map_flag(member(at, "strict"), &contrast->strict);
    map_texts(member(at, "notes"), &contrast->notes);
    size_t count = 0;
    FOR_EACH (group, contrast->groups)
        FOR_EACH (pair, group->pairs)
            write_pair(element(member(at, "cases"), count++), group, pair);
    MAP_ARRAY(member(at, "geometric_means"), contrast->groups, write_mean);
}

static void write_document(FILE *file, struct json_place root, struct findings findings)
{
    MAP_ARRAY(member(root, "findings"), findings, map_finding);
    json_dumpf(value_at(root), file, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    fputc('\n', file);
}

void comparison_write(FILE *file, const struct comparison *comparison,
                      const struct contrast *contrast, const struct findings *findings)
{
    AUTO_DOCUMENT struct json_place root = document_to_write();
    map_comparison(root, (struct comparison *)comparison);
    if (contrast)
        write_contrast(member(root, "contrast"), (struct contrast *)contrast);
    write_document(file, root, *findings);
}

void contrast_write(FILE *file, const struct contrast *contrast, const struct findings *findings)
{
    AUTO_DOCUMENT struct json_place root = document_to_write();
    write_contrast(root, (struct contrast *)contrast);
    write_document(file, root, *findings);
}

static void write_log_change(struct json_place entry, struct log_change *change)
{
    struct json_place at = map_key(entry, &change->key);
    for (enum side side = 0; side < SIDES; side++)
        map_number(member(at, side_names[side]), &change->values[side]);
    map_real(member(at, "ratio"), &change->ratio.value);
    map_real(member(at, "low"), &change->ratio.low);
    map_real(member(at, "high"), &change->ratio.high);
    if (is_judged(change))
        write_value(member(at, "verdict"), json_text(verdict_names[change->verdict]));
}

void log_comparison_write(FILE *file, const struct log_comparison *comparison)
{
    AUTO_DOCUMENT struct json_place root = document_to_write();
    struct log_comparison logs = *comparison;
    for (enum side side = 0; side < SIDES; side++)
        map_text(member(root, side_names[side]), &logs.names[side]);
    map_real(member(root, "threshold"), &logs.threshold);
    map_real(member(root, "level"), &logs.level);
    MAP_OBJECT(member(root, "changes"), logs.changes, write_log_change);
    map_texts(member(root, "notes"), &logs.notes);
    write_document(file, root, logs.findings);
}
